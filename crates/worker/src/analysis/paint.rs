//! Colours for the heat maps.

use stillframe_core::{
    geometry::{Rect, Size},
    measure,
    pixels::{self, Image},
};

/// From cold to hot, rising in brightness. The stage's legend has the same stops.
const STOPS: [[f64; 3]; 4] =
    [[70.0, 104.0, 240.0], [180.0, 60.0, 190.0], [245.0, 70.0, 60.0], [255.0, 200.0, 40.0]];

/// `heat` and `opacity` are from 0 to 1.
fn colour(heat: f64, opacity: f64) -> [u8; 4] {
    let place = heat.clamp(0.0, 1.0) * 3.0;
    let stop = (place as usize).min(2);
    let mix = |channel: usize| {
        let (low, high) = (STOPS[stop][channel], STOPS[stop + 1][channel]);
        (low + (high - low) * (place - stop as f64)) as u8
    };
    [mix(0), mix(1), mix(2), (opacity * 255.0) as u8]
}

/// With the part of the screen that it covers.
pub fn motion(map: &measure::HeatMap) -> Option<(Image, Rect)> {
    let cell = |&count: &u32| match count {
        0 => [0; 4],
        _ => colour(f64::from(count).ln() / f64::from(map.peak.max(2)).ln(), 0.62),
    };
    let rgba = map.counts.iter().flat_map(cell).collect();
    let area = Rect::new(0, 0, map.columns * map.cell, map.rows * map.cell);
    Some((Image::from_rgba(Size::new(map.columns, map.rows), rgba).ok()?, area))
}

pub fn scores(map: &pixels::HeatMap) -> Option<Image> {
    let cell = |&score: &u8| {
        let score = f64::from(score) / 255.0;
        colour(score, (score * 1.6).min(0.85))
    };
    Image::from_rgba(map.size, map.scores.iter().flat_map(cell).collect()).ok()
}
