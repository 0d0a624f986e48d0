//! One call in a test's code, which is what a snippet is pasted at.

use std::collections::BTreeMap;

use crate::{
    diagnose::{StepReport, Verdict, Viewpoint, WaitReport},
    races::{Findings, Race},
    settings::{Settings, StepSettings},
    step::pair_steps,
};

/// One time that a call ran.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub run: usize,
    pub report: &'a StepReport,
    pub race: Option<&'a Race>,
    has_outcome: bool,
}

impl<'a> Turn<'a> {
    /// Its wait, if that was early and it mattered, or the run cannot say whether it did.
    pub fn too_short(&self, viewpoint: Viewpoint) -> Option<&'a WaitReport> {
        let wait = self.report.wait(viewpoint);
        (self.race.is_some() || wait.verdict == Verdict::Early && !self.has_outcome).then_some(wait)
    }
}

#[derive(Default)]
pub(super) struct Call<'a> {
    /// Those with a race first, and then the slowest. Never empty.
    pub turns: Vec<Turn<'a>>,
    pub overrides: Option<&'a StepSettings>,
}

impl<'a> Call<'a> {
    pub fn worst(&self) -> Turn<'a> {
        self.turns[0]
    }

    pub fn is_too_short(&self) -> bool {
        self.turns.iter().any(|turn| turn.too_short(Viewpoint::Recorded).is_some())
    }
}

/// In the order of the tests.
pub(super) fn of_runs<'a>(
    settings: &'a Settings,
    runs: &[(&'a [StepReport], &'a Findings)],
) -> Vec<Call<'a>> {
    let keys = pair_steps(runs.iter().map(|(reports, _)| reports.iter().map(|report| &report.id)));
    let mut calls = BTreeMap::<usize, Call>::new();
    for (run, (keys, &(reports, findings))) in keys.iter().zip(runs).enumerate() {
        let ids = reports.iter().map(|report| (report.step, &report.id));
        for (key, report) in keys.iter().zip(reports) {
            let call = calls.entry(key.call).or_default();
            let race = findings.races().find(|race| race.action.action == Some(report.step));
            call.turns.push(Turn { run, report, race, has_outcome: findings.has_outcome });
            call.overrides = call
                .overrides
                .or_else(|| settings.override_among(ids.clone(), &report.id, report.step));
        }
    }
    let weight = |turn: &Turn| match turn.race {
        Some(race) => (Some(race.certainty), race.fix.needed_ms as u64),
        None => (None, turn.report.ready.earliest as u64),
    };
    for call in calls.values_mut() {
        call.turns.sort_by_key(|turn| std::cmp::Reverse(weight(turn)));
    }
    calls.into_values().collect()
}
