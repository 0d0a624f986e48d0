//! All the runs of one test at a glance: why they failed, and each step in each run.

use std::{cmp::Reverse, collections::HashMap};

use serde::{Deserialize, Serialize};

use super::pages::group_pages;
use crate::{
    diagnose::Verdict,
    races::{Explanation, Findings, Listed, Race, Role, Step, Story, find_all, listed},
    step::{StepId, StepKey, pair_steps},
};

/// A place to show. `session` is an index into the stories that were given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub session: usize,
    pub step: Option<Listed>,
    /// `None` leaves it to the step.
    pub t: Option<f64>,
}

/// What a step came to in one run, the least notable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    Ran,
    /// Of an input's wait. In a run that says how it ended, only races tell which were too short.
    Waited(Verdict),
    /// A later step outran its effect, in a run that passed.
    Latent,
    /// It outran the effect of an earlier step, and the run failed of that.
    TooSoon,
    /// It is the sleep between the two.
    TooShort,
    /// It is that earlier step.
    Cause,
    Failed,
}

impl Fate {
    pub fn of(step: &Step, findings: &Findings) -> Self {
        let cause = findings.failure.as_ref().and_then(Explanation::cause);
        let is_harmless = |verdict: &Verdict| {
            matches!(verdict, Verdict::Early | Verdict::Unknown) && findings.has_outcome
        };
        match cause {
            _ if findings.failure.as_ref().is_some_and(|it| it.step.is(step)) => Self::Failed,
            Some(race) if race.action.is(step) => Self::Cause,
            Some(race) if race.reader.is(step) => Self::TooSoon,
            Some(race) if race.sleep.as_ref().is_some_and(|it| it.is(step)) => Self::TooShort,
            _ if findings.latent.iter().any(|race| race.action.is(step)) => Self::Latent,
            _ => step.verdict.filter(|it| !is_harmless(it)).map_or(Self::Ran, Self::Waited),
        }
    }

    /// Of the input with this index among the timeline's actions, if it has a part in a race.
    pub fn of_input(action: usize, findings: &Findings) -> Option<Self> {
        let mut steps = findings.races().flat_map(|race| [&race.action, &race.reader]);
        let fate = Self::of(steps.find(|step| step.action == Some(action))?, findings);
        (!matches!(fate, Self::Ran | Self::Waited(_))).then_some(fate)
    }

