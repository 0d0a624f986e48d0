//! Chooses among the candidates of a search.
//!
//! This is only arithmetic on their trials, so fitting again without a run, to test on that run,
//! needs no more replays.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{
    candidates::{CandidateKind, FIRST_STEADY, Search},
    score::{Score, Tally},
    trials::Trials,
};
use crate::{
    diagnose::Driver,
    measure::stats::median,
    settings::{Rule, Settings, SteadySettings, StepSettings},
    step::pair_steps,
};

/// A busy machine can stall an animation for longer than anything shorter.
const SHORTEST_SAFE_QUIET_MS: f64 = 300.0;
/// The network check guards against responses slower than any recorded, so it is turned off only
/// to save more than this a wait.
const NETWORK_CHECK_WORTH_MS: f64 = 500.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub kind: CandidateKind,
    pub settings: Settings,
    pub score: Score,
    /// No other candidate has both fewer early returns and less waste.
    pub on_front: bool,
}

/// How settings did on runs that they were not fitted to, leaving out each run in turn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    pub runs: usize,
    pub best: Score,
    pub per_step: Score,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    pub runs: usize,
    /// Otherwise all runs are Playwright's, and TestDriver's rule is never among the best.
    pub is_for_testdriver: bool,
    pub latencies: Vec<f64>,
    /// Steps were also tried at the latency measured for each. This is the median.
    pub measured_ms: Option<f64>,
    /// The first is what the search started from.
    pub candidates: Vec<Candidate>,
    /// The best trade-offs, fewest early returns first. These three are indices of candidates.
    pub front: Vec<usize>,
    /// The fewest early returns, also within the safety margin, and then the least waste.
    pub best: usize,
    /// The same among those that TestDriver takes today.
    pub best_today: usize,
    pub per_step: Candidate,
    /// `None` unless several runs have a step in common.
    pub held_out: Option<HeldOut>,
    /// Of learned waits, each run with what the others taught. A search leaves it for its caller.
    pub learned: Option<Score>,
}

impl Tuning {
    /// Whether a candidate is one that these runs' tests could use.
    pub fn offers(&self, candidate: &Candidate) -> bool {
        self.is_for_testdriver || candidate.kind != CandidateKind::Sdk
    }
}

/// A step's trials, with the number of its call in the tests' code.
type Paired<'a> = (usize, &'a Trials);
/// For each call, the sum of its tallies under each candidate.
type ByCall = BTreeMap<usize, Vec<Tally>>;

impl Search {
    /// `runs` holds the trials of every step of each session.
    pub fn conclude(&self, runs: &[Vec<Trials>]) -> Tuning {
        let keys = pair_steps(runs.iter().map(|run| run.iter().map(|trials| &trials.id)));
        let paired: Vec<Vec<Paired>> = (keys.iter().zip(runs))
            .map(|(keys, run)| keys.iter().map(|key| key.call).zip(run).collect())
            .collect();
        let all = paired.concat();
        let by_run: Vec<_> = paired.iter().map(|run| self.by_call(run)).collect();
        let by_call = self.by_call(&all);
        let totals = self.total(&by_call);
        let is_for_testdriver = all.iter().any(|(_, trials)| trials.driver != Driver::Playwright);
        let usable: Vec<_> = (0..totals.len())
            .filter(|it| is_for_testdriver || !(1..FIRST_STEADY).contains(it))
            .collect();
        let front = front(&totals, &usable);
        let candidate =
            |(index, (kind, settings)): (usize, &(CandidateKind, Settings))| Candidate {
                kind: *kind,
                settings: settings.clone(),
                score: totals[index].score(),
                on_front: front.contains(&index),
            };
        Tuning {
            runs: runs.len(),
            is_for_testdriver,
            latencies: self.latencies.clone(),
            measured_ms: median(runs.iter().flatten().filter_map(|trials| trials.measured_ms)),
            candidates: self.candidates.iter().enumerate().map(candidate).collect(),
            best: self.safest(&totals, usable.iter().copied()),
            best_today: self.safest(&totals, 1..FIRST_STEADY),
            per_step: self.per_step(&all, &by_call),
            held_out: self.held_out(&by_run, &by_call, &usable),
            learned: None,
            front,
        }
    }

    fn by_call(&self, steps: &[Paired]) -> ByCall {
        let mut by_call = ByCall::new();
        for (call, trials) in steps {
            let none = || vec![Tally::default(); self.candidates.len()];
            add(by_call.entry(*call).or_insert_with(none), &trials.tallies);
        }
        by_call
    }

