//! The other runs of a test, with each step and request of this one found in them.

use std::collections::HashMap;

use super::{loads::Load, steps::Step, story::Story};
use crate::step::pair_steps;

/// Of each outcome. More add time and no certainty.
const MOST_PEERS: usize = 8;

pub(super) struct Peer<'a> {
    pub story: &'a Story,
    /// For each step of the run in question, its index in this one.
    twins: Vec<Option<usize>>,
}

impl<'a> Peer<'a> {
    fn new(own: &Story, story: &'a Story) -> Self {
        let keys = pair_steps([own, story].map(|it| it.steps.iter().map(|step| &step.id)));
        let places: HashMap<_, _> = keys[1].iter().zip(0..).collect();
        Self { story, twins: keys[0].iter().map(|key| places.get(key).copied()).collect() }
    }

    pub fn index(&self, step: usize) -> Option<usize> {
        self.twins[step]
    }

    pub fn step(&self, step: usize) -> Option<&'a Step> {
        self.index(step).map(|index| &self.story.steps[index])
    }

    /// When a step used the screen here. One that gave up in the other run held at its end.
    pub fn moment(&self, step: usize) -> Option<f64> {
        self.step(step).map(Step::time)
    }

    /// The same request from the same step. One that fell to another step goes by its turn in the run.
    pub fn load(&self, own: &Story, load: &Load) -> Option<&'a Load> {
        let nth_alike = |ours: &[Load], theirs: &'a [Load]| {
            let earlier = ours.iter().filter(|it| it.start < load.start && it.asks_as(load));
            theirs.iter().filter(|it| it.asks_as(load)).take(earlier.count() + 1).last()
        };
        let cause = load.cause?;
        let twin = self.index(cause)?;
        nth_alike(own.loads_of(cause), self.story.loads_of(twin)).or_else(|| {
            let earlier = own.loads.iter().filter(|it| it.start < load.start && it.asks_as(load));
            self.story.loads.iter().filter(|it| it.asks_as(load)).nth(earlier.count())
        })
    }
}

#[derive(Default)]
pub(super) struct Peers<'a> {
    /// Those that passed, and have a step of this run's.
    pub passing: Vec<Peer<'a>>,
    /// Those that failed at the step at which this run did.
    pub failing: Vec<Peer<'a>>,
    /// How many there are of each, and of all, before any are left out.
    pub passed: usize,
    pub others: usize,
}

impl<'a> Peers<'a> {
    pub fn of(own: &Story, others: impl Iterator<Item = &'a Story>) -> Self {
        let mut peers = Self::default();
        let last_action = own.failed.and_then(|failed| own.causes_before(failed + 1).next());
        for story in others.filter(|story| story.passed.is_some()) {
            let has_passed = story.passed == Some(true);
            let kept = if has_passed { &mut peers.passing } else { &mut peers.failing };
            if kept.len() < MOST_PEERS {
                let peer = Peer::new(own, story);
                // Two recordings that only share a name say nothing about each other.
                if own.test.is_none() && last_action.is_some_and(|at| peer.index(at).is_none()) {
                    continue;
                }
                let fails_alike = own.failed.and_then(|at| peer.index(at)) == story.failed;
                kept.extend((has_passed || fails_alike).then_some(peer));
            }
            peers.passed += usize::from(has_passed);
            peers.others += 1;
        }
        peers
    }

    /// Whether there are other runs, and all failed where this one did.
    pub fn all_fail_alike(&self) -> bool {
        self.others > 0 && self.passed == 0 && self.failing.len() == self.others.min(MOST_PEERS)
    }
}
