//! The places on a screen that could pass for a cached element.

use serde::{Deserialize, Serialize};

use crate::{
    geometry::Rect,
    pixels::{Image, Match, ScoreMap},
};

/// More than the rows of a table that fit on a screen.
const MOST_RIVALS: usize = 48;
/// A place that scores less is no rival. It is a tenth under TestDriver's threshold.
const RIVAL_FLOOR: f64 = 0.7;

/// A place that the cache could answer with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub rect: Rect,
    pub scale: f64,
    pub score: f64,
}

/// A flat crop ties everywhere, so it has none worth showing.
pub(super) fn rival_peaks(map: &ScoreMap, crop: &Image) -> Vec<Match> {
    if crop.is_flat() { Vec::new() } else { map.peaks(RIVAL_FLOOR, MOST_RIVALS) }
}

pub(super) fn is_same_place(a: Rect, b: Rect) -> bool {
    a.intersection(b).is_some_and(|shared| shared.area() * 2 > a.area())
}
