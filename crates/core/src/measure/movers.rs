//! Follows the things that move on a screen from one change to the next.

use std::collections::VecDeque;

use super::stats::median;
use crate::geometry::{Rect, Size};

/// How long before an action motion counts as its background. A clock ticks three times in it.
pub(crate) const BACKGROUND_MS: f64 = 3000.0;
/// Changes no further apart than this are one piece of motion. The recorders look every 200 ms.
pub(crate) const BURST_GAP_MS: f64 = 250.0;
/// How far something may have gone between two screenshots and still be the same thing.
const FASTEST_PIXELS_PER_MS: f64 = 0.3;
/// That speed for about half a second, in pixels.
const LONGEST_JUMP: u32 = 160;
/// Bounds the work for each change. Beyond it, the one with the fewest changes is forgotten.
const MOST_MOVERS: usize = 96;
/// The tallest line of text that is taken for a clock's: a taskbar's height.
const TEXT_LINE_HEIGHT: u32 = 48;

/// A change that happened after `from`, and was on the screen at `to`. The two are equal where
/// every repaint was captured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Change {
    pub from: f64,
    pub to: f64,
    pub bounds: Rect,
}

/// One thing that moves: changes of about one size, in about one place.
#[derive(Clone, Debug)]
pub(crate) struct Mover {
    /// Never empty.
    pub changes: Vec<Change>,
    pub bounds: Rect,
}

impl Mover {
    pub fn first(&self) -> Change {
        self.changes[0]
    }

    pub fn last(&self) -> Change {
        self.changes[self.changes.len() - 1]
    }

    pub fn bursts(&self) -> impl Iterator<Item = &[Change]> {
        self.changes.chunk_by(|a, b| b.from - a.to <= BURST_GAP_MS)
    }

    /// Above 0 where the change may be this mover's, and higher the more alike they are.
    fn likeness(&self, change: Change) -> f64 {
        let last = self.last().bounds;
        let padded = |rect: Rect| rect.grown(8).area() as f64;
        let ratio = |a: f64, b: f64| a.min(b) / a.max(b);
        let size = padded(change.bounds);
        let alike = ratio(size, padded(last)).max(ratio(size, padded(self.bounds)));
        let is_moving = change.from - self.last().to <= BURST_GAP_MS;
        let side = last.width.max(last.height);
        let jump = side + ((change.to - change.from) * FASTEST_PIXELS_PER_MS) as u32;
        let reach = if is_moving && side <= LONGEST_JUMP { jump.clamp(8, LONGEST_JUMP) } else { 8 };
        let overlaps = self.bounds.intersection(change.bounds).is_some();
        if alike >= 0.25 && (overlaps || last.grown(reach).intersection(change.bounds).is_some()) {
            return alike + f64::from(u8::from(overlaps));
        }
        let is_part = is_moving && self.changes.len() >= 3 && self.bounds.contains(change.bounds);
        if is_part { alike } else { 0.0 }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Movers(pub Vec<Mover>);

impl Movers {
    pub fn of(changes: impl IntoIterator<Item = Change>) -> Self {
        let mut movers = Self::default();
        changes.into_iter().for_each(|change| movers.add(change));
        movers
    }

    pub fn add(&mut self, change: Change) {
        let scored = self.0.iter_mut().map(|mover| (mover.likeness(change), mover));
        match scored.filter(|(score, _)| *score > 0.0).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, mover)) => {
                mover.bounds = mover.bounds.union(change.bounds);
                match mover.changes.last_mut().filter(|last| last.to == change.to) {
                    Some(last) => last.bounds = last.bounds.union(change.bounds),
                    None => mover.changes.push(change),
                }
            }
            None => {
                if self.0.len() == MOST_MOVERS {
                    let oldest_rarest = (0..MOST_MOVERS).min_by_key(|&i| self.0[i].changes.len());
                    self.0.remove(oldest_rarest.unwrap_or(0));
                }
                self.0.push(Mover { changes: vec![change], bounds: change.bounds });
            }
        }
    }

    pub fn forget_before(&mut self, t: f64) {
        self.0.retain_mut(|mover| {
            mover.changes.retain(|change| change.to >= t);
            hull(&mover.changes).inspect(|&bounds| mover.bounds = bounds).is_some()
        });
    }
}

/// Joins the changes that touch and follow closely on each other, such as the frames of a slide,
/// into one change each, with the time of the first.
pub(crate) fn episodes(changes: impl Iterator<Item = Change>) -> Vec<Change> {
    let (mut open, mut closed) = (Vec::<(Change, f64)>::new(), Vec::new());
    for change in changes {
        closed.extend(
            open.extract_if(.., |(_, end)| change.from - *end > BURST_GAP_MS).map(|it| it.0),
        );
        let near = change.bounds.grown(8);
        let touched =
            open.extract_if(.., |(episode, _)| episode.bounds.intersection(near).is_some());
        let joined = touched.fold(change, |joined, (episode, _)| Change {
            bounds: joined.bounds.union(episode.bounds),
            ..if episode.to <= joined.to { episode } else { joined }
        });
        open.push((joined, change.to));
    }
    closed.extend(open.into_iter().map(|(episode, _)| episode));
    closed.sort_by(|a, b| a.to.total_cmp(&b.to));
    closed
}