    fn total(&self, by_call: &ByCall) -> Vec<Tally> {
        let mut totals = vec![Tally::default(); self.candidates.len()];
        by_call.values().for_each(|tallies| add(&mut totals, tallies));
        totals
    }

    fn safest(&self, tallies: &[Tally], mut among: impl Iterator<Item = usize> + Clone) -> usize {
        let is_eligible = |&index: &usize| {
            let settings = &self.candidates[index].1;
            let is_safe =
                settings.rule != Rule::Steady || settings.steady.quiet_ms >= SHORTEST_SAFE_QUIET_MS;
            is_safe && tallies[index].is_judged()
        };
        let rank = |&index: &usize| {
            let settings = &self.candidates[index].1;
            let ignores_network = settings.rule == Rule::Steady && settings.network == Some(false);
            tallies[index].rank(if ignores_network { NETWORK_CHECK_WORTH_MS } else { 0.0 })
        };
        among.clone().filter(is_eligible).min_by_key(rank).or_else(|| among.next()).unwrap_or(0)
    }

    fn best_for_call(&self, tallies: &[Tally]) -> usize {
        let best = self.safest(tallies, FIRST_STEADY..tallies.len());
        if tallies[best].is_judged() { best } else { self.usual() }
    }

    fn per_step(&self, steps: &[Paired], by_call: &ByCall) -> Candidate {
        let mut settings = self.candidates[self.usual()].1.clone();
        let (usual, mut total) = (settings.steady, Tally::default());
        for (tallies, name) in by_call.values().zip(names(steps)) {
            let best = self.best_for_call(tallies);
            total = total + tallies[best];
            let chosen = &self.candidates[best].1;
            let own = |of: fn(&SteadySettings) -> f64| {
                Some(of(&chosen.steady)).filter(|&ms| ms != of(&usual))
            };
            if best != self.usual() {
                settings.steps.push(StepSettings {
                    network: chosen.network,
                    quiet_ms: own(|steady| steady.quiet_ms),
                    give_up_ms: own(|steady| steady.give_up_ms),
                    timeout_ms: own(|steady| steady.timeout_ms),
                    ..name
                });
            }
        }
        Candidate { kind: CandidateKind::PerStep, settings, score: total.score(), on_front: false }
    }

    fn held_out(&self, by_run: &[ByCall], by_call: &ByCall, usable: &[usize]) -> Option<HeldOut> {
        if by_run.iter().map(ByCall::len).sum::<usize>() == by_call.len() {
            return None;
        }
        let without = |all: &[Tally], own: &[Tally]| -> Vec<Tally> {
            all.iter().zip(own).map(|(&all, &own)| all - own).collect()
        };
        let totals = self.total(by_call);
        let (mut best, mut per_step) = (Tally::default(), Tally::default());
        for run in by_run {
            let own = self.total(run);
            best = best + own[self.safest(&without(&totals, &own), usable.iter().copied())];
            for (call, own) in run {
                per_step = per_step + own[self.best_for_call(&without(&by_call[call], own))];
            }
        }
        Some(HeldOut { runs: by_run.len(), best: best.score(), per_step: per_step.score() })
    }
}

/// An empty override for each call, in order, that names it as its last run did. It names the
/// test too where calls of different tests would otherwise share a name.
fn names(steps: &[Paired]) -> Vec<StepSettings> {
    let mut by_call: BTreeMap<usize, Vec<&Trials>> = BTreeMap::new();
    steps.iter().for_each(|&(call, trials)| by_call.entry(call).or_default().push(trials));
    let named = by_call.into_values().map(|all| {
        let Trials { id, step, .. } = all[all.len() - 1];
        let keeps_label = all.iter().all(|other| other.id.label == id.label);
        match id.location.clone().filter(|_| !keeps_label) {
            Some(step) => (id, StepSettings { step, ..StepSettings::default() }),
            None => (id, StepSettings::naming(id, *step)),
        }
    });
    let named: Vec<_> = named.collect();
    let mut uses = HashMap::<String, usize>::new();
    named.iter().for_each(|(_, name)| *uses.entry(name.step.clone()).or_default() += 1);
    let with_test = named.into_iter().map(|(id, name)| StepSettings {
        test: (uses[&name.step] > 1).then(|| id.test.clone()),
        ..name
    });
    with_test.collect()
}

fn add(sums: &mut [Tally], tallies: &[Tally]) {
    sums.iter_mut().zip(tallies).for_each(|(sum, &tally)| *sum = *sum + tally);
}

fn front(totals: &[Tally], usable: &[usize]) -> Vec<usize> {
    let mut order: Vec<usize> =
        usable.iter().copied().filter(|&i| totals[i].is_in_time_once()).collect();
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