    fn weight(self) -> (u8, u8) {
        match self {
            Self::Ran => (0, 0),
            Self::Waited(verdict) => (1, verdict.severity()),
            Self::Latent => (2, 0),
            Self::TooSoon | Self::TooShort => (3, 0),
            Self::Cause => (4, 0),
            Self::Failed => (5, 0),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepRow {
    pub id: StepId,
    /// For each run. `None` where it lacks the step.
    pub cells: Vec<Option<(Fate, Moment)>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trouble {
    Failure(Box<Explanation>),
    Latent(Box<Race>),
    /// All that there is to say of a test with no failure and no race.
    Wait(StepId, Verdict),
}

/// One trouble, in the run that shows it best.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedTrouble {
    pub trouble: Trouble,
    pub moment: Moment,
    pub runs: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// The sessions of each run.
    pub runs: Vec<Vec<usize>>,
    /// Failures first, and the most frequent first among them.
    pub troubles: Vec<SharedTrouble>,
    pub rows: Vec<StepRow>,
}

impl Overview {
    /// `stories` are of one test.
    pub fn of(stories: &[&Story]) -> Self {
        let findings = find_all(stories);
        let runs = group_pages(stories.iter().map(|story| story.start()));
        let rows = rows(stories, &findings, &runs);
        let mut troubles = failures(stories, &findings, &runs);
        if troubles.is_empty() {
            troubles = latent_races(&findings);
        }
        if troubles.is_empty() {
            troubles.extend(worst_wait(&rows));
        }
        Self { runs, troubles, rows }
    }
}

fn rows(stories: &[&Story], findings: &[Findings], runs: &[Vec<usize>]) -> Vec<StepRow> {
    let keys = pair_steps(stories.iter().map(|story| story.steps.iter().map(|step| &step.id)));
    let mut rows = HashMap::<StepKey, StepRow>::new();
    // A step that is new goes behind the one before it in its own run.
    let mut following = HashMap::<Option<StepKey>, StepKey>::new();
    for (run, sessions) in runs.iter().enumerate() {
        for &session in sessions {
            let (story, mut before) = (stories[session], None);
            for ((step, &key), listed) in
                story.steps.iter().zip(&keys[session]).zip(listed(&story.steps))
            {
                let fate = Fate::of(step, &findings[session]);
                if step.role == Role::Other && fate == Fate::Ran {
                    continue;
                }
                let row = rows.entry(key).or_insert_with(|| {
                    following.insert(before, key).map(|next| following.insert(Some(key), next));
                    StepRow { id: step.id.clone(), cells: vec![None; runs.len()] }
                });
                let moment =
                    Moment { session, step: listed, t: listed.is_none().then(|| step.time()) };
                if row.cells[run].is_none_or(|(known, _)| known.weight() < fate.weight()) {
                    row.cells[run] = Some((fate, moment));
                }
                before = Some(key);
            }
        }
    }
    let next = |key: Option<StepKey>| following.get(&key).copied();
    let order = std::iter::successors(next(None), |&key| next(Some(key)));
    order.filter_map(|key| rows.remove(&key)).collect()
}

impl Moment {
    /// The action, as the step that outran it saw the screen.
    pub fn of_race(session: usize, race: &Race) -> Self {
        Self { session, step: race.action.action.map(Listed::Step), t: Some(race.reader.time()) }
    }

    pub fn of_failure(session: usize, story: &Story, failure: &Explanation) -> Self {
        let step = story.failed.and_then(|failed| listed(&story.steps).nth(failed)?);
        let unexplained = Self { session, step, t: Some(failure.step.time()) };
        failure.cause().map_or(unexplained, |race| Self::of_race(session, race))
    }
}

fn failures(stories: &[&Story], findings: &[Findings], runs: &[Vec<usize>]) -> Vec<SharedTrouble> {
    let weight = |failure: &Explanation| failure.cause().map(|race| race.certainty);
    let mut failed: Vec<_> = (runs.iter())
        .filter_map(|sessions| {
            let pages = sessions.iter().rev();
            let failures = pages.filter_map(|&at| Some((at, findings[at].failure.as_ref()?)));
            failures.max_by_key(|(_, failure)| weight(failure))
        })
        .collect();
    failed.sort_by_key(|(_, failure)| Reverse(weight(failure)));
    shared(failed.into_iter().map(|(session, failure)| {
        let ids = (&failure.step.id, failure.cause().map(|race| &race.action.id));
        let moment = Moment::of_failure(session, stories[session], failure);
        (ids, Trouble::Failure(Box::new(failure.clone())), moment)
    }))
}

fn latent_races(findings: &[Findings]) -> Vec<SharedTrouble> {
    shared(findings.iter().enumerate().flat_map(|(session, findings)| {
        findings.latent.iter().map(move |race| {
            let trouble = Trouble::Latent(Box::new(race.clone()));
            ((&race.reader.id, Some(&race.action.id)), trouble, Moment::of_race(session, race))
        })
    }))
}

/// Each comes with the steps that it is about, and the first with those stands for all.
fn shared<'a>(
    troubles: impl Iterator<Item = ((&'a StepId, Option<&'a StepId>), Trouble, Moment)>,
) -> Vec<SharedTrouble> {
    let (mut shared, mut places) = (Vec::<SharedTrouble>::new(), HashMap::new());
    for (steps, trouble, moment) in troubles {
        let (place, last_session) = places.entry(steps).or_insert((shared.len(), moment.session));
        match shared.get_mut(*place) {
            Some(known) => known.runs += usize::from(*last_session != moment.session),
            None => shared.push(SharedTrouble { trouble, moment, runs: 1 }),
        }
        *last_session = moment.session;
    }
    shared.sort_by_key(|it| Reverse(it.runs));
    shared
}

fn worst_wait(rows: &[StepRow]) -> Option<SharedTrouble> {
    let of_row = |row: &StepRow| {
        let cells = row.cells.iter().flatten();
        let &(fate, moment) = cells.clone().rev().max_by_key(|(fate, _)| fate.weight())?;
        let Fate::Waited(verdict) = fate else { return None };
        let (trouble, runs) =
            (Trouble::Wait(row.id.clone(), verdict), cells.filter(|it| it.0 == fate).count());
        verdict.is_finding().then_some((fate.weight(), SharedTrouble { trouble, moment, runs }))
    };
    let found = rows.iter().rev().filter_map(of_row);
    found.max_by_key(|(weight, it)| (*weight, it.runs)).map(|(_, trouble)| trouble)
}
