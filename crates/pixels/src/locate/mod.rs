//! Finding a crop on a screen, by OpenCV's `TM_CCOEFF_NORMED`.
//!
//! An FFT gives every place a ceiling on its score. Places are then scored exactly, highest
//! ceiling first, until no ceiling reaches the best score. So the answer is the true best.

mod ceilings;
mod colors;
mod copies;
mod correlate;
mod fft;
mod plan;
mod score;

use fearless_simd::{dispatch, f32x8, prelude::*};
use serde::{Deserialize, Serialize};

use self::{
    colors::{Axes, Colors},
    score::Scorer,
};
use super::{image::Image, lanes};
use crate::geometry::{Rect, Size};

/// The most that the colour directions which are not correlated may add to a ceiling.
const COLOR_SLACK: f64 = 0.05;
/// Where places tie by the thousand, scores this close count as equal.
const TIE: f64 = 2e-5;
/// For a crop that all but fills the screen, scoring each place is quicker than an FFT.
const FEW_PLACES: u64 = 64;
/// Exact scoring that reads this many pixels takes about as long as an FFT of a screen.
const RESCORING_BUDGET: u64 = 50_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the crop ({crop}) does not fit on the screen ({screen}); give the screen first, then a part of it"
)]
pub struct CropTooLarge {
    pub crop: Size,
    pub screen: Size,
}

/// The top-left corner of a place, and its score from -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub x: u32,
    pub y: u32,
    pub score: f64,
}

impl Match {
    pub fn rect(self, size: Size) -> Rect {
        Rect::new(self.x, self.y, size.width, size.height)
    }
}

/// The best score in each square of `step` places, good to about 0.05.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeatMap {
    /// Columns and rows.
    pub size: Size,
    pub step: u32,
    /// Where to draw the map on the screen, so that a score lies under the centre of its place.
    pub area: Rect,
    /// Row by row: 0 for a score of 0 or less, 255 for 1.
    pub scores: Vec<u8>,
}

/// The best place for the crop. An unchanged copy wins a tie, and then the first in reading order.
pub fn locate(screen: &Image, crop: &Image) -> Result<Match, CropTooLarge> {
    match copies::first_copy(screen, crop, places(screen, crop)?) {
        Some((x, y)) if !crop.is_flat() => Ok(Match { x, y, score: 1.0 }),
        _ => Ok(ScoreMap::new(screen, crop)?.best()),
    }
}

/// The crop's score with its top-left corner at a place. `None` where it does not fit.
pub fn score_at(screen: &Image, crop: &Image, x: u32, y: u32) -> Option<f64> {
    let fits = places(screen, crop).is_ok_and(|places| x < places.width && y < places.height);
    fits.then(|| Scorer::new(crop).at(screen, x, y))
}

fn places(screen: &Image, crop: &Image) -> Result<Size, CropTooLarge> {
    let (screen, crop) = (screen.size(), crop.size());
    if !screen.bounds().contains(crop.bounds()) {
        return Err(CropTooLarge { crop, screen });
    }
    Ok(Size::new(screen.width - crop.width + 1, screen.height - crop.height + 1))
}

/// One crop against every place on a screen.
pub struct ScoreMap<'a> {
    screen: &'a Image,
    crop: Size,
    scorer: Scorer<'a>,
    places: Size,
    ceilings: Vec<f32>,
    /// How much of each ceiling stands for colour directions that were left out.
    slack: f64,
    best: Match,
}

impl<'a> ScoreMap<'a> {
    pub fn new(screen: &'a Image, crop: &'a Image) -> Result<Self, CropTooLarge> {
        let places = places(screen, crop)?;
        let mut map = Self {
            screen,
            crop: crop.size(),
            scorer: Scorer::new(crop),
            places,
            ceilings: Vec::new(),
            slack: 0.0,
            best: Match { x: 0, y: 0, score: 1.0 },
        };
        if map.scorer.is_flat() {
            map.ceilings = vec![1.0; places.area() as usize];
            return Ok(map);
        }
        if places.area() <= FEW_PLACES {
            let scores = (0..places.area() as usize).map(|index| map.exact(index).score as f32);
            map.ceilings = scores.map(f32::next_up).collect();
            map.find_best();
            return Ok(map);
        }
        let colors = Colors::of(crop);
        for axes in [colors.axes(COLOR_SLACK), Axes::all()] {
            map.ceilings = ceilings::ceilings(screen, crop, &colors, &axes, places);
            map.slack = axes.left_out;
            if map.find_best() {
                break;
            }
        }
        Ok(map)
    }

    /// Among equal scores, the first in reading order.
    pub fn best(&self) -> Match {
        self.best
    }

    /// The peaks that score at least `floor`, best first, none covering half of a better one.
    pub fn peaks(&self, floor: f64, most: usize) -> Vec<Match> {
        let covers = |a: Match, b: Match| {
            let shared = a.rect(self.crop).intersection(b.rect(self.crop));
            shared.is_some_and(|shared| shared.area() * 2 >= self.crop.area())
        };
        let mut peaks = Vec::from_iter(Some(self.best).filter(|best| best.score >= floor));
        let mut attempts = most * 4;
        for index in self.reaching(floor, usize::MAX, |index| self.is_summit(index)) {
            if peaks.len() >= most || attempts == 0 {
                break;
            }
            if !peaks.iter().any(|&peak| covers(peak, self.place(index))) {
                attempts -= 1;
                peaks.extend(Some(self.exact(index)).filter(|found| found.score >= floor));
            }
        }
        peaks.sort_by(|a, b| b.score.total_cmp(&a.score));
        peaks
    }

