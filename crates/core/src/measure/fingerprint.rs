//! One byte for each cell of a screen: enough to know it again, and too little to see it by.

use crate::{
    geometry::{Rect, Size},
    pixels::Image,
};

/// Cells are a multiple of 8 px, and at least 16, so that a screen has no more than this many.
const MOST_CELLS: u32 = 4200;
/// The brightness that a cell's pixels add up to, with their signs, is counted in this unit.
const UNIT: i32 = 16;
/// Two levels of brightness over a whole cell, or a renderer's rounding.
const TOLERANCE: u8 = 2;

/// A cell's byte is its pixels' brightness, each added or subtracted by a fixed pattern, modulo 256.
/// So faint noise moves it a little, and any real change moves it anywhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Fingerprint {
    pub grid: Grid,
    pub cells: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub image: Size,
    side: u32,
}

pub fn is_alike(a: u8, b: u8) -> bool {
    a.wrapping_sub(b).min(b.wrapping_sub(a)) <= TOLERANCE
}

impl Grid {
    pub fn of(image: Size) -> Self {
        let fits = |side: &u32| {
            u64::from(image.width.div_ceil(*side)) * u64::from(image.height.div_ceil(*side))
                <= MOST_CELLS.into()
        };
        Self { image, side: (16..).step_by(8).find(fits).unwrap_or(16) }
    }

    fn columns(self) -> u32 {
        self.image.width.div_ceil(self.side)
    }

    pub fn count(self) -> usize {
        (self.columns() * self.image.height.div_ceil(self.side)) as usize
    }

    /// The cell and those that touch it.
    pub fn around(self, cell: usize) -> impl Iterator<Item = usize> {
        let columns = self.columns() as usize;
        let near = |at: usize, end: usize| at.saturating_sub(1)..end.min(at + 2);
        let rows = near(cell / columns, self.count() / columns);
        rows.flat_map(move |row| {
            near(cell % columns, columns).map(move |column| row * columns + column)
        })
    }

    /// In pixels of a screen that the image shows.
    pub fn place(self, cell: usize, screen: Size) -> Rect {
        let (column, row) = (cell as u32 % self.columns(), cell as u32 / self.columns());
        Rect::new(column * self.side, row * self.side, self.side, self.side)
            .rescaled(self.image, screen)
    }

    /// Saved memories depend on this pattern. Its signs add up to one unit.
    fn signs(self) -> Vec<i32> {
        let count = (self.side * self.side) as usize;
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&at| {
            let mixed = (at as u32 + 1).wrapping_mul(0x9E37_79B9);
            (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B)
        });
        let mut signs = vec![-1; count];
        order[..(count + UNIT as usize) / 2].iter().for_each(|&at| signs[at] = 1);
        signs
    }
}

impl Fingerprint {
    pub fn of(image: &Image) -> Self {
        let grid = Grid::of(image.size());
        let (side, columns, signs) = (grid.side as usize, grid.columns() as usize, grid.signs());
        let mut sums = vec![0_i32; grid.count()];
        for (y, row) in image.rgba().chunks_exact(grid.image.width as usize * 4).enumerate() {
            let signs = &signs[y % side * side..][..side];
            for (sum, part) in sums[y / side * columns..].iter_mut().zip(row.chunks(side * 4)) {
                let brightness = |&[red, green, blue, _]: &[u8; 4]| {
                    i32::from(red) + 2 * i32::from(green) + i32::from(blue)
                };
                *sum += part
                    .as_chunks()
                    .0
                    .iter()
                    .zip(signs)
                    .map(|(pixel, sign)| brightness(pixel) * sign)
                    .sum::<i32>();
            }
        }
        Self { grid, cells: sums.into_iter().map(|sum| sum.div_euclid(UNIT * 4) as u8).collect() }
    }
}
