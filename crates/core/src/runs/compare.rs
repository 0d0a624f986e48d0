//! Two runs side by side, and where they part.

use serde::{Deserialize, Serialize};

use crate::{
    diagnose::Verdict,
    geometry::Rect,
    races::{self, Load, LoadKind, Race, Role, Step, Story, find_all},
    step::{StepId, pair_steps},
};

/// How many steps one run may have that the other lacks, in a row. It bounds the search.
const MOST_SKIPPED: usize = 64;
/// Ready times differ if they are a quarter apart, and further than sampling alone can put them.
const LEAST_DIFFERENCE_MS: f64 = 250.0;

/// One input, call or lookup in two runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepPair {
    pub id: StepId,
    /// For an input, its index among each run's actions.
    pub first: Option<usize>,
    pub second: Option<usize>,
    /// When it ended in the first run.
    pub t: Option<f64>,
    /// Add this to the second run's times to lay its tracks over the first's.
    pub offset_ms: Option<f64>,
    /// The weightiest first. Empty where the runs agree.
    pub differences: Vec<Difference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    First,
    Second,
}

/// Where there are two values, the first run's comes first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Difference {
    OnlyIn(Side),
    FailsIn(Side),
    /// A later step outran this one's effect.
    RaceIn(Side, Box<Race>),
    RiskyHitIn(Side),
    Found(u32, u32),
    /// A lookup found its element in two places that do not overlap.
    Place(Rect, Rect),
    /// A request of this step's was an error in one run alone.
    RequestFailsIn(Side, Box<Load>),
    Verdicts(Verdict, Verdict),
    ReadyMs(f64, f64),
}

impl Difference {
    /// Whether the tests went different ways here, and not only at different speeds.
    fn is_parting(&self) -> bool {
        !matches!(self, Self::Verdicts(..) | Self::ReadyMs(..))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunComparison {
    pub pairs: Vec<StepPair>,
    /// The index of the first pair at which the tests went different ways, else of the first whose
    /// wait ended differently.
    pub parting: Option<usize>,
    /// Where one run passed and the other did not.
    pub failed: Option<Side>,
}

/// To be asked to compare two runs is to be told that they are of one test, whatever their names.
pub fn compare_runs<'a>(first: &'a Story, second: &'a Story) -> RunComparison {
    let renamed = Story { name: first.name.clone(), page: first.page, ..second.clone() };
    let findings = find_all(&[first, &renamed]);
    let [first, second] = [(first, &findings[0]), (second, &findings[1])].map(|(story, findings)| {
        let is_shown = |(_, step): &(usize, &Step)| step.role != Role::Other && !step.is_error();
        let entry = |(index, step): (usize, &'a Step)| {
            let race = findings.races().find(|race| race.action == *step);
            let is_blamed = |it: &races::Difference| matches!(it, races::Difference::RiskyHit(hit) if hit == step);
            let mut unexplained = findings.failure.iter().filter(|it| it.cause().is_none());
            let is_doubted = unexplained.any(|it| it.differences.iter().any(is_blamed));
            Entry { step, loads: story.loads_of(index), race, is_doubted }
        };
        (story.passed, story.steps.iter().enumerate().filter(is_shown).map(entry).collect::<Vec<_>>())
    });
    let keys = pair_steps([&first.1, &second.1].map(|run| run.iter().map(|entry| &entry.step.id)));
    let calls: Vec<Vec<usize>> =
        keys.iter().map(|keys| keys.iter().map(|key| key.call).collect()).collect();
    let aligned = align(&calls[0], &calls[1]).into_iter();
    let pairs: Vec<_> =
        aligned.map(|(a, b)| pair(a.map(|a| &first.1[a]), b.map(|b| &second.1[b]))).collect();
    let first_with = |is_it: fn(&Difference) -> bool| {
        pairs.iter().position(|pair| pair.differences.iter().any(is_it))
    };
    let parting = first_with(Difference::is_parting)
        .or_else(|| first_with(|it| matches!(it, Difference::Verdicts(..))));
    let failed = first.0.zip(second.0).and_then(|(a, b)| only(!a, !b));
    RunComparison { parting, failed, pairs }
}

struct Entry<'a> {
    step: &'a Step,
    loads: &'a [Load],
    race: Option<&'a Race>,
    /// It is a risky cache hit, and the best account of its run's failure.
    is_doubted: bool,
}

