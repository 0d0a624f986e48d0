//! What a diff is asked to count, and why it may refuse.

use serde::{Deserialize, Serialize};

use crate::geometry::{Rect, Size};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DiffOptions {
    /// The colour distance that a pixel must pass to count, from 0 to 1.
    pub threshold: f64,
    /// Count the pixels that look like anti-aliasing too.
    #[serde(rename = "includeAA")]
    pub include_aa: bool,
    /// Pixels in these boxes never count. A box may reach outside the image.
    pub ignore: Vec<Rect>,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self { threshold: 0.1, include_aa: false, ignore: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum DiffError {
    #[error("the images differ in size, {0} and {1}; compare screens of one resolution")]
    Sizes(Size, Size),
    #[error("the threshold is {0}; give a number from 0 to 1")]
    Threshold(f64),
}
