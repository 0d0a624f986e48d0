//! The counts that limits are held against.

use serde::Serialize;
use stillframe_core::{diagnose::Verdict, runs::RankedStep};

use super::results::Results;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub sessions: usize,
    pub unreadable: usize,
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
    /// The steps and lookups that got a verdict, whether or not it counts.
    pub judged: usize,
}

impl Totals {
    pub fn of(results: &Results, ranking: &[RankedStep]) -> Self {
        let sum = |count: fn(&RankedStep) -> usize| ranking.iter().map(count).sum::<usize>();
        let lookups = || results.sessions.iter().flat_map(|session| &session.lookups);
        let waits = results.sessions.iter().flat_map(|session| &session.waits);
        Self {
            sessions: results.sessions.len(),
            unreadable: results.errors.len(),
            waits: sum(|step| step.runs),
            what_ifs: sum(|step| step.what_ifs),
            early: sum(|step| step.early),
            timed_out: sum(|step| step.timed_out),
            slow: sum(|step| step.slow),
            unknown: sum(|step| step.unknown),
            wasted_ms: ranking.iter().fold(0.0, |sum, step| sum + step.wasted_ms),
            lookups: lookups().count(),
            hits: lookups().filter(|lookup| lookup.hit).count(),
            risky_hits: lookups().filter(|lookup| lookup.risky).count(),
            judged: waits.filter(|wait| wait.judged.verdict != Verdict::Unknown).count()
                + lookups().filter(|it| it.is_judged()).count(),
        }
    }
}