    /// Neither side of the map is longer than `longest_side`.
    pub fn heat_map(&self, longest_side: u32) -> HeatMap {
        let Size { width, height } = self.places;
        let step = width.max(height).div_ceil(longest_side.max(1));
        let size = Size::new(width.div_ceil(step), height.div_ceil(step));
        let mut scores = vec![0u8; size.area() as usize];
        for (y, row) in self.ceilings.chunks_exact(width as usize).enumerate() {
            let cells = &mut scores[y / step as usize * size.width as usize..];
            for (cell, ceilings) in cells.iter_mut().zip(row.chunks(step as usize)) {
                let score = f64::from(highest(ceilings)) - self.slack;
                *cell = (*cell).max((score * 255.0).round() as u8);
            }
        }
        let Size { width, height } = self.crop;
        let area = Rect::new(width / 2, height / 2, size.width * step, size.height * step);
        HeatMap { size, step, area, scores }
    }

    /// False where the ceilings are too loose to settle it within the budget.
    fn find_best(&mut self) -> bool {
        let top = highest(&self.ceilings);
        self.best =
            self.exact(self.ceilings.iter().position(|&ceiling| ceiling == top).unwrap_or(0));
        // Each score has a fixed cost too, which rules for a small crop.
        let budget = (RESCORING_BUDGET / (self.crop.area() + 500)).max(64) as usize;
        let most = if self.slack > 0.0 { budget } else { budget * 16 };
        let rivals = self.reaching(self.best.score, most + 1, |_| true);
        for (spent, index) in rivals.into_iter().enumerate() {
            let room = f64::from(self.ceilings[index]).min(1.0) - self.best.score;
            if room < 0.0 || (spent > budget / 4 && room < TIE) {
                break;
            }
            // With every direction in, what still competes differs only by the FFT's rounding.
            if spent == most {
                return self.slack == 0.0;
            }
            let (found, best) = (self.exact(index), self.best);
            if (found.score, best.y, best.x) > (best.score, found.y, found.x) {
                self.best = found;
            }
        }
        true
    }

    /// The places whose ceiling is at least `score`: the `most` highest, in order.
    fn reaching(&self, score: f64, most: usize, keep: impl Fn(usize) -> bool) -> Vec<usize> {
        let floor = (score as f32).next_down();
        let mut found = Vec::new();
        for (chunk, ceilings) in self.ceilings.chunks(256).enumerate() {
            if highest(ceilings) >= floor {
                let high = (chunk * 256..).zip(ceilings).filter(|(_, ceiling)| **ceiling >= floor);
                found.extend(high.map(|(index, _)| index).filter(|&index| keep(index)));
            }
        }
        let order =
            |a: &usize, b: &usize| self.ceilings[*b].total_cmp(&self.ceilings[*a]).then(a.cmp(b));
        if found.len() > most {
            found.select_nth_unstable_by(most, order);
            found.truncate(most);
        }
        found.sort_unstable_by(order);
        found
    }

    fn is_summit(&self, index: usize) -> bool {
        let width = self.places.width as usize;
        let around = [index.wrapping_sub(width), index.wrapping_sub(1), index + 1, index + width];
        around
            .iter()
            .filter_map(|&other| self.ceilings.get(other))
            .all(|&c| c <= self.ceilings[index])
    }

    fn place(&self, index: usize) -> Match {
        let (index, width) = (index as u32, self.places.width);
        Match { x: index % width, y: index / width, score: 0.0 }
    }

    fn exact(&self, index: usize) -> Match {
        let place = self.place(index);
        Match { score: self.scorer.at(self.screen, place.x, place.y), ..place }
    }
}

fn highest(values: &[f32]) -> f32 {
    let (eights, rest) = values.as_chunks::<8>();
    let top = dispatch!(lanes::level(), simd => {
        let mut top = f32x8::splat(simd, f32::MIN);
        for eight in eights {
            let eight = f32x8::from_slice(simd, eight);
            top = eight.simd_gt(top).select(eight, top);
        }
        top.to_array()
    });
    top.iter().chain(rest).fold(f32::MIN, |top, &value| if value > top { value } else { top })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Black and white blocks make the FFT round worst, and specks make places nearly flat.
    #[test]
    fn no_score_passes_its_ceiling() {
        let mut random = fastrand::Rng::with_seed(4);
        for round in 0..26 {
            let size = Size::new(random.u32(160..500), random.u32(160..300));
            let block = random.u32(3..190);
            let pixel = |index: u32| {
                let dark =
                    (index % size.width / block + index / size.width / block).is_multiple_of(2);
                let speck = u8::from(random.u32(..4000) == 0);
                if dark { [speck, 0, 9, 255] } else { [255, 255 - speck, 255, 255] }
            };
            let screen =
                Image::from_rgba(size, (0..size.area() as u32).flat_map(pixel).collect()).unwrap();
            // The last ones all but fill the screen, and are taken in pieces.
            let mut side =
                |of| if round < 20 { random.u32(2..150) } else { of - random.u32(9..40) };
            let crop = screen.crop(Rect::new(2, 2, side(size.width), side(size.height))).unwrap();
            let map = ScoreMap::new(&screen, &crop).unwrap();
            for (index, &ceiling) in map.ceilings.iter().enumerate() {
                let exact = map.exact(index);
                assert!(exact.score <= f64::from(ceiling), "{exact:?} passes {ceiling}");
                assert!(
                    round < 20 || f64::from(ceiling) < exact.score + 0.06,
                    "{exact:?} {ceiling}"
                );
            }
        }
    }
}
