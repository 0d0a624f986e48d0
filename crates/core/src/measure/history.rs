//! What changed where and when: the evidence that hindsight and `steady` both reason from.

use super::motion::Patch;
use crate::{geometry::Rect, pixels::CELL_SIDE};

/// How long before an action motion counts as its background. A clock ticks three times in it.
pub(crate) const BACKGROUND_MS: f64 = 3000.0;
/// Changes no further apart than this are one piece of motion. The recorders look every 200 ms.
pub(crate) const BURST_GAP_MS: f64 = 250.0;
/// A lighter change is rendering noise. One digit of small print weighs about twice as much.
pub(crate) const LIGHTEST_CHANGE: u64 = 12;
/// Two boxes are of a size if neither has more than this many times the other's area.
const SIZE_RATIO: u64 = 4;
/// How far something may travel between two screenshots, in pixels.
const LONGEST_JUMP: u32 = 160;
/// A box is judged by at most this many cells each way.
const SAMPLED_CELLS: u32 = 6;
/// A clock changes more digits at the turn of a minute, and they fit in this many cells.
const SPARE_CELLS: usize = 4;

/// A change that happened after `from`, and was on the screen at `to`. The two are equal where
/// every repaint was captured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Change {
    pub from: f64,
    pub to: f64,
    pub bounds: Rect,
    pub weight: u64,
    /// Its index in [`History::trails`].
    pub trail: usize,
}

/// One thing in motion: changes of a size that touch, and follow closely on each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Trail {
    pub first: Change,
    pub last: Change,
    pub bounds: Rect,
    pub frames: u32,
    /// When it last changed by more than noise.
    seen_at: f64,
    /// It is a thin upright line that changed alone.
    pub is_caret: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// In the order that they began.
    pub trails: Vec<Trail>,
    /// Those that may yet go on.
    open: Vec<usize>,
}

impl History {
    /// Call with every patch in turn. One that is lighter than `lightest` can only go on with a
    /// trail, as the end of an easing does.
    pub fn add(&mut self, from: f64, to: f64, patch: Patch, lightest: u64) -> Option<Change> {
        let trails = &mut self.trails;
        self.open.retain(|&index| from - trails[index].seen_at <= BURST_GAP_MS);
        let Patch { bounds, weight, .. } = patch;
        let mut change = Change { from, to, bounds, weight, trail: trails.len() };
        let goes_on = |&&index: &&usize| trails[index].goes_on_with(change, patch.is_line);
        if let Some(&index) = self.open.iter().find(goes_on) {
            change.trail = index;
            let trail = &mut trails[index];
            if weight >= lightest {
                trail.seen_at = to;
            }
            trail.frames += u32::from(trail.last.to < to);
            (trail.last, trail.bounds, trail.is_caret) =
                (change, trail.bounds.union(bounds), false);
            return Some(change);
        }
        if weight < lightest {
            return None;
        }
        // The tip of a progress bar is such a line too, but it creeps along.
        let beside = || trails.iter().rfind(|it| touch(it.last.bounds, bounds, 1));
        let is_caret = patch.is_line
            && beside().map(|it| it.last.bounds).is_none_or(|last| {
                last.x == bounds.x
                    || last.right() == bounds.right()
                    || last.width > bounds.width * 3
            });
        self.open.push(change.trail);
        trails.push(Trail {
            first: change,
            last: change,
            bounds,
            frames: 1,
            seen_at: to,
            is_caret,
        });
        Some(change)
    }

    pub fn retain(&mut self, keep: impl FnMut(&Trail) -> bool) {
        self.trails.retain(keep);
        for (index, trail) in self.trails.iter_mut().enumerate() {
            (trail.first.trail, trail.last.trail) = (index, index);
        }
        self.open = (0..self.trails.len()).collect();
    }

    /// The trails that touch a box, without carets and what is much larger.
    pub fn near(&self, bounds: Rect) -> impl DoubleEndedIterator<Item = &Trail> {
        self.touching(bounds).filter(move |trail| !trail.dwarfs(bounds))
    }

    fn touching(&self, bounds: Rect) -> impl DoubleEndedIterator<Item = &Trail> {
        self.trails.iter().filter(move |it| !it.is_caret && touch(it.bounds, bounds, CELL_SIDE))
    }

