//! Which cells of a screen have something written or drawn in them.

use crate::{
    geometry::{Rect, Size},
    pixels::{CELL_SIDE, Image, Pixel, are_equal},
};

/// Text and icons have edges at least this sharp.
const CONTRAST: u16 = 24;

#[derive(Debug, Default)]
pub(super) struct Ink {
    screen: Size,
    grid: Size,
    /// A bit for each cell, row by row.
    cells: Vec<u64>,
}

impl Ink {
    pub fn of(image: &Image, screen: Size) -> Self {
        let size = image.size();
        let side = (CELL_SIDE * size.width / screen.width.max(1)).clamp(2, size.width.max(2));
        let grid = Size::new(size.width / side, size.height / side);
        let mut ink = Self { screen, grid, cells: vec![0; grid.area().div_ceil(64) as usize] };
        for y in (1..grid.height * side).step_by(2) {
            let (above, below) = (image.row(y as usize - 1), image.row(y as usize));
            let (above, below) =
                (above.chunks_exact(side as usize), below.chunks_exact(side as usize));
            for (cell, (above, below)) in (y / side * grid.width..).zip(above.zip(below)) {
                if !ink.has(cell) && !are_equal(above, below) && has_corner(above, below) {
                    ink.cells[cell as usize / 64] |= 1 << (cell % 64);
                }
            }
        }
        ink
    }

    fn has(&self, cell: u32) -> bool {
        self.cells[cell as usize / 64] >> (cell % 64) & 1 == 1
    }

    /// Of the cells from one up to another, which is later.
    fn count(&self, from: u32, to: u32) -> u32 {
        let words = &self.cells[from as usize / 64..=(to - 1) as usize / 64];
        let before = words[0] & !(u64::MAX << (from % 64));
        let after = words[words.len() - 1] >> ((to - 1) % 64) >> 1;
        words.iter().map(|word| word.count_ones()).sum::<u32>()
            - before.count_ones()
            - after.count_ones()
    }

    /// The share of the cells in a box that have ink.
    pub fn share(&self, bounds: Rect) -> f64 {
        let cells = bounds.rescaled(self.screen, self.grid).intersection(self.grid.bounds());
        cells.map_or(1.0, |cells| {
            let starts = (cells.y..cells.bottom()).map(|y| y * self.grid.width + cells.x);
            let inked: u32 = starts.map(|start| self.count(start, start + cells.width)).sum();
            f64::from(inked) / cells.area() as f64
        })
    }

    /// The whole screen, if it has no ink at all.
    pub fn blank(&self) -> Option<Rect> {
        let is_blank = !self.cells.is_empty() && self.cells.iter().all(|&bits| bits == 0);
        is_blank.then_some(self.screen.bounds())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
    }
}

/// Ink has corners. Borders and rules, which an empty panel has too, do not.
fn has_corner(above: &[Pixel], below: &[Pixel]) -> bool {
    let rises =
        above.iter().zip(below).map(|(above, below)| i16::from(above[1]) - i16::from(below[1]));
    rises.clone().zip(rises.skip(1)).any(|(left, right)| left.abs_diff(right) >= CONTRAST)
}
