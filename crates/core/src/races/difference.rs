//! What is wrong with a failed run, other than its timing.

use serde::{Deserialize, Serialize};

use super::{
    loads::{Load, LoadKind},
    peers::Peers,
    steps::Step,
    story::Story,
};

/// With no passing run to go by, an error counts if one of the last inputs brought it.
const NEAR_INPUTS: usize = 2;
/// A page that has not changed for this long was not about to.
const REST_MS: f64 = 2000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Difference {
    /// With its status in the passing runs, where there are any.
    FailedRequest {
        load: Load,
        usual: Option<u16>,
    },
    RiskyHit(Step),
    /// The first read to find something else than in every passing run.
    OtherResult {
        step: Step,
        usual: u32,
    },
    /// The first step that no passing run has.
    OtherStep(Step),
    /// It fails at the same step in this many runs, and passes in none.
    EveryRun(usize),
    /// For this long before the failure, nothing changed and no request was open.
    AtRest(f64),
}

impl Difference {
    /// Whether it can make a test fail by itself.
    pub fn is_cause(&self) -> bool {
        matches!(self, Self::FailedRequest { .. } | Self::RiskyHit(_))
    }
}

/// The weightiest first.
pub(super) fn all(story: &Story, failed: usize, peers: &Peers) -> Vec<Difference> {
    let steps = || story.steps[..=failed].iter().enumerate();
    let near = story.causes_before(failed).nth(NEAR_INPUTS).unwrap_or(0);
    let is_risky = |&(at, step): &(usize, &Step)| {
        let is_usual =
            peers.passing.iter().any(|peer| peer.step(at).is_some_and(|it| it.is_risky_hit));
        step.is_risky_hit && !is_usual && (at >= near || !peers.passing.is_empty())
    };
    let other_result = |(at, step): (usize, &Step)| {
        let usual =
            usual_result(peers, at).filter(|&usual| step.found.is_some_and(|it| it != usual))?;
        Some(Difference::OtherResult { step: step.clone(), usual })
    };
    let is_extra = |&(at, _): &(usize, &Step)| {
        at < failed
            && !peers.passing.is_empty()
            && peers.passing.iter().all(|it| it.index(at).is_none())
    };
    let differences = [
        failed_request(story, failed, peers),
        steps().rev().find(is_risky).map(|(_, step)| Difference::RiskyHit(step.clone())),
        steps().find_map(other_result),
        steps().find(is_extra).map(|(_, step)| Difference::OtherStep(step.clone())),
        peers.all_fail_alike().then_some(Difference::EveryRun(peers.others + 1)),
        rest_ms(story, failed).map(Difference::AtRest),
    ];
    differences.into_iter().flatten().collect()
}

/// What a read found, if that is the same in every passing run.
pub(super) fn usual_result(peers: &Peers, step: usize) -> Option<u32> {
    let mut results = peers.passing.iter().filter_map(|peer| peer.step(step)?.found);
    let first = results.next()?;
    results.all(|it| it == first).then_some(first)
}

fn failed_request(story: &Story, failed: usize, peers: &Peers) -> Option<Difference> {
    let near = story.causes_before(failed).take(NEAR_INPUTS).last();
    let errors = story.loads.iter().rev().filter(|load| {
        load.is_error() && load.kind != LoadKind::Looks && load.start <= story.steps[failed].end
    });
    let judge = |load: &Load| {
        let twins: Vec<_> =
            peers.passing.iter().filter_map(|peer| peer.load(story, load)).collect();
        let counts = match twins.is_empty() {
            true => load.cause >= near && !load.is_routine,
            false => !twins.iter().any(|twin| twin.is_error()),
        };
        let usual = twins.iter().find_map(|twin| twin.status);
        counts.then(|| Difference::FailedRequest { load: load.clone(), usual })
    };
    errors
        .filter_map(judge)
        .min_by_key(|it| matches!(it, Difference::FailedRequest { usual: None, .. }))
}

fn rest_ms(story: &Story, failed: usize) -> Option<f64> {
    let until = story.steps[failed].end;
    let loads = story.loads.iter().filter(|it| !it.is_routine).map(|it| it.end.unwrap_or(until));
    let motions = story.motions.iter().map(|it| it.last.1);
    let last_input = story.steps[story.causes_before(failed).next()?].end;
    Some(until - loads.chain(motions).fold(last_input, f64::max)).filter(|&ms| ms >= REST_MS)
}
