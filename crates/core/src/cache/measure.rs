//! All the pixel work for one pair of screens. No threshold enters here.

use serde::{Deserialize, Serialize};

use super::{
    candidate::{Candidate, is_same_place, rival_peaks},
    risk::Risk,
    risk_finder::{self, RiskFinder},
    scale::{SCALES, scaled},
    smoothing::{INVISIBLE, beyond_smoothing},
};
use crate::{
    geometry::{Rect, Size},
    pixels::{
        self, Comparison, CropTooLarge, DiffError, DiffOptions, HeatMap, Image, ImageError, Match,
        Region, ScoreMap,
    },
};

/// About the space between words, so that a changed line of text is one region.
const REGION_GAP: u32 = 12;
/// More boxes than this would only clutter a screen.
const MOST_REGIONS: usize = 32;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MeasureError {
    #[error(transparent)]
    Screens(#[from] DiffError),
    #[error(transparent)]
    Box(#[from] ImageError),
    #[error(transparent)]
    Crop(#[from] CropTooLarge),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Element {
    /// The crop at its cached place.
    pub at_box: Candidate,
    /// The best place at any scale. Among equal scores, the cached place.
    pub best: Candidate,
    /// The best place at each scale that fits, scale 1 first. After a perfect score, which
    /// nothing can beat, no further scale is tried.
    pub scales: Vec<Candidate>,
    /// Other places that score well at scale 1, best first.
    pub rivals: Vec<Candidate>,
    /// The reasons not to trust a hit at the cached place.
    pub risks_at_box: Vec<Risk>,
    pub risks_at_best: Vec<Risk>,
}

/// Boxes are in pixels of the compared images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Measurement {
    pub size: Size,
    /// The share of pixels that pixelmatch counts, from 0 to 1.
    pub screen_diff: f64,
    /// The largest visible changes, also those too faint for pixelmatch to count.
    pub changed: Vec<Region>,
    /// The reasons not to trust a hit on the screen test alone.
    pub screen_risks: Vec<Risk>,
    pub element: Option<Element>,
}

/// `element` is its box on the cached screen. Without one, only the screens are compared.
pub fn measure(
    cached: &Image,
    current: &Image,
    element: Option<Rect>,
) -> Result<Measurement, MeasureError> {
    let Comparison { counted, raw } =
        pixels::compare(cached, current, &DiffOptions::default(), INVISIBLE)?;
    let visible = beyond_smoothing(&raw, cached, current);
    let measure_at = |rect| {
        let finder =
            RiskFinder { cached, current, changes: &visible, rect, crop: &cached.crop(rect)? };
        measure_element(&finder)
    };
    let element = element.map(measure_at).transpose()?;
    let mut changed = visible.regions(REGION_GAP);
    let screen_risks = Vec::from_iter(risk_finder::of_screen(&changed, MOST_REGIONS));
    changed.truncate(MOST_REGIONS);
    Ok(Measurement {
        size: cached.size(),
        screen_diff: counted.share(),
        changed,
        screen_risks,
        element,
    })
}

/// The score of the cached element, at one scale, all over the current screen.
pub fn heat_map(
    cached: &Image,
    element: Rect,
    scale: f64,
    current: &Image,
    longest_side: u32,
) -> Result<HeatMap, MeasureError> {
    let crop = cached.crop(element)?;
    let crop = scaled(&crop, scale, current.size()).unwrap_or(crop);
    Ok(ScoreMap::new(current, &crop)?.heat_map(longest_side))
}

fn measure_element(finder: &RiskFinder) -> Result<Element, MeasureError> {
    let &RiskFinder { current, rect, crop, .. } = finder;
    let candidate =
        |found: Match, size, scale| Candidate { rect: found.rect(size), scale, score: found.score };
    let score = pixels::score_at(current, crop, rect.x, rect.y).expect("the screens have one size");
    let at_box = Candidate { rect, scale: 1.0, score };

    let map = ScoreMap::new(current, crop)?;
    let mut best = at_box;
    if map.best().score > score {
        best = candidate(map.best(), rect.size(), 1.0);
    }
    let peaks = rival_peaks(&map, crop);
    let mut rivals: Vec<_> = peaks.iter().map(|&peak| candidate(peak, rect.size(), 1.0)).collect();
    rivals.retain(|rival| !is_same_place(rival.rect, best.rect));

    let mut scales = vec![best];
    for &scale in &SCALES[1..] {
        if best.score >= 1.0 {
            break;
        }
        // Shrinking can wipe out a fine pattern, and a flat crop would win with a score of 1.
        if let Some(crop) = scaled(crop, scale, current.size()).filter(|crop| !crop.is_flat()) {
            let found = candidate(pixels::locate(current, &crop)?, crop.size(), scale);
            if found.score > best.score {
                best = found;
            }
            scales.push(found);
        }
    }

    let risks_at_best = finder.risks_at(&best, &peaks);
    let risks_at_box = if best == at_box {
        risks_at_best.clone()
    } else {
        finder.risks_at_box(&at_box, &scales[0], &peaks)
    };
    Ok(Element { at_box, best, scales, rivals, risks_at_box, risks_at_best })
}
