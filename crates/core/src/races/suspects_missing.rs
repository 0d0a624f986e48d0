//! What an action brings in every passing run, and had not yet begun to here.
//!
//! A late timer leaves no request open and nothing moving, so only other runs can show it.

use super::{
    finding::Certainty,
    loads::{Load, LoadKind},
    motions::Motion,
    peers::{Peer, Peers},
    steps::Role,
    story::Story,
    suspect::Suspect,
};
use crate::ready::PAINT_MS;

/// How many inputs before a failure are looked at.
const MOST_INPUTS: usize = 12;

pub(super) fn all<'a>(story: &'a Story, failed: usize, peers: &Peers) -> Vec<Suspect<'a>> {
    let suspect = |action: usize| {
        let reader = (action + 1..=failed).find(|&at| story.steps[at].moment.is_some())?;
        let step = &story.steps[reader];
        // Only where the test guessed a time is an effect that is not there more likely late than lost.
        let has_guessed = match step.gave_up() {
            true => story.has_short_limit(reader),
            false => story.sleep_between(action, reader).is_some() && step.role != Role::Change,
        };
        has_guessed.then(|| Gap { story, action, reader }.suspect(&peers.passing))?
    };
    story.causes_before(failed).take(MOST_INPUTS).filter_map(suspect).collect()
}

/// From an action to the next step that uses the screen.
struct Gap<'a> {
    story: &'a Story,
    action: usize,
    reader: usize,
}

impl<'a> Gap<'a> {
    fn suspect(&self, passing: &[Peer]) -> Option<Suspect<'a>> {
        let Self { story, action, reader } = *self;
        let (first, others) = passing.split_first()?;
        let moment = story.steps[reader].moment?;
        let mut unsent = self.unsent(first).into_iter();
        let unsent = unsent.find(|load| {
            others.iter().all(|peer| self.unsent(peer).iter().any(|it| it.asks_as(load)))
        });
        if let Some(usual) = unsent {
            let load = story.loads.iter().find(|it| it.start >= moment && it.asks_as(usual));
            let late_ms = load.map_or(0.0, |it| it.start - moment);
            return Some(Suspect { late_ms, ..Suspect::new(action, reader, Certainty::Likely) });
        }
        let mut unseen = self.unseen(first).into_iter();
        unseen.find(|motion| {
            others.iter().all(|peer| self.unseen(peer).iter().any(|it| it.touches(motion.bounds)))
        })?;
        Some(Suspect::new(action, reader, Certainty::Likely))
    }

    /// The requests that a passing run had answered by the reader's time, and this one had not sent.
    fn unsent<'p>(&self, peer: &Peer<'p>) -> Vec<&'p Load> {
        let Some((twin, moment)) = peer.index(self.action).zip(peer.moment(self.reader)) else {
            return Vec::new();
        };
        let earlier = self.story.causes_before(self.action).next();
        let own =
            || earlier.into_iter().chain([self.action]).flat_map(|at| self.story.loads_of(at));
        let since = self.story.steps[self.action].start;
        let is_unsent = |load: &&Load| {
            matches!(load.kind, LoadKind::Data | LoadKind::Page)
                && !load.is_routine
                && load.answered().is_some_and(|end| end <= moment)
                && !own().any(|it| it.start >= since && it.asks_as(load))
        };
        let loads = peer.story.loads_of(twin).iter();
        loads.filter(|_| self.story.knows_requests).filter(is_unsent).collect()
    }

    /// The large changes that a passing run had by the reader's time, in places that were still here.
    fn unseen<'p>(&self, peer: &Peer<'p>) -> Vec<&'p Motion> {
        let story = self.story;
        let Some((twin, moment)) = peer.index(self.action).zip(peer.moment(self.reader)) else {
            return Vec::new();
        };
        let (since, until) =
            (story.steps[self.action].start, story.steps[self.reader].moment.unwrap_or(0.0));
        let own: Vec<_> =
            story.motions.iter().filter(|it| it.last.1 >= since && it.first <= until).collect();
        let is_unseen = |motion: &&Motion| {
            let shared = own.iter().filter_map(|it| it.bounds.intersection(motion.bounds));
            motion.first <= moment + PAINT_MS / 2.0
                && !motion.is_small(story.screen)
                && shared.map(|it| it.area()).sum::<u64>() * 2 < motion.bounds.area()
        };
        peer.story.motions_of(twin).iter().filter(is_unseen).collect()
    }
}
