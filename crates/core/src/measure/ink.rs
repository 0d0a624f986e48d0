//! Which cells of a screen have something written or drawn in them.

use crate::{
    geometry::{Rect, Size},
    pixels::{CELL_SIDE, Image},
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
        let line =
            |y: u32| &image.rgba()[(y * size.width) as usize * 4..][..size.width as usize * 4];
        for y in (1..grid.height * side).step_by(2) {
            let parts = |y| line(y).chunks_exact(side as usize * 4);
            for (column, (above, below)) in (0..).zip(parts(y - 1).zip(parts(y))) {
                let cell = y / side * grid.width + column;
                if !ink.has(cell) && above != below && has_corner(above, below) {
                    ink.cells[cell as usize / 64] |= 1 << (cell % 64);
                }
            }
        }
        ink
    }

    fn has(&self, cell: u32) -> bool {
        self.cells[cell as usize / 64] >> (cell % 64) & 1 == 1
    }

    /// The share of the cells in a box that have ink.
    pub fn share(&self, bounds: Rect) -> f64 {
        let cells = bounds.rescaled(self.screen, self.grid).intersection(self.grid.bounds());
        cells.map_or(1.0, |cells| {
            let row = |y: u32| (cells.x..cells.right()).map(move |x| y * self.grid.width + x);
            let inked = (cells.y..cells.bottom()).flat_map(row).filter(|&cell| self.has(cell));
            inked.count() as f64 / cells.area() as f64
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
fn has_corner(above: &[u8], below: &[u8]) -> bool {
    let greens = above.iter().zip(below).skip(1).step_by(4);
    let rises = greens.map(|(&above, &below)| i16::from(above) - i16::from(below));
    rises.clone().zip(rises.skip(1)).any(|(left, right)| left.abs_diff(right) >= CONTRAST)
}
