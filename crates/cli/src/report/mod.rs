//! What `stillframe check` found, and the forms in which it is written.

pub mod diffs;
pub mod html;
pub mod junit;
pub mod limits;
pub mod markdown;
pub mod results;
mod tests;
pub mod text;
mod totals;

use std::collections::BTreeMap;

use serde::Serialize;
use stillframe_core::{
    diagnose::Verdict,
    runs::{RankedStep, rank},
    text::{count, whole},
};

use self::{
    diffs::Diffs,
    limits::{Breach, Kind, Limits},
    results::{CheckedLookup, CheckedSession, CheckedWait, Results},
    tests::Tests,
    totals::Totals,
};

/// The results, with everything that follows from them. As JSON it is a shard too.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    pub format: &'static str,
    pub passed: bool,
    pub totals: Totals,
    pub breaches: Vec<Breach>,
    #[serde(serialize_with = "list_tests")]
    pub tests: Tests<'a>,
    pub ranking: Vec<RankedStep>,
    #[serde(skip)]
    pub diffs: Diffs,
    #[serde(flatten)]
    pub results: &'a Results,
}

fn list_tests<S: serde::Serializer>(tests: &Tests, serializer: S) -> Result<S::Ok, S::Error> {
    tests.all.serialize(serializer)
}

impl<'a> Report<'a> {
    pub fn new(results: &'a Results, limits: &Limits) -> Self {
        let verdicts =
            |session: &'a CheckedSession| session.waits.iter().map(|wait| &wait.judged).collect();
        let ranking = rank(&results.sessions.iter().map(verdicts).collect::<Vec<_>>());
        let tests = Tests::of(results);
        let totals = Totals::of(results, &ranking, &tests);
        let breaches = limits.breaches(&totals, results);
        Self {
            format: results::FORMAT,
            passed: breaches.is_empty(),
            totals,
            breaches,
            tests,
            ranking,
            diffs: Diffs::default(),
            results,
        }
    }

    pub fn is_over(&self, kind: Kind) -> bool {
        self.breaches.iter().any(|breach| breach.kind == kind)
    }

    /// In the order of the ranking.
    pub fn steps_with_findings(&self) -> impl Iterator<Item = &RankedStep> {
        self.ranking.iter().filter(|step| step.findings() > 0)
    }

    /// Those at which a wait of the SDK's or of `settle` ran on, the most wasteful first.
    pub fn wasteful_steps(&self) -> Vec<&RankedStep> {
        let has_wait = |step: &&RankedStep| {
            self.findings_of(step).iter().any(|(_, wait)| wait.complete.is_some())
        };
        let is_over = |step: &&RankedStep| step.slow > 0 && self.is_over(Kind::Slow);
        let late = self.steps_with_findings().filter(|step| step.early == 0);
        late.filter(|step| has_wait(step) || is_over(step)).collect()
    }

    /// Those that are over a limit, or whose run does not say whether they did harm.
    pub fn early_steps(&self) -> Vec<&RankedStep> {
        let is_over = |step: &RankedStep| {
            self.findings_of(step).iter().any(|(session, wait)| {
                session.passed.is_none() || self.is_over(kind_of(wait.judged.verdict))
            })
        };
        self.steps_with_findings().filter(|step| step.early > 0 && is_over(step)).collect()
    }

    /// The worst first.
    pub fn findings_of(&self, step: &RankedStep) -> Vec<(&'a CheckedSession, &'a CheckedWait)> {
        let sessions = &self.results.sessions;
        let runs =
            step.occurrences.iter().map(|at| (&sessions[at.run], &sessions[at.run].waits[at.step]));
        runs.filter(|(_, wait)| wait.judged.is_finding()).collect()
    }

    pub fn risky_hits(&self) -> impl Iterator<Item = (&'a CheckedSession, &'a CheckedLookup)> {
        self.results.sessions.iter().flat_map(|session| {
            session
                .lookups
                .iter()
                .filter(|lookup| lookup.counts())
                .map(move |lookup| (session, lookup))
        })
    }

