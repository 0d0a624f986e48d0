//! What followed an action on the screen and the network, in a few boxes and spans.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    diagnose::Analyser,
    frames::Paused,
    geometry::{Rect, Size},
    measure::{
        history::{BURST_GAP_MS, Change, touch},
        motion::is_small,
    },
    ready::Hindsight,
    timeline::{ImageId, Timeline},
};

/// For each action, the largest. A page load has hundreds.
const MOST_MOTIONS: usize = 24;
/// Fewer frames are a jump, and say nothing of what comes next.
const FEWEST_MOVING_FRAMES: u32 = 3;

/// One thing that changed or moved, and is not ambient.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Motion {
    /// The step whose footage has it.
    pub cause: usize,
    pub bounds: Rect,
    /// When it was first seen.
    pub first: f64,
    /// Its last change came after the first of these times, and was seen at the second.
    pub last: (f64, f64),
    /// With those of a slide that it carries on.
    pub frames: u32,
    /// The footage ends with it still moving.
    pub is_unfinished: bool,
    /// It began after the next input, though not with it.
    pub is_later: bool,
    /// The screen after its last change.
    pub image: Option<ImageId>,
}

impl Motion {
    /// Whether it had yet to come to rest at `t`.
    pub(super) fn outlasts(&self, t: f64) -> bool {
        self.last.0 >= t || self.is_unfinished && self.first < t
    }

    pub(super) fn was_moving_at(&self, t: f64) -> bool {
        self.frames >= FEWEST_MOVING_FRAMES && self.first < t
    }

    /// The time from one of its frames to the next, which a busy machine draws out.
    pub(super) fn pace_ms(&self) -> f64 {
        (self.last.1 - self.first) / f64::from(self.frames.max(2) - 1)
    }

    /// A plain edge that slides changes one strip after another. Where frames come unevenly, the
    /// strips are too unlike in size for one trail.
    fn slides_on_to(&self, change: &Change) -> bool {
        let (own, next) = (self.bounds, change.bounds);
        let is_in_line = (own.y, own.height) == (next.y, next.height)
            || (own.x, own.width) == (next.x, next.width);
        let follows = self.last.1 < change.to && change.from - self.last.1 <= BURST_GAP_MS;
        is_in_line && follows && own != next && touch(own, next, 1)
    }

    pub(super) fn touches(&self, place: Rect) -> bool {
        self.bounds.intersection(place).is_some()
    }

    pub(super) fn is_small(&self, screen: Size) -> bool {
        is_small(self.bounds, screen)
    }
}

/// A time in which the byte counters show a request or an answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Burst {
    pub from: f64,
    pub to: f64,
    pub rx: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Aftermath {
    pub(super) motions: Vec<Motion>,
    pub(super) bursts: Vec<Burst>,
}

impl Analyser {
    pub fn aftermath(&mut self, timeline: &Timeline, step: usize) -> Result<Aftermath, Paused> {
        let hindsight = self.hindsight(timeline, step)?;
        self.meter.finish_call();
        let mut trails = BTreeMap::<usize, Vec<&Change>>::new();
        for change in hindsight.effects.iter().chain(&hindsight.unprompted) {
            trails.entry(change.trail).or_default().push(change);
        }
        let mut motions = Vec::<Motion>::new();
        for changes in trails.values() {
            let recent = motions.iter().rev().take(MOST_MOTIONS);
            let slid = recent.filter(|it| it.slides_on_to(changes[0])).map(|it| it.frames).max();
            motions.push(motion_of(changes, slid.unwrap_or(0), &hindsight, timeline));
        }
        // What came last is kept whatever its size, as a race is about the end.
        motions.sort_by(|a, b| b.last.1.total_cmp(&a.last.1));
        let latest = motions.len().min(MOST_MOTIONS / 2);
        motions[latest..].sort_by_key(|motion| std::cmp::Reverse(motion.bounds.area()));
        motions.truncate(MOST_MOTIONS);
        motions.sort_by(|a, b| a.first.total_cmp(&b.first));
        let bursts = hindsight.busy.iter().map(|it| Burst { from: it.from, to: it.to, rx: it.rx });
        Ok(Aftermath { motions, bursts: bursts.collect() })
    }
}

fn motion_of(
    changes: &[&Change],
    earlier_frames: u32,
    hindsight: &Hindsight,
    timeline: &Timeline,
) -> Motion {
    let (first, last) = (changes[0], changes[changes.len() - 1]);
    let frames = earlier_frames + changes.chunk_by(|a, b| a.to == b.to).count() as u32;
    let seen_until =
        timeline.frames.len().checked_sub(1).map_or(0.0, |at| timeline.known_until(at));
    Motion {
        cause: 0,
        bounds: changes.iter().fold(first.bounds, |all, change| all.union(change.bounds)),
        first: first.to,
        last: (last.from, last.to),
        frames,
        is_unfinished: frames >= FEWEST_MOVING_FRAMES && seen_until - last.to <= BURST_GAP_MS,
        is_later: first.to >= hindsight.span.horizon,
        image: timeline.frame_at(last.to).map(|frame| frame.image),
    }
}
