//! All the pixel work for one pair of screens. No threshold enters here.

use serde::{Deserialize, Serialize};

use super::{
    risk::{self, Evidence, Risk},
    scale::{SCALES, scaled},
};
use crate::{
    geometry::{Rect, Size},
    pixels::{
        self, Comparison, CropTooLarge, DiffError, DiffOptions, HeatMap, Image, ImageError, Match,
        Region, ScoreMap,
    },
};

/// A change of this many levels in a channel cannot be seen.
const INVISIBLE: u8 = 6;
/// About the space between words, so that a changed line of text is one region.
const REGION_GAP: u32 = 12;
const MOST_REGIONS: usize = 32;
const MOST_RIVALS: usize = 48;
/// A place that scores less is no rival.
const RIVAL_FLOOR: f64 = 0.7;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MeasureError {
    #[error(transparent)]
    Screens(#[from] DiffError),
    #[error(transparent)]
    Box(#[from] ImageError),
    #[error(transparent)]
    Crop(#[from] CropTooLarge),
}

/// A place that the cache could answer with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub rect: Rect,
    pub scale: f64,
    pub score: f64,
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
    let evidence = |rect| {
        let evidence = Evidence { cached, current, changes: &raw, rect, crop: &cached.crop(rect)? };
        measure_element(&evidence)
    };
    let element = element.map(evidence).transpose()?;
    let mut changed = raw.regions(REGION_GAP);
    let screen_risks = Vec::from_iter(risk::of_screen(&changed, MOST_REGIONS));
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

fn measure_element(evidence: &Evidence) -> Result<Element, MeasureError> {
    let &Evidence { current, rect, crop, .. } = evidence;
    let candidate =
        |found: Match, size, scale| Candidate { rect: found.rect(size), scale, score: found.score };
    let score = pixels::score_at(current, crop, rect.x, rect.y).expect("the screens have one size");
    let at_box = Candidate { rect, scale: 1.0, score };

    let map = ScoreMap::new(current, crop)?;
    let mut best = at_box.clone();
    if map.best().score > score {
        best = candidate(map.best(), rect.size(), 1.0);
    }
    let peaks = rival_peaks(&map, crop);
    let mut rivals: Vec<_> = peaks.iter().map(|&peak| candidate(peak, rect.size(), 1.0)).collect();
    rivals.retain(|rival| !risk::is_same_place(rival.rect, best.rect));

    let mut scales = vec![best.clone()];
    for &scale in &SCALES[1..] {
        if best.score >= 1.0 {
            break;
        }
        // Shrinking can wipe out a fine pattern, and a flat crop would win with a score of 1.
        if let Some(crop) = scaled(crop, scale, current.size()).filter(|crop| !crop.is_flat()) {
            let found = candidate(pixels::locate(current, &crop)?, crop.size(), scale);
            if found.score > best.score {
                best = found.clone();
            }
            scales.push(found);
        }
    }

    let risks_at_best = evidence.risks_at(&best, &peaks);
    let risks_at_box = if best == at_box {
        risks_at_best.clone()
    } else {
        evidence.risks_at_box(&at_box, &scales[0], &peaks)
    };
    Ok(Element { at_box, best, scales, rivals, risks_at_box, risks_at_best })
}

/// A flat crop ties everywhere, so it has none worth showing.
pub(super) fn rival_peaks(map: &ScoreMap, crop: &Image) -> Vec<Match> {
    if crop.is_flat() { Vec::new() } else { map.peaks(RIVAL_FLOOR, MOST_RIVALS) }
}
