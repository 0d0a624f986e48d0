//! Which tile is where on a screen.

use std::ops::Range;

use crate::geometry::{Rect, Size};

pub(super) const SIDE: u32 = 32;

/// The tile with this index in a file. Whoever holds a map has numbered the files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tile {
    pub file: u32,
    pub index: u32,
}

/// Where two maps have the same tile, their frames have the same pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileMap {
    pub size: Size,
    /// For each cell of the grid, in reading order.
    pub tiles: Vec<Tile>,
}

pub(super) fn cell_count(size: Size) -> usize {
    (size.width.div_ceil(SIDE) * size.height.div_ceil(SIDE)) as usize
}

/// Those at the right and the bottom may be smaller.
pub(super) fn cell_bounds(size: Size, cell: usize) -> Rect {
    let columns = size.width.div_ceil(SIDE);
    let (x, y) = (cell as u32 % columns * SIDE, cell as u32 / columns * SIDE);
    Rect::new(x, y, SIDE.min(size.width - x), SIDE.min(size.height - y))
}

impl TileMap {
    pub fn blank(size: Size) -> Self {
        Self { size, tiles: vec![Tile::default(); cell_count(size)] }
    }

    /// The cells that differ from another map's, which must be of the same size.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let pairs = self.tiles.iter().zip(&other.tiles).enumerate();
        pairs.filter(|(_, (own, other))| own != other).map(|(cell, _)| cell)
    }

    /// In order, the rows of pixels outside of which the frames are equal. `None` for two sizes.
    pub fn changed_rows(&self, other: &Self) -> Option<Vec<Range<usize>>> {
        (self.size == other.size).then_some(())?;
        let columns = self.size.width.div_ceil(SIDE) as usize;
        let bands = self.tiles.chunks(columns).zip(other.tiles.chunks(columns)).zip(0..);
        let changed = bands.filter(|((own, other), _)| own != other).map(|(_, band)| {
            (band * SIDE) as usize..(band * SIDE + SIDE).min(self.size.height) as usize
        });
        Some(changed.collect())
    }
}
