//! The way in to everything about one session's waits.

use std::{rc::Rc, sync::Arc};

use super::{
    cause::CauseFinder,
    replay::StepReplay,
    report::{Driver, StepReport, WaitReport},
    verdict::judge,
    wait_run::WaitRun,
};
use crate::{
    frames::{ByteCache, Frames, Paused},
    measure::{Meter, footage::Span},
    memory::Memory,
    ready::Hindsight,
    rule::Plan,
    settings::{Rule, Settings},
    step::StepId,
    timeline::Timeline,
};

/// Changes whenever a live timeline gains something that bears on a step.
#[derive(Clone, Copy, PartialEq)]
struct Evidence {
    span: Span,
    counts: [usize; 8],
}

impl Evidence {
    fn of(timeline: &Timeline, step: usize) -> Self {
        let span = Span::of(timeline, step);
        let counts = [
            timeline.frames.partition_point(|frame| frame.t <= span.to),
            timeline.network.partition_point(|sample| sample.t <= span.to),
            timeline.gaps.partition_point(|&gap| gap <= span.to),
            timeline.resizes.partition_point(|resize| resize.t <= span.to),
            timeline.actions.partition_point(|action| action.t <= span.to),
            timeline.calls.partition_point(|call| call.t <= span.to),
            timeline.lookups.partition_point(|lookup| lookup.t <= span.to),
            timeline.actions[step].polls.len(),
        ];
        Self { span, counts }
    }
}

/// Measures one session's frames, and keeps what it measured.
///
/// A call that gives [`Paused`] carries on from its caches when it is made again. `step` is an
/// index into the timeline's actions, and settings must have passed [`Settings::validate`].
pub struct Analyser {
    pub meter: Meter,
    /// What passing runs of the session's test have taught, for `steady` in a what-if.
    pub memory: Option<Arc<Memory>>,
    hindsights: ByteCache<usize, (Evidence, Rc<Hindsight>)>,
}

impl Analyser {
    /// The budget is for measurements and shrunk frames, on top of that of `frames`.
    pub fn new(frames: Frames, budget_bytes: usize) -> Self {
        let own = budget_bytes / 4;
        Self {
            meter: Meter::new(frames, budget_bytes - own),
            memory: None,
            hindsights: ByteCache::new(own),
        }
    }

    /// How a step ended in the test, and how it would end under the settings.
    pub fn report(
        &mut self,
        timeline: &Timeline,
        step: usize,
        settings: &Settings,
    ) -> Result<StepReport, Paused> {
        let plan = self.plan(settings, timeline, step);
        let runs_steady =
            plan.rule() == Rule::Steady || timeline.actions[step].options.settle.is_some();
        self.replay(timeline, step, runs_steady, |replay, meter| {
            let hindsight = replay.hindsight;
            let recorded = replay.recorded(meter, settings.latency_ms)?;
            let what_if = replay.simulate(meter, plan)?;
            let ready_at = hindsight.span.start + hindsight.ready.response_ms() + 0.001;
            let mut explain = |run| explain(meter, run, hindsight, settings);
            Ok(StepReport {
                step,
                id: StepId::of(timeline, step),
                t: timeline.actions[step].t,
                driver: Driver::of(timeline),
                ready: hindsight.ready,
                ready_image: timeline.frame_at(ready_at).map(|frame| frame.image),
                screen: hindsight.screen,
                ambient: hindsight.ambient.clone(),
                incidental: hindsight.incidental.clone(),
                odd_frame: hindsight.odd_frame,
                recorded: recorded.map(&mut explain).transpose()?,
                what_if: explain(what_if)?,
            })
        })
    }

    pub(crate) fn plan(&self, settings: &Settings, timeline: &Timeline, step: usize) -> Plan {
        Plan::for_step(settings, timeline, step).recalling(self.memory.as_ref(), timeline, step)
    }

    pub(crate) fn hindsight(
        &mut self,
        timeline: &Timeline,
        step: usize,
    ) -> Result<Rc<Hindsight>, Paused> {
        let evidence = Evidence::of(timeline, step);
        if let Some((_, known)) = self.hindsights.get(&step).filter(|(of, _)| *of == evidence) {
            return Ok(known.clone());
        }
        let hindsight = Rc::new(Hindsight::of(&mut self.meter, timeline, step)?);
        self.hindsights.insert(step, (evidence, hindsight.clone()), hindsight.bytes());
        Ok(hindsight)
    }

    /// Lets `work` replay one step. Only `steady` looks more than once before its action, so only
    /// it needs to know when the step before was over.
    pub(crate) fn replay<T>(
        &mut self,
        timeline: &Timeline,
        step: usize,
        runs_steady: bool,
        work: impl FnOnce(&StepReplay, &mut Meter) -> Result<T, Paused>,
    ) -> Result<T, Paused> {
        let mut idle_from = timeline.frames.first().map_or(0.0, |frame| frame.t);
        if runs_steady && step > 0 {
            let before = self.hindsight(timeline, step - 1)?;
            idle_from = before.span.start + before.settled_by_ms();
        }
        let hindsight = self.hindsight(timeline, step)?;
        let replay = StepReplay { timeline, step, hindsight: &hindsight, idle_from };
        work(&replay, &mut self.meter).inspect(|_| self.meter.finish_call())
    }
}

fn explain(
    meter: &mut Meter,
    run: WaitRun,
    hindsight: &Hindsight,
    settings: &Settings,
) -> Result<WaitReport, Paused> {
    let judgement = judge(&run, hindsight, settings);
    Ok(WaitReport {
        summary: judgement.summary(&run, hindsight),
        cause: CauseFinder { run: &run, hindsight }.find(meter, judgement.verdict)?,
        basis: run.basis,
        plan: run.plan,
        latency_ms: run.latency_ms,
        polls: run.polls,
        complete: run.complete,
        ended_ms: run.ended_ms,
        verdict: judgement.verdict,
        early_ms: judgement.early_ms,
        wasted_ms: judgement.wasted_ms,
        disagreements: run.disagreements,
    })
}
