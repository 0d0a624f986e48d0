//! What passing runs have shown of one step.

use super::StepName;
use crate::{
    geometry::{Rect, Size},
    measure::fingerprint::{Fingerprint, Grid, is_alike},
};

/// A screen is another one if more than this share of its cells differ: a toast or a changed list
/// is less, and other fonts are more.
const MOST_UNLIKE_SHARE: f64 = 0.08;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cell {
    pub before: u8,
    /// What it showed last before it was ready.
    pub interim: u8,
    pub ready: u8,
    /// It moves by itself, or trails the effect, and so says nothing.
    pub is_loose: bool,
    /// It differs from run to run before the action, and once ready.
    pub varies_before: bool,
    pub varies: bool,
    /// It is part of the last thing to change.
    pub is_last: bool,
}

impl Cell {
    /// Whether the step changes it, if only for a while.
    pub fn is_touched(self) -> bool {
        !self.is_loose && !is_alike(self.interim, self.ready)
    }

    pub fn is_effect(self) -> bool {
        !self.is_loose && !self.varies && !self.varies_before && !is_alike(self.before, self.ready)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    pub(crate) name: StepName,
    pub(crate) grid: Grid,
    pub(crate) cells: Vec<Cell>,
    /// The longest that the step took, rounded up.
    pub(crate) slowest_ms: f64,
    /// The longest that the screen looked ready and then changed again, rounded up.
    pub(crate) lull_ms: f64,
}

impl Lesson {
    pub(super) fn before(&self) -> Fingerprint {
        Fingerprint { grid: self.grid, cells: self.cells.iter().map(|cell| cell.before).collect() }
    }

    /// The step after it starts from nearly the same screen, so the part that this one changes
    /// must be as it was.
    pub(super) fn starts_from(&self, screen: &Fingerprint) -> bool {
        if screen.grid != self.grid {
            return false;
        }
        let cells = || {
            self.cells
                .iter()
                .zip(&screen.cells)
                .filter(|(cell, _)| !cell.is_loose && !cell.varies_before)
        };
        let unlike = cells().filter(|(cell, now)| !is_alike(cell.before, **now)).count();
        let effect = cells().filter(|(cell, _)| cell.is_effect());
        let done_already = effect.clone().filter(|(cell, now)| is_alike(cell.ready, **now)).count();
        unlike as f64 <= self.cells.len() as f64 * MOST_UNLIKE_SHARE
            && done_already * 2 <= effect.count()
    }

    pub(crate) fn leave_out(&mut self, region: Rect, screen: Size) {
        for (at, cell) in self.cells.iter_mut().enumerate() {
            cell.is_loose |= self.grid.place(at, screen).intersection(region).is_some();
        }
    }

    /// With another run of the step. Only what that contradicts is changed.
    pub(super) fn merged(&self, new: &Self) -> Self {
        let merged = |(&old, new): (&Cell, &Cell)| {
            let is_unlike = !old.is_loose && !is_alike(old.ready, new.ready);
            let is_unlike_before = !old.is_loose && !is_alike(old.before, new.before);
            Cell {
                is_loose: old.is_loose || new.is_loose && (is_unlike || is_unlike_before),
                varies_before: old.varies_before || is_unlike_before,
                varies: old.varies || is_unlike,
                ..old
            }
        };
        let mut cells: Vec<_> = self.cells.iter().zip(&new.cells).map(merged).collect();
        // Amid data that differs, a cell that does not is alike by chance.
        let differs = |at: &usize| cells[*at].varies && !self.cells[*at].varies;
        let is_amid = |at: &usize| {
            cells[*at].is_touched() && self.grid.around(*at).filter(differs).count() >= 3
        };
        for at in (0..cells.len()).filter(is_amid).collect::<Vec<_>>() {
            cells[at].varies = true;
        }
        Self {
            name: new.name.clone(),
            grid: self.grid,
            cells,
            slowest_ms: self.slowest_ms.max(new.slowest_ms),
            lull_ms: self.lull_ms.max(new.lull_ms),
        }
    }
}
