//! How often a step was early in several runs of its test.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    diagnose::{StepReport, Verdict, Viewpoint},
    step::{StepId, pair_steps},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Odds {
    pub id: StepId,
    pub recorded: EarlyRuns,
    /// With the given settings, on each run's footage.
    pub what_if: EarlyRuns,
    /// The least and the greatest ready time.
    pub ready_ms: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EarlyRuns {
    pub early: usize,
    /// The runs in which the step could be judged.
    pub runs: usize,
}

/// For each step that is in two or more of the runs, in the order of the test.
pub fn odds(runs: &[&[StepReport]]) -> Vec<Odds> {
    let keys = pair_steps(runs.iter().map(|run| run.iter().map(|report| &report.id)));
    let mut by_call = BTreeMap::<usize, BTreeMap<usize, Vec<&StepReport>>>::new();
    for (run, (keys, reports)) in keys.iter().zip(runs).enumerate() {
        for (key, report) in keys.iter().zip(*reports) {
            by_call.entry(key.call).or_default().entry(run).or_default().push(report);
        }
    }
    let of_call = |by_run: BTreeMap<_, _>| Odds::of(&Vec::from_iter(by_run.into_values()));
    by_call.into_values().filter_map(of_call).collect()
}

impl Odds {
    /// From each run's reports of one call. `None` unless two runs have any.
    pub fn of(runs: &[Vec<&StepReport>]) -> Option<Self> {
        let runs: Vec<_> = runs.iter().filter(|run| !run.is_empty()).collect();
        // A step in a loop counts once a run, by its worst turn.
        let count = |viewpoint| {
            let worst = runs.iter().filter_map(|run| {
                let verdicts = run.iter().filter_map(|it| Some(it.counted(viewpoint)?.verdict));
                verdicts.filter(|&it| it != Verdict::Unknown).max_by_key(|it| it.severity())
            });
            let early = worst.clone().filter(|&verdict| verdict == Verdict::Early).count();
            EarlyRuns { early, runs: worst.count() }
        };
        let times = || runs.iter().copied().flatten().filter_map(|report| report.ready.at);
        (runs.len() >= 2).then(|| Self {
            id: runs[0][0].id.clone(),
            recorded: count(Viewpoint::Recorded),
            what_if: count(Viewpoint::WhatIf),
            ready_ms: times().reduce(f64::min).zip(times().reduce(f64::max)),
        })
    }
}
