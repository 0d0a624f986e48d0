//! The findings of all runs, gathered by test.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
};

use serde::Serialize;
use stillframe_core::{
    diagnose::Driver,
    races::IdleSleep,
    runs::group_pages,
    text::{count, ms, seconds, whole},
};

use super::results::{CheckedSession, Finding, FindingKind, Results};

/// In the order that a report leads with them.
#[derive(Default)]
pub struct Tests<'a> {
    pub all: Vec<Test<'a>>,
    pub failures: Vec<Repeated<'a>>,
    pub latent: Vec<Repeated<'a>>,
    pub sleeps: Vec<Sleep<'a>>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Test<'a> {
    pub name: &'a str,
    pub runs: usize,
    pub passed: usize,
    pub failed: usize,
}

/// One finding, in the run that shows it best.
pub struct Repeated<'a> {
    pub test: Test<'a>,
    pub finding: &'a Finding,
    pub runs: usize,
}

/// One line that sleeps, over all its turns in all runs.
pub struct Sleep<'a> {
    pub first: (&'a CheckedSession, &'a IdleSleep),
    pub turns: usize,
    pub idle_ms: f64,
}

fn by_run<'a>(sessions: &[&'a CheckedSession]) -> Vec<Vec<&'a CheckedSession>> {
    let runs = group_pages(sessions.iter().map(|it| it.stories.first()?.start()));
    runs.into_iter().map(|run| run.into_iter().map(|at| sessions[at]).collect()).collect()
}

fn repeated<'a>(test: Test<'a>, findings: impl Iterator<Item = &'a Finding>) -> Vec<Repeated<'a>> {
    let mut by_id = BTreeMap::<&str, Repeated>::new();
    for finding in findings {
        let known = by_id.entry(&finding.id).or_insert(Repeated { test, finding, runs: 0 });
        known.runs += 1;
        let weight = |it: &Finding| (it.certainty, it.kind == FindingKind::NotTiming);
        if weight(finding) > weight(known.finding) {
            known.finding = finding;
        }
    }
    by_id.into_values().collect()
}

impl<'a> Tests<'a> {
    pub fn of(results: &'a Results) -> Self {
        let mut by_test = BTreeMap::<&str, Vec<_>>::new();
        results.sessions.iter().for_each(|it| by_test.entry(it.test()).or_default().push(it));
        let mut tests = Self { sleeps: sleeps(results), ..Self::default() };
        for (name, sessions) in by_test {
            let runs = by_run(&sessions);
            let ended = |passed| {
                runs.iter().filter(|run| run.iter().any(|it| it.passed == Some(passed))).count()
            };
            let test = Test { name, runs: runs.len(), passed: ended(true), failed: ended(false) };
            let failure = |run: &Vec<&'a CheckedSession>| {
                run.iter()
                    .rev()
                    .filter_map(|it| it.failure.as_ref())
                    .max_by_key(|it| (it.explained, it.certainty))
            };
            tests.failures.extend(repeated(test, runs.iter().filter_map(failure)));
            tests.latent.extend(repeated(test, sessions.iter().flat_map(|it| &it.latent)));
            tests.all.push(test);
        }
        for list in [&mut tests.failures, &mut tests.latent] {
            list.sort_by_key(|it| (it.finding.accepted, Reverse((it.finding.explained, it.runs))));
        }
        tests
    }

    pub fn findings(&self) -> impl Iterator<Item = &Repeated<'a>> {
        self.failures.iter().chain(&self.latent)
    }
}

fn sleeps(results: &Results) -> Vec<Sleep<'_>> {
    let mut by_line = BTreeMap::<_, Sleep>::new();
    let guilty = results.sessions.iter().flat_map(CheckedSession::findings);
    // One that was too short in any run is no idle time.
    let guilty: HashSet<_> =
        guilty.filter_map(|it| it.race.as_ref()?.sleep.as_ref()?.id.location.as_ref()).collect();
    for session in &results.sessions {
        for sleep in &session.sleeps {
            let line = sleep.step.id.location.as_ref();
            if line.is_none_or(|line| !guilty.contains(line)) {
                let known = by_line.entry(line.ok_or(session.test()));
                let known =
                    known.or_insert(Sleep { first: (session, sleep), turns: 0, idle_ms: 0.0 });
                (known.turns, known.idle_ms) = (known.turns + 1, known.idle_ms + sleep.idle_ms);
            }
        }
    }
    let mut sleeps: Vec<_> = by_line.into_values().collect();
    sleeps.sort_by(|a, b| b.idle_ms.total_cmp(&a.idle_ms));
    sleeps
}

impl Repeated<'_> {
    /// One word for what it is.
    pub fn kind(&self) -> &str {
        if self.finding.accepted { "accepted" } else { self.finding.kind.name() }
    }

    /// Such as "flaky, 2 of 3 runs".
    pub fn how_often(&self) -> String {
        let share = format!("{} of {}", whole(self.runs as f64), count(self.test.runs, "run"));
        match self.finding.kind == FindingKind::Latent {
            true => format!("in {share}"),
            false if self.test.passed > 0 => format!("flaky, {share}"),
            false => format!("failed, {share}"),
        }
    }
}

impl Sleep<'_> {
    pub fn title(&self) -> String {
        let (session, IdleSleep { step, .. }) = self.first;
        let length = ms(step.limit_ms.unwrap_or(step.end - step.start));
        format!("The {length} sleep at {}", step.id.location.as_deref().unwrap_or(session.test()))
    }

    pub fn explanation(&self) -> String {
        let (session, sleep) = self.first;
        let advice = session
            .stories
            .first()
            .map_or("", |story| sleep.advice(story.driver == Driver::Playwright));
        format!(
            "The page was at rest for {} of it, in {}. {advice}",
            seconds(self.idle_ms),
            count(self.turns, "turn")
        )
    }
}
