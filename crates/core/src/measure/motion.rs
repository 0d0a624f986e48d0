//! Everything that differs between two images, however faintly, in pixels of the screen.

use std::ops::RangeInclusive;

use crate::{
    geometry::{Rect, Size},
    pixels::{CELL_SIDE, Comparison, Region},
};

/// About the space between words, so that a changed line of text is one patch.
const PATCH_GAP: u32 = 12;
/// Bounds the work of following them. Beyond it, patches are joined.
const MOST_PATCHES: usize = 32;
/// This many faint pixels weigh as much as a clear one. A pale table row then outweighs a word,
/// and the last of a fading halo is noise.
const FAINT_PIXELS: u64 = 64;
/// From small print to a heading.
const CARET_HEIGHT: RangeInclusive<u32> = 8..=72;

/// Changed pixels that lie close together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub bounds: Rect,
    pub pixels: u64,
    /// How much there is to see: its clear pixels, and a little for the faint ones.
    pub weight: u64,
    /// It is thin and upright, as a caret is.
    pub is_line: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Motion {
    /// The most pixels first.
    pub patches: Vec<Patch>,
    /// The changed cells of the grid, joined along each row.
    pub strips: Vec<Rect>,
    /// The later image's size, if it is another.
    pub resized: Option<Size>,
}

impl Motion {
    pub(super) fn of(Comparison { counted, raw }: &Comparison, screen: Size) -> Self {
        let mut regions = raw.regions(PATCH_GAP);
        if regions.len() > MOST_PATCHES {
            regions = raw.regions(PATCH_GAP * 4);
        }
        while regions.len() > MOST_PATCHES
            && let Some(smallest) = regions.pop()
        {
            let last = &mut regions[MOST_PATCHES - 1];
            last.bounds = last.bounds.union(smallest.bounds);
            last.pixels += smallest.pixels;
        }
        let mut clear = vec![0; regions.len()];
        for cell in counted.cells() {
            // The smallest first, as one box may lie within another.
            if let Some(index) = regions.iter().rposition(|it| it.bounds.contains(cell.bounds())) {
                clear[index] += u64::from(cell.pixels());
            }
        }
        let size = raw.size();
        let on_screen = |pixels: u64| pixels.saturating_mul(screen.area()).div_ceil(size.area());
        let grain = screen.width.div_ceil(size.width);
        let patch = |(region, clear): (Region, u64)| {
            let (bounds, pixels) = (region.bounds.rescaled(size, screen), on_screen(region.pixels));
            let clear = on_screen(clear).min(pixels);
            let is_line = bounds.width <= 3.max(grain * 2) && CARET_HEIGHT.contains(&bounds.height);
            Patch { bounds, pixels, weight: clear + (pixels - clear) / FAINT_PIXELS, is_line }
        };
        let rows = raw.cells().chunk_by(|a, b| (a.row(), a.column() + 1) == (b.row(), b.column()));
        let strips = rows.map(|cells| {
            let (x, y) = (cells[0].column() * CELL_SIDE, cells[0].row() * CELL_SIDE);
            Rect::new(x, y, cells.len() as u32 * CELL_SIDE, CELL_SIDE).rescaled(size, screen)
        });
        let patches = regions.into_iter().zip(clear).map(patch).collect();
        Self { patches, strips: strips.collect(), resized: None }
    }

    pub(super) fn resized(to: Size, screen: Size) -> Self {
        let (bounds, pixels) = (screen.bounds(), screen.area());
        let patches = vec![Patch { bounds, pixels, weight: pixels, is_line: false }];
        Self { patches, strips: Vec::new(), resized: Some(to) }
    }

    pub fn pixels(&self) -> u64 {
        self.patches.iter().map(|patch| patch.pixels).sum()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.patches[..]) + size_of_val(&self.strips[..])
    }
}

/// As a badge, a label or a tooltip is: up to a hundredth of the screen.
pub(crate) fn is_small(bounds: Rect, screen: Size) -> bool {
    are_small([bounds], screen)
}

/// Many small changes at once, such as the cells of a table, are a large one.
pub(crate) fn are_small(boxes: impl IntoIterator<Item = Rect>, screen: Size) -> bool {
    boxes.into_iter().map(Rect::area).sum::<u64>() * 100 <= screen.area()
}

/// As a page or a main panel is: a quarter of the screen or more.
pub(crate) fn is_stage(bounds: Rect, screen: Size) -> bool {
    bounds.area() * 4 >= screen.area()
}
