//! Searches for the settings that suit some recordings.
//!
//! Every candidate is tried on every step, one step at a time. The rest is arithmetic on the
//! outcomes, so fitting again without a run, to test on it, needs no more replays.

use std::{collections::BTreeMap, ops::Range};

use serde::{Deserialize, Serialize};

use super::{
    analyser::Analyser,
    plan::{Plan, latency_near},
    report::Verdict,
    score::{Score, Tally},
    settings::{Rule, Settings, SteadySettings, StepSettings, TestDriverSettings, step_key},
    stats::median,
    verdict::judge,
    words::{count, ms},
};
use crate::{frames::Paused, timeline::Timeline};

const QUIET_MS: [f64; 11] =
    [150.0, 300.0, 450.0, 600.0, 900.0, 1200.0, 1600.0, 2000.0, 2600.0, 3400.0, 4500.0];
const LATENCIES_MS: [f64; 3] = [0.0, 100.0, 250.0];
/// The safety margin: a choice should also hold with the response half as long again, plus this.
const MARGIN_MS: f64 = 200.0;
/// A busy machine can stall an animation for longer than anything shorter.
const SHORTEST_SAFE_QUIET_MS: f64 = 300.0;
/// The network check guards against responses slower than any recorded, so it is turned off only
/// to save more than this a wait.
const NETWORK_CHECK_WORTH_MS: f64 = 500.0;
/// The candidates start with the settings as they are, and then come the SDK's three.
const FIRST_STEADY: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub label: String,
    pub settings: Settings,
    /// Otherwise TestDriver takes it as it is today.
    pub needs_waiter: bool,
    pub score: Score,
    /// No other candidate has both fewer early returns and less waste.
    pub on_front: bool,
}

/// How settings did on runs that they were not fitted to, leaving out each run in turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HeldOut {
    pub runs: usize,
    pub best: Score,
    pub per_step: Score,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tuning {
    pub runs: usize,
    pub latencies: Vec<f64>,
    /// Steps were also tried at the latency measured for each. This is the median.
    pub measured_ms: Option<f64>,
    /// The first is the settings that the search started from.
    pub candidates: Vec<Candidate>,
    /// The best trade-offs, fewest early returns first. These three are indices of candidates.
    pub front: Vec<usize>,
    /// The fewest early returns, also within the safety margin, and then the least waste.
    pub best: usize,
    /// The same among those that TestDriver takes today.
    pub best_today: usize,
    /// `steady`, with each step's own best.
    pub per_step: Candidate,
    /// `None` unless several runs have a step in common.
    pub held_out: Option<HeldOut>,
}

/// The outcome of every candidate on one step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trials {
    key: String,
    measured_ms: Option<f64>,
    tallies: Vec<Tally>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    latencies: Vec<f64>,
    tries_measured: bool,
    candidates: Vec<(String, Settings)>,
}

impl Search {
    /// Candidates keep the ignore regions of `base`, and what else the search does not vary. They
    /// are tried at 0, 100 and 250 ms, and at its own latency or else the measured one.
    pub fn new(base: &Settings) -> Self {
        let own = base.latency_ms.filter(|latency| !LATENCIES_MS.contains(latency));
        let search = Self::at_latencies(base, LATENCIES_MS.into_iter().chain(own).collect());
        Self { tries_measured: base.latency_ms.is_none(), ..search }
    }

    pub fn at_latencies(base: &Settings, latencies: Vec<f64>) -> Self {
        let base = Settings { delay_ms: 0.0, ..base.clone() };
        let mut candidates = vec![(format!("{}, as it is now", base.rule), base.clone())];
        let switches =
            [("screen", true, false), ("screen and network", true, true), ("network", false, true)];
        for (label, screen, network) in switches {
            let settings = Settings {
                screen: Some(screen),
                network: Some(network),
                latency_ms: base.latency_ms,
                slow_ms: base.slow_ms,
                ..Settings::default()
            };
            candidates.push((format!("testdriver, {label}"), settings));
        }
        for (label, network) in [("", None), (", screen only", Some(false))] {
            for quiet_ms in QUIET_MS {
                let steady = SteadySettings {
                    quiet_ms,
                    give_up_ms: base.steady.give_up_ms.min(quiet_ms * 2.0),
                    timeout_ms: base.steady.timeout_ms.max(quiet_ms * 4.0),
                    ..base.steady
                };
                let settings = Settings {
                    rule: Rule::Steady,
                    screen: None,
                    network,
                    testdriver: TestDriverSettings::default(),
                    steady,
                    steps: Vec::new(),
                    ..base.clone()
                };
                candidates.push((format!("steady, quiet {}{label}", ms(quiet_ms)), settings));
            }
        }
        Self { latencies, tries_measured: false, candidates }
    }