/// The side for which something holds, unless it holds for both.
fn only(in_first: bool, in_second: bool) -> Option<Side> {
    (in_first != in_second).then_some(if in_first { Side::First } else { Side::Second })
}

/// The indices of both lists in one order, with equal calls side by side.
fn align(first: &[usize], second: &[usize]) -> Vec<(Option<usize>, Option<usize>)> {
    let distance = |wanted: &[usize], among: &[usize]| {
        let call = wanted.first()?;
        among.iter().take(MOST_SKIPPED).position(|other| other == call)
    };
    let (mut a, mut b, mut aligned) = (0, 0, Vec::new());
    while a < first.len() || b < second.len() {
        let (left, right) = (&first[a..], &second[b..]);
        let (takes_first, takes_second) = match (distance(left, right), distance(right, left)) {
            (Some(0), _) => (true, true),
            (Some(here), there) if there.is_none_or(|there| here < there) => (false, true),
            _ => (!left.is_empty(), left.is_empty()),
        };
        aligned.push((takes_first.then_some(a), takes_second.then_some(b)));
        (a, b) = (a + usize::from(takes_first), b + usize::from(takes_second));
    }
    aligned
}

fn pair(first: Option<&Entry>, second: Option<&Entry>) -> StepPair {
    let differences = match (first, second) {
        (Some(a), Some(b)) => differences(a, b),
        (Some(_), None) => vec![Difference::OnlyIn(Side::First)],
        (None, _) => vec![Difference::OnlyIn(Side::Second)],
    };
    let [first, second] = [first, second].map(|entry| entry.map(|it| it.step));
    StepPair {
        id: first.or(second).map(|step| step.id.clone()).unwrap_or_default(),
        first: first.and_then(|step| step.action),
        second: second.and_then(|step| step.action),
        t: first.map(|step| step.end),
        offset_ms: first.zip(second).map(|(a, b)| a.end - b.end),
        differences,
    }
}

fn differences(first: &Entry, second: &Entry) -> Vec<Difference> {
    let (a, b) = (first.step, second.step);
    let race = only(first.race.is_some(), second.race.is_some()).zip(first.race.or(second.race));
    let error = |side, own: &Entry, other: &Entry| {
        let is_fine_there =
            |load: &Load| other.loads.iter().any(|it| it.asks_as(load) && !it.is_error());
        let mut errors = own
            .loads
            .iter()
            .filter(|it| it.is_error() && it.kind != LoadKind::Looks && !it.is_routine);
        errors
            .find(|it| is_fine_there(it))
            .map(|load| Difference::RequestFailsIn(side, Box::new(load.clone())))
    };
    let places =
        a.place.zip(b.place).filter(|(x, y)| a.lookup.is_some() && x.intersection(*y).is_none());
    let verdicts = a
        .verdict
        .zip(b.verdict)
        .filter(|&(a, b)| a != b && a != Verdict::Unknown && b != Verdict::Unknown);
    let is_apart =
        |&(a, b): &(f64, f64)| (a - b).abs() > (a.min(b) * 0.25).max(LEAST_DIFFERENCE_MS);
    let differences = [
        race.map(|(side, race)| Difference::RaceIn(side, Box::new(race.clone()))),
        error(Side::First, first, second).or_else(|| error(Side::Second, second, first)),
        only(a.passed == Some(false), b.passed == Some(false)).map(Difference::FailsIn),
        only(first.is_doubted, second.is_doubted).map(Difference::RiskyHitIn),
        a.found.zip(b.found).filter(|(a, b)| a != b).map(|(a, b)| Difference::Found(a, b)),
        places.map(|(a, b)| Difference::Place(a, b)),
        verdicts.map(|(a, b)| Difference::Verdicts(a, b)),
        a.ready_ms.zip(b.ready_ms).filter(is_apart).map(|(a, b)| Difference::ReadyMs(a, b)),
    ];
    differences.into_iter().flatten().collect()
}
