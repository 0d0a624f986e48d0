//! Images, and the kernels that compare, shrink and search them.
//!
//! This is part of the core, which exports it. It is a crate so that it alone can be built for speed
//! where the rest is built for size.

mod anti_aliasing;
mod changes;
mod codec;
mod diff;
mod diff_image;
mod diff_options;
pub mod geometry;
mod image;
mod lanes;
mod locate;
mod metric;
mod resize;
mod scan;
mod screenshot_png;
#[cfg(test)]
mod tests;
pub mod tiles;

pub use self::{
    changes::{CELL_SIDE, Cell, Changes, Region},
    codec::{Format, Header, is_lfs_pointer},
    diff::{Comparison, Diff, changes, compare, compare_rows, diff},
    diff_image::{DiffStyle, diff_image},
    diff_options::{DiffError, DiffOptions},
    image::{Image, ImageError, MAX_PIXELS, MAX_SIDE, Pixel, are_equal},
    locate::{CropTooLarge, HeatMap, Match, ScoreMap, locate, score_at},
};
