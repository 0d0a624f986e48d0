//! Comparing two images, with the counts of pixelmatch 7.1.

use std::{ops::Range, slice::from_ref};

use serde::{Deserialize, Serialize};

use super::{
    changes::{Changes, ChangesBuilder},
    diff_options::{DiffError, DiffOptions},
    image::Image,
    scan::Scanner,
};
use crate::geometry::Rect;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diff {
    pub pixels: u64,
    /// Of all pixels, ignored ones included, from 0 to 1.
    pub share: f64,
    pub bounds: Option<Rect>,
}

impl From<&Changes> for Diff {
    fn from(changes: &Changes) -> Self {
        Self { pixels: changes.pixels(), share: changes.share(), bounds: changes.bounds() }
    }
}

/// Two views of one change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comparison {
    /// The pixels that pixelmatch counts.
    pub counted: Changes,
    /// The pixels in which any channel differs by more than the tolerance.
    pub raw: Changes,
}

pub fn diff(a: &Image, b: &Image, options: &DiffOptions) -> Result<Diff, DiffError> {
    changes(a, b, options).map(|changes| Diff::from(&changes))
}

/// Where the pixels that pixelmatch counts are.
pub fn changes(a: &Image, b: &Image, options: &DiffOptions) -> Result<Changes, DiffError> {
    let mut scanner = Scanner::new(a, b, options, None)?;
    let mut counted = ChangesBuilder::new(a.size());
    while let Some(row) = scanner.next_row() {
        counted.add_row(row.y, &row.counted);
    }
    Ok(counted.finish())
}

/// Finds the counted and the raw changes in one pass. A `tolerance` of 0 finds every change.
pub fn compare(
    a: &Image,
    b: &Image,
    options: &DiffOptions,
    tolerance: u8,
) -> Result<Comparison, DiffError> {
    compare_rows(a, b, options, tolerance, from_ref(&(0..a.size().height as usize)))
}

/// The same, for images that are equal outside these rows, which are in order.
pub fn compare_rows(
    a: &Image,
    b: &Image,
    options: &DiffOptions,
    tolerance: u8,
    rows: &[Range<usize>],
) -> Result<Comparison, DiffError> {
    let mut scanner = Scanner::new(a, b, options, Some(tolerance))?;
    let mut counted = ChangesBuilder::new(a.size());
    let mut raw = ChangesBuilder::new(a.size());
    for rows in rows {
        scanner.rows = rows.clone();
        while let Some(row) = scanner.next_row() {
            counted.add_row(row.y, &row.counted);
            raw.add_row(row.y, &row.raw);
        }
    }
    Ok(Comparison { counted: counted.finish(), raw: raw.finish() })
}