pub(crate) fn hull<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Option<Rect> {
    changes.into_iter().map(|change| change.bounds).reduce(Rect::union)
}

/// A part of the screen that moves whatever the test does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mask {
    pub bounds: Rect,
    /// The area of one change.
    usual_area: u64,
    is_continuous: bool,
}

impl Mask {
    pub fn new(bounds: Rect, mover: &Mover, is_continuous: bool) -> Self {
        let areas = mover.changes.iter().map(|change| change.bounds.area() as f64);
        Self { bounds, usual_area: median(areas).unwrap_or(0.0) as u64, is_continuous }
    }

    pub fn explains(&self, change: Rect) -> bool {
        let bounds = self.bounds;
        // A clock changes more of its digits at the turn of a minute, and a count grows by one.
        let is_same_line = bounds.height <= TEXT_LINE_HEIGHT
            && change.y.abs_diff(bounds.y) <= 4
            && change.bottom().abs_diff(bounds.bottom()) <= 4
            && change.width <= bounds.height * 8
            && change.intersection(bounds.grown(4)).is_some();
        bounds.grown(4).contains(change) || is_same_line
    }

    /// A few looks do not show all of a video, nor all of the way that something travels.
    pub fn may_explain(&self, change: Rect) -> bool {
        let (bounds, area) = (self.bounds, change.area());
        let is_mostly_within = bounds.intersection(change).map_or(0, Rect::area) * 3 >= area * 2;
        let way = bounds.grown(bounds.width.max(bounds.height).min(LONGEST_JUMP));
        let has_travelled_on = self.usual_area * 3 <= bounds.area()
            && (self.usual_area / 4..=self.usual_area * 2).contains(&area)
            && change.height.abs_diff(bounds.height).min(change.width.abs_diff(bounds.width)) <= 4
            && way.intersection(change).is_some();
        self.explains(change) || (self.is_continuous && (is_mostly_within || has_travelled_on))
    }

    /// Adds a mask to a list, as one with those that it touches.
    pub fn join(mut self, masks: &mut Vec<Mask>) {
        let touches = |a: &Mask, b: &Mask| a.bounds.grown(4).intersection(b.bounds).is_some();
        while let Some(index) = masks.iter().position(|other| touches(&self, other)) {
            let other = masks.remove(index);
            self = Self {
                bounds: self.bounds.union(other.bounds),
                usual_area: self.usual_area.max(other.usual_area),
                is_continuous: self.is_continuous || other.is_continuous,
            };
        }
        masks.push(self);
    }
}

/// Tells a text caret from other thin changes: the edge of something in motion, which follows
/// other changes closely, and the tip of a progress bar, which creeps along.
#[derive(Clone, Debug, Default)]
pub(crate) struct Carets {
    last_thin: Option<Rect>,
    recent: VecDeque<(f64, Rect)>,
}

impl Carets {
    /// Systems blink a caret about every 500 ms, and Windows allows down to 200 ms.
    const FASTEST_BLINK_MS: f64 = 180.0;

    /// Call with every change in turn. `grain` is the width of a compared pixel.
    pub fn is_caret(&mut self, t: f64, change: Rect, grain: u32) -> bool {
        while self.recent.pop_front_if(|(then, _)| t - *then >= Self::FASTEST_BLINK_MS).is_some() {}
        let touches = |other: Rect| other.grown(grain).intersection(change).is_some();
        let is_thin = change.width <= 3.max(grain * 2) && (8..=72).contains(&change.height);
        let is_lone =
            is_thin && !self.recent.iter().any(|&(then, other)| then < t && touches(other));
        let neighbour = self.last_thin.filter(|&last| touches(last));
        if is_thin || neighbour.is_some() {
            self.last_thin = Some(change).filter(|_| is_thin);
        }
        let is_caret = is_lone
            && neighbour.is_none_or(|last| last.x == change.x || last.right() == change.right());
        if !is_caret {
            self.recent.push_back((t, change));
        }
        is_caret
    }
}

/// To within the pixel that rounding adds.
pub(crate) fn is_same_size(a: Rect, b: Rect) -> bool {
    a.width.abs_diff(b.width) <= 1 && a.height.abs_diff(b.height) <= 1
}

/// As a clock, a light or a badge is.
pub(crate) fn is_small(bounds: Rect, screen: Size) -> bool {
    bounds.area() * 200 <= screen.area()
}

/// Whether the boxes together leave no part of `rect` uncovered.
pub(crate) fn is_covered(rect: Rect, boxes: &[Rect]) -> bool {
    let Some((first, rest)) = boxes.split_first() else { return rect.is_empty() };
    let Some(hole) = first.intersection(rect) else { return is_covered(rect, rest) };
    let around = [
        Rect::from_edges(rect.x, rect.y, rect.right(), hole.y),
        Rect::from_edges(rect.x, hole.bottom(), rect.right(), rect.bottom()),
        Rect::from_edges(rect.x, hole.y, hole.x, hole.bottom()),
        Rect::from_edges(hole.right(), hole.y, rect.right(), hole.bottom()),
    ];
    around.into_iter().all(|part| part.is_empty() || is_covered(part, rest))
}
