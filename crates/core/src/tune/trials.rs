//! Tries every candidate of a search on one step.

use std::sync::Arc;

use super::{
    candidates::{CandidateKind, Search},
    score::{Score, Tally},
};
use crate::{
    diagnose::{Analyser, Basis, Driver, Judgement, StepReplay, Verdict, WaitRun, judge},
    frames::Paused,
    measure::Meter,
    memory::Memory,
    rule::{Plan, latency_near},
    settings::Settings,
    step::StepId,
    timeline::Timeline,
};

/// The safety margin: a choice should also hold with the response half as long again, plus this.
const MARGIN_MS: f64 = 200.0;

/// The outcome of every candidate on one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Trials {
    pub(super) step: usize,
    pub(super) id: StepId,
    pub(super) driver: Driver,
    pub(super) measured_ms: Option<f64>,
    pub(super) tallies: Vec<Tally>,
}

impl Analyser {
    pub fn trials(
        &mut self,
        timeline: &Timeline,
        step: usize,
        search: &Search,
    ) -> Result<Trials, Paused> {
        self.trials_recalling(timeline, step, search, self.memory.clone())
    }

    fn trials_recalling(
        &mut self,
        timeline: &Timeline,
        step: usize,
        search: &Search,
        memory: Option<Arc<Memory>>,
    ) -> Result<Trials, Paused> {
        let measured_ms = latency_near(timeline, step).filter(|_| search.tries_measured);
        let latencies = || search.latencies.iter().chain(&measured_ms);
        self.replay(timeline, step, true, |replay, meter| {
            let mut tallies = Vec::with_capacity(search.candidates.len());
            for (kind, settings) in &search.candidates {
                let plan = Plan::for_step(settings, timeline, step).recalling(
                    memory.as_ref(),
                    timeline,
                    step,
                );
                let mut tally = Tally::default();
                for &latency_ms in latencies() {
                    let run = match kind {
                        CandidateKind::AsRecorded => {
                            let run = replay.recorded(meter, Some(latency_ms))?;
                            run.filter(|run| run.basis != Basis::TestEnd)
                        }
                        _ => Some(replay.simulate(meter, plan.at(latency_ms, 0.0))?),
                    };
                    tally = tally
                        + match run {
                            Some(run) => tally_of(replay, meter, &run, settings)?,
                            None => Tally::unknown(),
                        };
                }
                tallies.push(tally);
            }
            let (id, driver) = (StepId::of(timeline, step), Driver::of(timeline));
            Ok(Trials { step, id, driver, measured_ms, tallies })
        })
    }

    /// How the usual `steady` does on a step with this memory, which its own run must not be part of.
    pub fn learned_trial(
        &mut self,
        timeline: &Timeline,
        step: usize,
        search: &Search,
        memory: Option<Arc<Memory>>,
    ) -> Result<LearnedTrial, Paused> {
        let has_memory = memory.is_some();
        let search = Search {
            candidates: vec![search.candidates[search.usual()].clone()],
            ..search.clone()
        };
        let trials = self.trials_recalling(timeline, step, &search, memory)?;
        Ok(LearnedTrial { tally: trials.tallies[0], has_memory })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LearnedTrial {
    tally: Tally,
    has_memory: bool,
}

impl LearnedTrial {
    /// `None` unless some run had another to learn from.
    pub fn score(all: &[Self]) -> Option<Score> {
        let total = all.iter().fold(Tally::default(), |total, trial| total + trial.tally);
        all.iter().any(|trial| trial.has_memory).then(|| total.score())
    }
}

fn tally_of(
    replay: &StepReplay,
    meter: &mut Meter,
    run: &WaitRun,
    settings: &Settings,
) -> Result<Tally, Paused> {
    let hindsight = replay.hindsight;
    let strictly = |run: &WaitRun| {
        let judgement = judge(run, hindsight, settings);
        // Settings must not win by ending where the frames cannot tell.
        let is_doubtful = judgement.verdict == Verdict::Unknown
            && run.basis == Basis::Simulated
            && run.footage_ms < hindsight.settled_by_ms();
        if is_doubtful { Judgement { verdict: Verdict::Early, ..judgement } } else { judgement }
    };
    let slower = replay.delayed(meter, run, hindsight.ready.response_ms() / 2.0 + MARGIN_MS)?;
    Ok(Tally::of(strictly(run), strictly(&slower).verdict))
}