    /// `runs` holds the trials of every step of each session.
    pub fn conclude(&self, runs: &[Vec<Trials>]) -> Tuning {
        let by_run: Vec<_> = runs.iter().map(|run| self.by_step(run.iter())).collect();
        let by_step = self.by_step(runs.iter().flatten());
        let totals = self.total(&by_step);
        let mut candidates: Vec<Candidate> = (self.candidates.iter().zip(&totals))
            .map(|((label, settings), &tally)| candidate(label, settings.clone(), tally))
            .collect();
        let front = front(&totals);
        front.iter().for_each(|&index| candidates[index].on_front = true);
        Tuning {
            runs: runs.len(),
            latencies: self.latencies.clone(),
            measured_ms: median(runs.iter().flatten().filter_map(|trials| trials.measured_ms)),
            candidates,
            front,
            best: self.safest(&totals, 0..totals.len()),
            best_today: self.safest(&totals, 1..FIRST_STEADY),
            per_step: self.per_step(&by_step),
            held_out: self.held_out(&by_run, &by_step),
        }
    }

    fn by_step<'a>(&self, trials: impl Iterator<Item = &'a Trials>) -> ByStep<'a> {
        let mut by_step = ByStep::new();
        for trials in trials {
            let sums = by_step.entry(&trials.key);
            add(
                sums.or_insert_with(|| vec![Tally::default(); self.candidates.len()]),
                &trials.tallies,
            );
        }
        by_step
    }

    fn total(&self, by_step: &ByStep) -> Vec<Tally> {
        let mut totals = vec![Tally::default(); self.candidates.len()];
        by_step.values().for_each(|tallies| add(&mut totals, tallies));
        totals
    }

    /// The candidate for steps that have no settings of their own.
    fn usual(&self) -> usize {
        let quiet_ms = SteadySettings::default().quiet_ms;
        FIRST_STEADY + QUIET_MS.iter().position(|&quiet| quiet == quiet_ms).unwrap_or(0)
    }

    fn safest(&self, tallies: &[Tally], among: Range<usize>) -> usize {
        let is_eligible = |&index: &usize| {
            let settings = &self.candidates[index].1;
            settings.rule != Rule::Steady || settings.steady.quiet_ms >= SHORTEST_SAFE_QUIET_MS
        };
        let rank = |&index: &usize| {
            let settings = &self.candidates[index].1;
            let is_deaf = settings.rule == Rule::Steady && settings.network == Some(false);
            tallies[index].rank(if is_deaf { NETWORK_CHECK_WORTH_MS } else { 0.0 })
        };
        among.clone().filter(is_eligible).min_by_key(rank).unwrap_or(among.start)
    }

    fn best_for_step(&self, tallies: &[Tally]) -> usize {
        let best = self.safest(tallies, FIRST_STEADY..tallies.len());
        if tallies[best].is_judged() { best } else { self.usual() }
    }

    fn per_step(&self, by_step: &ByStep) -> Candidate {
        let mut settings = self.candidates[self.usual()].1.clone();
        let (usual, mut total) = (settings.steady, Tally::default());
        for (&key, tallies) in by_step {
            let best = self.best_for_step(tallies);
            total = total + tallies[best];
            let chosen = &self.candidates[best].1;
            let own = |of: fn(&SteadySettings) -> f64| {
                Some(of(&chosen.steady)).filter(|&ms| ms != of(&usual))
            };
            if best != self.usual() {
                settings.steps.push(StepSettings {
                    step: key.into(),
                    network: chosen.network,
                    quiet_ms: own(|steady| steady.quiet_ms),
                    give_up_ms: own(|steady| steady.give_up_ms),
                    timeout_ms: own(|steady| steady.timeout_ms),
                    ..StepSettings::default()
                });
            }
        }
        candidate("steady, per step", settings, total)
    }

    fn held_out(&self, by_run: &[ByStep], by_step: &ByStep) -> Option<HeldOut> {
        if by_run.iter().map(ByStep::len).sum::<usize>() == by_step.len() {
            return None;
        }
        let without = |all: &[Tally], own: &[Tally]| -> Vec<Tally> {
            all.iter().zip(own).map(|(&all, &own)| all - own).collect()
        };
        let totals = self.total(by_step);
        let (mut best, mut per_step) = (Tally::default(), Tally::default());
        for run in by_run {
            let own = self.total(run);
            best = best + own[self.safest(&without(&totals, &own), 0..own.len())];
            for (key, own) in run {
                per_step = per_step + own[self.best_for_step(&without(&by_step[key], own))];
            }
        }
        let (runs, best, per_step) = (by_run.len(), best.score(), per_step.score());
        let text = format!(
            "Fitted to {} at a time and tried on the one left out. The best settings: {}. Per step: {}.",
            count(runs - 1, "run"),
            best.text,
            per_step.text
        );
        Some(HeldOut { runs, best, per_step, text })
    }
}

