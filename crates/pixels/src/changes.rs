//! Where two images differ, kept small enough to cache for every pair of frames.

use serde::{Deserialize, Serialize};

use crate::geometry::{Rect, Size};

pub const CELL_SIDE: u32 = 16;

/// A square of the grid that holds at least one changed pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    row: u16,
    column: u16,
    pixels: u16,
    /// The first changed column in the low four bits, and the last in the high four.
    x_span: u8,
    y_span: u8,
}

impl Cell {
    pub fn column(self) -> u32 {
        self.column.into()
    }

    pub fn row(self) -> u32 {
        self.row.into()
    }

    pub fn pixels(self) -> u32 {
        self.pixels.into()
    }

    /// The tight box around its changed pixels, in pixels of the image.
    pub fn bounds(self) -> Rect {
        let (x, y) = (self.column() * CELL_SIDE, self.row() * CELL_SIDE);
        let first = |span: u8| u32::from(span & 15);
        let end = |span: u8| u32::from(span >> 4) + 1;
        Rect::from_edges(
            x + first(self.x_span),
            y + first(self.y_span),
            x + end(self.x_span),
            y + end(self.y_span),
        )
    }
}

/// Changed pixels that lie close together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub bounds: Rect,
    pub pixels: u64,
}

impl Region {
    fn absorb(&mut self, other: Region) {
        self.bounds = self.bounds.union(other.bounds);
        self.pixels += other.pixels;
    }
}

/// The changed cells of an image, in reading order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    size: Size,
    cells: Vec<Cell>,
}

impl Changes {
    /// The size of the images that were compared.
    pub fn size(&self) -> Size {
        self.size
    }

    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn pixels(&self) -> u64 {
        self.cells.iter().map(|cell| u64::from(cell.pixels)).sum()
    }

    /// From 0 to 1.
    pub fn share(&self) -> f64 {
        self.pixels() as f64 / self.size.area().max(1) as f64
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.cells.iter().map(|cell| cell.bounds()).reduce(Rect::union)
    }

    /// Its weight in a cache.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.cells())
    }

    pub fn filtered(&self, mut keep: impl FnMut(Cell) -> bool) -> Self {
        Self { size: self.size, cells: self.cells.iter().copied().filter(|&c| keep(c)).collect() }
    }

    /// Groups the cells whose changes lie within `gap` pixels of each other, most pixels first.
    pub fn regions(&self, gap: u32) -> Vec<Region> {
        let reach = gap / CELL_SIDE + 1;
        let mut parents: Vec<usize> = (0..self.cells.len()).collect();
        for (index, cell) in self.cells.iter().enumerate() {
            let near = cell.bounds().grown(gap.saturating_add(1));
            for row in cell.row().saturating_sub(reach)..=cell.row() {
                let from = (row, cell.column().saturating_sub(reach));
                let start = self.cells[..index].partition_point(|c| (c.row(), c.column()) < from);
                let within = |c: &&Cell| c.row() == row && c.column() <= cell.column() + reach;
                for (other, earlier) in
                    (start..).zip(self.cells[start..index].iter().take_while(within))
                {
                    if near.intersection(earlier.bounds()).is_some() {
                        let (a, b) = (root(&mut parents, other), root(&mut parents, index));
                        parents[a.max(b)] = a.min(b);
                    }
                }
            }
        }

        let mut groups: Vec<Option<Region>> = vec![None; self.cells.len()];
        for (index, cell) in self.cells.iter().enumerate() {
            let region = Region { bounds: cell.bounds(), pixels: cell.pixels.into() };
            match &mut groups[root(&mut parents, index)] {
                Some(group) => group.absorb(region),
                vacant => *vacant = Some(region),
            }
        }
        let mut regions: Vec<Region> = groups.into_iter().flatten().collect();
        regions.sort_by_key(|region| std::cmp::Reverse(region.pixels));
        regions
    }
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

/// One cell of the band of rows being scanned, with a bit for each changed column and row.
#[derive(Clone, Copy, Default)]
struct OpenCell {
    columns: u16,
    rows: u16,
    pixels: u16,
}

/// Collects changed pixels, from the top row down.
pub(super) struct ChangesBuilder {
    changes: Changes,
    band: usize,
    open: Vec<OpenCell>,
}

impl ChangesBuilder {
    pub fn new(size: Size) -> Self {
        let open = vec![OpenCell::default(); size.width.div_ceil(CELL_SIDE) as usize];
        Self { changes: Changes { size, cells: Vec::new() }, band: 0, open }
    }

    /// `row` has a word for each cell, and in it a bit for each pixel.
    pub fn add_row(&mut self, y: usize, row: &[u16]) {
        let (band, line) = (y / CELL_SIDE as usize, y % CELL_SIDE as usize);
        if band != self.band {
            self.close_band();
            self.band = band;
        }
        for (cell, &bits) in self.open.iter_mut().zip(row) {
            cell.columns |= bits;
            cell.rows |= u16::from(bits != 0) << line;
            cell.pixels += bits.count_ones() as u16;
        }
    }

    fn close_band(&mut self) {
        let span = |bits: u16| (bits.trailing_zeros() | bits.ilog2() << 4) as u8;
        for (column, open) in self.open.iter_mut().enumerate().filter(|(_, c)| c.pixels > 0) {
            let OpenCell { columns, rows, pixels } = std::mem::take(open);
            self.changes.cells.push(Cell {
                row: self.band as u16,
                column: column as u16,
                pixels,
                x_span: span(columns),
                y_span: span(rows),
            });
        }
    }

    pub fn finish(mut self) -> Changes {
        self.close_band();
        self.changes.cells.shrink_to_fit();
        self.changes
    }
}
