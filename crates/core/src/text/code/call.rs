//! One call in a test's code, which is what a snippet is pasted at.

use std::collections::BTreeMap;

use crate::{
    diagnose::StepReport,
    settings::{Settings, StepSettings},
    step::pair_steps,
};

#[derive(Default)]
pub(super) struct Call<'a> {
    /// One for each time that it ran, the slowest first. Never empty.
    pub reports: Vec<&'a StepReport>,
    pub overrides: Option<&'a StepSettings>,
}

impl Call<'_> {
    pub fn slowest(&self) -> &StepReport {
        self.reports[0]
    }
}

/// In the order of the tests.
pub(super) fn of_runs<'a>(settings: &'a Settings, runs: &[Vec<&'a StepReport>]) -> Vec<Call<'a>> {
    let keys = pair_steps(runs.iter().map(|run| run.iter().map(|report| &report.id)));
    let mut calls = BTreeMap::<usize, Call>::new();
    for (keys, run) in keys.iter().zip(runs) {
        let ids = run.iter().map(|report| (report.step, &report.id));
        for (key, &report) in keys.iter().zip(run) {
            let call = calls.entry(key.call).or_default();
            call.reports.push(report);
            call.overrides = call
                .overrides
                .or_else(|| settings.override_among(ids.clone(), &report.id, report.step));
        }
    }
    for call in calls.values_mut() {
        call.reports.sort_by(|a, b| b.ready.earliest.total_cmp(&a.ready.earliest));
    }
    calls.into_values().collect()
}