type ByStep<'a> = BTreeMap<&'a str, Vec<Tally>>;

fn add(sums: &mut [Tally], tallies: &[Tally]) {
    sums.iter_mut().zip(tallies).for_each(|(sum, &tally)| *sum = *sum + tally);
}

fn candidate(label: &str, settings: Settings, tally: Tally) -> Candidate {
    let needs_waiter = settings.needs_waiter();
    Candidate { label: label.into(), settings, needs_waiter, score: tally.score(), on_front: false }
}

fn front(totals: &[Tally]) -> Vec<usize> {
    let mut order: Vec<usize> =
        (0..totals.len()).filter(|&i| totals[i].is_in_time_once()).collect();
    order.sort_by_key(|&index| (totals[index].early, totals[index].mean_wasted_ms() as u64));
    let mut least_waste = u64::MAX;
    order.retain(|&index| {
        let waste = totals[index].mean_wasted_ms() as u64;
        let is_better = waste < least_waste;
        least_waste = least_waste.min(waste);
        is_better
    });
    order
}

impl Analyser {
    /// Tries every candidate of a search on one step.
    pub fn trials(
        &mut self,
        timeline: &Timeline,
        step: usize,
        search: &Search,
    ) -> Result<Trials, Paused> {
        self.on_stage(timeline, step, true, |stage, meter| {
            let hindsight = stage.hindsight;
            let margin_ms = hindsight.response_ms() / 2.0 + MARGIN_MS;
            let measured_ms = latency_near(timeline, step).filter(|_| search.tries_measured);
            let mut tallies = Vec::with_capacity(search.candidates.len());
            for (_, settings) in &search.candidates {
                let plan = Plan::for_step(settings, timeline, step);
                let mut replay = |latency_ms: f64, delay_ms: f64| {
                    let mut plan = plan.clone();
                    (plan.latency_ms, plan.settings.delay_ms) = (latency_ms, delay_ms);
                    let run = stage.simulate(meter, plan)?;
                    let mut judgement = judge(&run, hindsight, settings);
                    // Settings must not win by ending where the frames cannot tell.
                    if judgement.verdict == Verdict::Unknown
                        && run.footage_ms < hindsight.settled_by_ms()
                    {
                        judgement.verdict = Verdict::Early;
                    }
                    Ok(judgement)
                };
                let mut tally = Tally::default();
                for &latency in search.latencies.iter().chain(&measured_ms) {
                    let slower = replay(latency, margin_ms)?.verdict;
                    tally = tally + Tally::of(replay(latency, 0.0)?, slower);
                }
                tallies.push(tally);
            }
            Ok(Trials { key: step_key(timeline, step), measured_ms, tallies })
        })
    }
}
