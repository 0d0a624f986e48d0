//! The counts that limits are held against.

use serde::Serialize;
use stillframe_core::{diagnose::Verdict, runs::RankedStep};

use super::{
    results::{CheckedSession, Finding, Results},
    tests::{Repeated, Tests},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub sessions: usize,
    pub unreadable: usize,
    pub tests: usize,
    pub runs: usize,
    /// The tests that failed in every run, and those that also passed.
    pub failed: usize,
    pub flaky: usize,
    /// The runs that a race failed, and the latent races of all runs. None is accepted.
    pub races: usize,
    pub latent: usize,
    pub accepted: usize,
    /// In sleeps, with the page at rest.
    pub idle_ms: f64,
    /// Those that count, as do the figures below.
    pub waits: usize,
    pub what_ifs: usize,
    pub early: usize,
    pub timed_out: usize,
    pub slow: usize,
    pub unknown: usize,
    pub wasted_ms: f64,
    pub lookups: usize,
    pub hits: usize,
    pub risky_hits: usize,
    /// The steps and lookups that got a verdict, whether or not it counts, and the runs whose
    /// outcome could be held against their calls.
    pub judged: usize,
}

impl Totals {
    pub fn of(results: &Results, ranking: &[RankedStep], tests: &Tests) -> Self {
        let runs = |list: &[Repeated], is_it: fn(&Finding) -> bool| {
            list.iter().filter(|it| is_it(it.finding)).map(|it| it.runs).sum::<usize>()
        };
        let failing = || tests.all.iter().filter(|test| test.failed > 0);
        let is_told = |session: &&CheckedSession| {
            let mut steps = session.stories.iter().flat_map(|story| &story.steps);
            let has_calls = steps
                .any(|step| step.action.is_none() && step.lookup.is_none() && !step.is_error());
            session.passed.is_some() && has_calls && !session.waits.is_empty()
                || session.findings().any(|it| it.explained)
        };
        let sum = |count: fn(&RankedStep) -> usize| ranking.iter().map(count).sum::<usize>();
        let lookups = || results.sessions.iter().flat_map(|session| &session.lookups);
        let waits = results.sessions.iter().flat_map(|session| &session.waits);
        Self {
            sessions: results.sessions.len(),
            unreadable: results.errors.len(),
            tests: tests.all.len(),
            runs: tests.all.iter().map(|test| test.runs).sum(),
            failed: failing().filter(|test| test.passed == 0).count(),
            flaky: failing().filter(|test| test.passed > 0).count(),
            races: runs(&tests.failures, Finding::counts),
            latent: runs(&tests.latent, Finding::counts),
            accepted: tests
                .findings()
                .filter(|it| it.finding.accepted)
                .map(|it| it.runs)
                .sum::<usize>()
                + lookups().filter(|lookup| lookup.accepted).count(),
            idle_ms: tests.sleeps.iter().fold(0.0, |sum, sleep| sum + sleep.idle_ms),
            waits: sum(|step| step.runs),
            what_ifs: sum(|step| step.what_ifs),
            early: sum(|step| step.early),
            timed_out: sum(|step| step.timed_out),
            slow: sum(|step| step.slow),
            unknown: sum(|step| step.unknown),
            wasted_ms: ranking.iter().fold(0.0, |sum, step| sum + step.wasted_ms),
            lookups: lookups().count(),
            hits: lookups().filter(|lookup| lookup.hit).count(),
            risky_hits: lookups().filter(|lookup| lookup.counts()).count(),
            judged: waits.filter(|wait| wait.judged.verdict != Verdict::Unknown).count()
                + lookups().filter(|it| it.is_judged()).count()
                + results.sessions.iter().filter(is_told).count(),
        }
    }
}
