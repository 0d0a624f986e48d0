//! Holds a screen against a step's lesson.

use serde::{Deserialize, Serialize};

use super::lesson::{Cell, Lesson};
use crate::{
    geometry::{Rect, Size},
    measure::{
        fingerprint::{Fingerprint, is_alike},
        history::touch,
    },
};

/// Of all cells, this share may be new in a screen that is nearly the ready one: a clock, a name.
const MOST_STRAY_SHARE: f64 = 0.01;
/// More boxes than this are shown as one.
const MOST_BOXES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Likeness {
    Ready,
    /// It is ready as far as can be told, and a little of it is new or differs in every run.
    Nearly,
    /// What the step changes is still as before, or as it was on the way.
    OnTheWay,
    /// Most of the step's change is there. The rest is late, or is other data.
    Partly,
    New,
}

pub(crate) struct Comparison {
    pub likeness: Likeness,
    /// The cells that are not ready.
    unready: Vec<usize>,
}

#[derive(Default)]
struct Tally {
    effects: usize,
    /// Of the cells that are the same in every run: those that show an earlier value, and those
    /// that show a new one, in all and among the last to change.
    behind: usize,
    strays: usize,
    last_strays: usize,
    last_fixed: usize,
    /// Of the cells that the step changes to something else in each run: all, and those unchanged.
    varying: usize,
    varying_behind: usize,
    last_varying: usize,
    last_varying_behind: usize,
}

impl Tally {
    /// Says whether the cell is not ready.
    fn add(&mut self, cell: Cell, before: u8, now: u8) -> bool {
        // What was different before the action, and is none of its business, stays so.
        if !cell.is_touched() && !is_alike(before, cell.before) {
            return false;
        }
        let is_behind = cell.is_touched() && (is_alike(now, cell.interim) || is_alike(now, before));
        // Nor can it be told what the step makes of it, as when a dialog dims a rotating tip.
        let is_other_data =
            !is_behind && !is_alike(before, cell.before) && !is_alike(now, cell.ready);
        let count = |total: &mut usize, holds: bool| *total += usize::from(holds);
        if cell.varies || is_other_data {
            count(&mut self.varying, cell.is_touched());
            count(&mut self.varying_behind, is_behind);
            count(&mut self.last_varying, cell.is_last);
            count(&mut self.last_varying_behind, cell.is_last && is_behind);
            return false;
        }
        let is_unready = !is_alike(now, cell.ready);
        count(&mut self.effects, cell.is_touched());
        count(&mut self.last_fixed, cell.is_last);
        count(&mut self.behind, is_unready && is_behind);
        count(&mut self.strays, is_unready && !is_behind);
        count(&mut self.last_strays, is_unready && cell.is_last);
        is_unready
    }

    fn likeness(&self, cells: usize) -> Likeness {
        let unready = self.behind + self.strays;
        // Data that is shorter than before leaves a few cells blank, so a few prove nothing.
        let lacks_data = self.varying_behind * 4 > self.varying * 3
            || self.last_varying_behind * 4 > self.last_varying * 3;
        let is_behind = self.behind * 2 > self.strays;
        // With most of the last change there, a little that is missing is other data.
        let lacks_last = self.last_strays * 2 >= self.last_fixed;
        // One new value in 25 is like an earlier one by chance.
        let is_some_behind = self.behind * 12 > self.strays;
        if is_behind && lacks_last || is_some_behind && unready * 4 > self.effects {
            Likeness::OnTheWay
        } else if is_behind {
            Likeness::Partly
        } else if lacks_data
            || self.last_strays * 4 > self.last_fixed
            || self.strays as f64 > cells as f64 * MOST_STRAY_SHARE
        {
            Likeness::New
        } else if unready > 0 || self.last_varying > self.last_fixed {
            Likeness::Nearly
        } else {
            Likeness::Ready
        }
    }
}

impl Lesson {
    /// `before` is this run's screen before the action.
    pub(crate) fn compare(&self, before: &Fingerprint, now: &Fingerprint) -> Comparison {
        if now.grid != self.grid {
            return Comparison { likeness: Likeness::New, unready: Vec::new() };
        }
        let mut tally = Tally::default();
        let watched = (0..self.cells.len()).filter(|&at| !self.cells[at].is_loose);
        let unready = watched
            .filter(|&at| tally.add(self.cells[at], before.cells[at], now.cells[at]))
            .collect();
        Comparison { likeness: tally.likeness(self.cells.len()), unready }
    }

    /// Whether its ready screen can be told from the one before the action.
    pub(crate) fn has_effect(&self) -> bool {
        self.cells.iter().any(|cell| cell.is_effect())
    }

    /// Boxes around the cells that are not ready.
    pub(crate) fn boxes(&self, comparison: &Comparison, screen: Size) -> Vec<Rect> {
        let mut boxes: Vec<Rect> = Vec::new();
        for place in comparison.unready.iter().map(|&cell| self.grid.place(cell, screen)) {
            let near = boxes.extract_if(.., |other| touch(*other, place, place.width));
            let joined = near.fold(place, Rect::union);
            boxes.push(joined);
        }
        if boxes.len() > MOST_BOXES {
            Vec::from_iter(boxes.into_iter().reduce(Rect::union))
        } else {
            boxes
        }
    }
}