    /// Each warning once, after the recordings that have it. The rarest come first.
    pub fn notes(&self) -> Vec<String> {
        let mut paths = BTreeMap::<&str, Vec<&str>>::new();
        for session in &self.results.sessions {
            session
                .warnings
                .iter()
                .for_each(|text| paths.entry(text).or_default().push(&session.path));
        }
        for skipped in &self.results.skipped {
            paths.entry(&skipped.message).or_default().push(&skipped.path);
        }
        let mut notes: Vec<_> = paths.into_iter().collect();
        notes.sort_by_key(|(_, paths)| (paths.len(), paths[0]));
        let note = |(text, paths): (&str, Vec<&str>)| match paths.len() - 1 {
            0 => format!("{}: {text}", paths[0]),
            others => format!("{} and {}: {text}", paths[0], count(others, "other")),
        };
        notes.into_iter().map(note).collect()
    }

    /// Such as "17 tests: 2 failed, 9 flaky. 14 runs failed by a race". `None` where no run says
    /// how it ended, and none has a race.
    pub fn outcome(&self) -> Option<String> {
        let totals = &self.totals;
        let ends = counts(&[(totals.failed, "failed"), (totals.flaky, "flaky")], "").join(", ");
        let passed = self.tests.all.iter().any(|test| test.passed > 0);
        let ends = if ends.is_empty() && passed { "none failed".into() } else { ends };
        let parts = [
            (!ends.is_empty()).then(|| format!("{}: {ends}", count(totals.tests, "test"))),
            (totals.races > 0).then(|| format!("{} failed by a race", count(totals.races, "run"))),
            (totals.latent > 0).then(|| count(totals.latent, "latent race")),
            (totals.accepted > 0).then(|| count(totals.accepted, "accepted finding")),
        ];
        parts.into_iter().flatten().reduce(|all, part| format!("{all}; {part}"))
    }

    /// Such as "18 recordings, 40 waits (6 early, 2 slow), 3 lookups (1 risky hit)".
    pub fn summary(&self) -> String {
        let totals = &self.totals;
        let parts = [
            (totals.early, "early"),
            (totals.timed_out, "timed out"),
            (totals.slow, "slow"),
            (totals.unknown, "unknown"),
            (totals.what_ifs, "simulated"),
        ];
        let mut text = count(totals.sessions, "recording") + ", " + &count(totals.waits, "wait");
        if let counts @ [_, ..] = &counts(&parts, "")[..] {
            text += &format!(" ({})", counts.join(", "));
        }
        let waits = self.results.sessions.iter().flat_map(|session| &session.waits);
        if let (0, last_steps @ 1..) = (totals.waits, waits.count()) {
            text += &format!(", {} with no wait and nothing after it", count(last_steps, "step"));
        }
        if totals.lookups > 0 {
            let risky = count(totals.risky_hits, "risky hit");
            text += &format!(", {} ({risky})", count(totals.lookups, "lookup"));
        }
        if totals.unreadable > 0 {
            text += &format!(", {} unreadable", totals.unreadable);
        }
        text
    }
}

fn counts(parts: &[(usize, &str)], between: &str) -> Vec<String> {
    let shown = parts.iter().filter(|(count, _)| *count > 0);
    shown.map(|&(count, name)| format!("{}{between} {name}", whole(count as f64))).collect()
}

/// Such as "3 of 8 early, 1 of 8 slow".
fn how_often(step: &RankedStep) -> String {
    let parts = [(step.early, "early"), (step.timed_out, "timed out"), (step.slow, "slow")];
    counts(&parts, &format!(" of {}", whole(step.runs as f64))).join(", ")
}

/// The test and the line of a step.
fn whereabouts(step: &RankedStep) -> String {
    let parts = [Some(&step.test).filter(|test| !test.is_empty()), step.location.as_ref()];
    parts.into_iter().flatten().cloned().collect::<Vec<_>>().join(", ")
}

fn kind_of(verdict: Verdict) -> Kind {
    match verdict {
        Verdict::Early => Kind::Early,
        Verdict::Slow => Kind::Slow,
        _ => Kind::Timeouts,
    }
}