    /// What `judge` makes of the history of a box's cells, if it makes something of most of them.
    pub fn judge_cells<T>(&self, bounds: Rect, judge: impl Fn(&Place) -> Option<T>) -> Option<T> {
        let near: Vec<&Trail> = self.touching(bounds).collect();
        let sampled = |from: u32, to: u32| {
            let cells = from / CELL_SIDE..to.div_ceil(CELL_SIDE);
            let count = (cells.len() as u32).min(SAMPLED_CELLS);
            (0..count).map(move |n| cells.start + (n * 2 + 1) * cells.len() as u32 / (count * 2))
        };
        let (mut cells, mut found) = (0, Vec::new());
        for row in sampled(bounds.y, bounds.bottom()) {
            for column in sampled(bounds.x, bounds.right()) {
                let cell = Rect::new(column * CELL_SIDE, row * CELL_SIDE, CELL_SIDE, CELL_SIDE);
                cells += 1;
                found.extend(Place::of(cell, &near, bounds).as_ref().and_then(&judge));
            }
        }
        let is_few_cells = bounds.area() <= u64::from(CELL_SIDE * CELL_SIDE) * SPARE_CELLS as u64;
        let is_most = found.len() * 3 >= cells * 2 || is_few_cells;
        found.into_iter().next().filter(|_| is_most)
    }
}

impl Trail {
    /// Whether most of a box lies where it has been.
    pub fn covers(&self, bounds: Rect) -> bool {
        self.bounds.intersection(bounds).map_or(0, Rect::area) * 3 >= bounds.area() * 2
    }

    fn dwarfs(&self, bounds: Rect) -> bool {
        padded_area(self.last.bounds) > padded_area(bounds) * SIZE_RATIO * 2
    }

    fn goes_on_with(&self, change: Change, is_line: bool) -> bool {
        let (last, next) = (self.last.bounds, change.bounds);
        let is_of_a_size = |other: Rect| {
            let (a, b) = (padded_area(other), padded_area(next));
            a.max(b) <= a.min(b) * SIZE_RATIO
        };
        let is_same_size =
            last.width.abs_diff(next.width).max(last.height.abs_diff(next.height)) <= 2;
        if self.is_caret && (last == next || !is_line) || is_line && last.width > next.width * 3 {
            return false;
        }
        // A large thing that has moved for a while stays in its place, or a video would take in
        // the whole page.
        let is_new = change.to - self.first.to <= 2.0 * BURST_GAP_MS;
        let is_near = match is_new || next.width.max(next.height) <= LONGEST_JUMP {
            true => touch(self.bounds, next, CELL_SIDE / 2),
            false => self.covers(next),
        };
        is_near && (is_of_a_size(last) || is_of_a_size(self.bounds))
            || is_same_size
                && !is_line
                && next.width <= LONGEST_JUMP
                && touch(last, next, LONGEST_JUMP)
    }
}

/// An unbroken time in which a cell kept changing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Visit {
    pub start: f64,
    pub end: f64,
    /// How much earlier than `start` it may have begun.
    pub blur: f64,
    /// That of its first change. One that undoes another weighs the same.
    pub weight: u64,
    pub frames: u32,
}

/// The history of one cell.
pub(crate) struct Place {
    /// Never empty.
    pub visits: Vec<Visit>,
}

impl Place {
    /// What dwarfs the box being judged is no visit: a page load says nothing about the clock that
    /// it paints over. But it hides what goes on under it.
    fn of(cell: Rect, trails: &[&Trail], judged: Rect) -> Option<Self> {
        let mut visits: Vec<Visit> = Vec::new();
        for trail in trails.iter().filter(|it| touch(it.bounds, cell, 0)) {
            let Trail { first, last, frames, .. } = trail;
            match visits.last_mut().filter(|visit| first.from - visit.end <= BURST_GAP_MS) {
                Some(visit) if last.to <= visit.end => {}
                Some(visit) => (visit.end, visit.frames) = (last.to, visit.frames + frames),
                None if trail.dwarfs(judged) => {}
                None => {
                    let blur = first.to - first.from;
                    visits.push(Visit {
                        start: first.to,
                        end: last.to,
                        blur,
                        weight: first.weight,
                        frames: *frames,
                    });
                }
            }
        }
        (!visits.is_empty()).then_some(Self { visits })
    }

    pub fn first(&self) -> Visit {
        self.visits[0]
    }

    pub fn last(&self) -> Visit {
        self.visits[self.visits.len() - 1]
    }

    pub fn longest_pause(&self) -> f64 {
        self.visits.windows(2).map(|pair| pair[1].start - pair[0].end).fold(0.0, f64::max)
    }

    /// Whether nothing shows that it had stopped by `t`: it has rested not much longer than before.
    pub fn goes_on_at(&self, t: f64) -> bool {
        t - self.last().end <= self.longest_pause() * 1.25 + BURST_GAP_MS + self.last().blur
    }
}

/// Padding keeps a thin box from being many times smaller than one that is a little thicker.
fn padded_area(bounds: Rect) -> u64 {
    u64::from(bounds.width + CELL_SIDE) * u64::from(bounds.height + CELL_SIDE)
}

pub(crate) fn touch(a: Rect, b: Rect, within: u32) -> bool {
    a.grown(within).intersection(b).is_some()
}

pub(crate) fn hull<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Option<Rect> {
    changes.into_iter().map(|change| change.bounds).reduce(Rect::union)
}
