//! Images, and the kernels that compare, shrink and search them.

mod anti_aliasing;
mod changes;
mod codec;
mod diff;
mod diff_image;
mod image;
mod lanes;
mod locate;
mod metric;
mod resize;
mod scan;
mod screenshot_png;
#[cfg(test)]
mod tests;

pub use self::{
    changes::{CELL_SIDE, Cell, Changes, Region},
    codec::{Format, Header},
    diff::{Comparison, Diff, DiffError, DiffOptions, changes, compare, diff},
    diff_image::{DiffStyle, diff_image},
    image::{Image, ImageError, MAX_PIXELS, MAX_SIDE},
    locate::{CropTooLarge, HeatMap, Match, ScoreMap, locate, score_at},
};
