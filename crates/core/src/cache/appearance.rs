//! Whether two crops of one size show the same thing, as a person would say.
//!
//! The score cannot tell. It ignores brightness and contrast, and a changed label is a small part
//! of a button. Yet text that merely moved by a fraction of a pixel differs in every letter.

use crate::{geometry::Rect, pixels::Image};

type Color = [f32; 3];

/// The change of level, beyond the edges' share, that makes a pixel differ.
const TOLERANCE: f32 = 12.0;
/// Appearance-alikes may sit on the stripes of a table.
const LOOK_ALIKE_TOLERANCE: f32 = 28.0;
/// Redrawing an edge a fraction of a pixel away changes it by up to this share of its height.
const EDGE_SHARE: f32 = 0.3;
/// Browsers place each letter on a quarter of a pixel across, and on a whole pixel down. So the
/// letters of text that moved have each moved by one of two neighbouring quarters.
const SHIFTS: [f32; 9] = [-1.0, -0.75, -0.5, -0.25, 0.0, 0.25, 0.5, 0.75, 1.0];
/// Where more of an element changes than this, its fill did.
const FILL_SHARE: f64 = 0.3;
/// Text drawn at another fraction of a pixel keeps its contrast within this factor.
const SAME_CONTRAST: f32 = 1.15;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    /// The box, within the crop, around shapes that differ.
    pub shapes: Option<Rect>,
    /// The mean colour before and after, where the colours differ.
    pub colors: Option<[[u8; 3]; 2]>,
}

/// A crop, smoothed along its rows so that the placing of text matters less.
#[derive(Clone)]
pub struct Appearance {
    width: usize,
    /// The part that is compared. A box rounded outwards takes in a pixel of its surroundings.
    inner: Rect,
    colors: Vec<Color>,
}

impl Appearance {
    pub fn of(crop: &Image) -> Self {
        let size = crop.size();
        let width = size.width as usize;
        let mut colors = Vec::with_capacity(crop.pixels().len());
        for row in crop.rows_in(size.bounds()) {
            colors.extend((0..width).map(|x| {
                let around =
                    [row[x.saturating_sub(1)], row[x], row[x], row[(x + 1).min(width - 1)]];
                [0, 1, 2].map(|c| around.iter().map(|pixel| f32::from(pixel[c])).sum::<f32>() / 4.0)
            }));
        }
        let (across, down) = (2 * u32::from(size.width >= 12), u32::from(size.height >= 8));
        let inner = Rect::from_edges(across, down, size.width - across, size.height - down);
        Self { width, inner, colors }
    }

    /// The widest range of levels in any channel.
    pub fn contrast(&self) -> f32 {
        (0..3).map(|c| range(self.colors.iter().map(|color| color[c]))).fold(0.0, f32::max)
    }

    pub fn is_like(&self, other: &Appearance) -> bool {
        self.matches(other, LOOK_ALIKE_TOLERANCE)
    }

    pub fn change_to(&self, other: &Appearance) -> Change {
        let (before, after) = (self.tone(), other.tone());
        let colors =
            Some([before.mean, after.mean].map(|mean| mean.map(|level| level.round() as u8)));
        let [was, is] = [&before, &after].map(|tone| tone.deviation.iter().sum::<f32>() + 1.0);
        let kept_contrast = was.max(is) <= was.min(is) * SAME_CONTRAST;
        let unchanged = self.matches(other, TOLERANCE);
        if unchanged && kept_contrast {
            return Change::default();
        }
        if unchanged || self.toned_like(other, &before, &after).matches(other, TOLERANCE) {
            return Change { shapes: None, colors };
        }
        let differing: Vec<_> = self.differences(other, &[], self.tolerance(TOLERANCE)).collect();
        if (differing.len() as f64) < self.inner.area() as f64 * FILL_SHARE {
            return Change { shapes: bounds(differing), colors: None };
        }
        Change { shapes: bounds(self.unshared_edges(other)), colors }
    }

    fn at(&self, x: usize, y: usize) -> Color {
        self.colors[y * self.width + x]
    }

    fn points(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let columns = self.inner.x as usize..self.inner.right() as usize;
        let rows = self.inner.y as usize..self.inner.bottom() as usize;
        rows.flat_map(move |y| columns.clone().map(move |x| (x, y)))
    }

    /// Less for a faint element, all of whose changes are small.
    fn tolerance(&self, usual: f32) -> f32 {
        usual.min(3.0 + self.contrast() * 0.15)
    }

    fn matches(&self, other: &Appearance, tolerance: f32) -> bool {
        let tolerance = self.tolerance(tolerance);
        SHIFTS.windows(2).any(|shifts| self.differences(other, shifts, tolerance).next().is_none())
    }

    /// The level a fraction of a pixel to the right.
    fn between(&self, x: usize, y: usize, channel: usize, shift: f32) -> f32 {
        let beside = if shift < 0.0 { x.saturating_sub(1) } else { (x + 1).min(self.width - 1) };
        let (here, beside) = (self.at(x, y)[channel], self.at(beside, y)[channel]);
        here + (beside - here) * shift.abs()
    }

    /// The pixels that differ both as they are and after each of the `shifts`. Boxes stay on whole
    /// pixels while the text in them moves.
    fn differences(
        &self,
        other: &Appearance,
        shifts: &[f32],
        tolerance: f32,
    ) -> impl Iterator<Item = (usize, usize)> {
        let unequal = self.points().filter(|&(x, y)| self.at(x, y) != other.at(x, y));
        unequal.filter(move |&(x, y)| {
            (0..3).any(|c| {
                let edge = |crop: &Appearance| {
                    range((x.saturating_sub(2)..(x + 3).min(self.width)).map(|x| crop.at(x, y)[c]))
                };
                // Each crop moves half the way, so that both are blurred alike.
                let differs = |&shift: &f32| {
                    let change =
                        self.between(x, y, c, shift / 2.0) - other.between(x, y, c, -shift / 2.0);
                    let excess = change.abs() - tolerance;
                    excess > 0.0 && excess > EDGE_SHARE * edge(self).min(edge(other))
                };
                differs(&0.0) && shifts.iter().all(differs)
            })
        })
    }

    fn mean_of(&self, value: impl Fn(usize, usize) -> f32) -> f32 {
        let sum: f64 = self.points().map(|(x, y)| f64::from(value(x, y))).sum();
        (sum / self.inner.area() as f64) as f32
    }

    fn tone(&self) -> Tone {
        let mean = [0, 1, 2].map(|c| self.mean_of(|x, y| self.at(x, y)[c]));
        let variance = |c: usize| self.mean_of(|x, y| (self.at(x, y)[c] - mean[c]).powi(2));
        Tone { mean, deviation: [0, 1, 2].map(|c| variance(c).sqrt()) }
    }

    /// This crop with each channel's brightness and contrast made those of the other.
    fn toned_like(&self, other: &Appearance, own: &Tone, wanted: &Tone) -> Appearance {
        let gains = [0, 1, 2].map(|c| {
            let together =
                self.mean_of(|x, y| (self.at(x, y)[c] - own.mean[c]) * other.at(x, y)[c]);
            (wanted.deviation[c] / own.deviation[c].max(0.5)).copysign(together)
        });
        let toned =
            |color: &Color| [0, 1, 2].map(|c| (color[c] - own.mean[c]) * gains[c] + wanted.mean[c]);
        Appearance { colors: self.colors.iter().map(toned).collect(), ..*self }
    }

    /// The steepest step from each pixel to the one on its right or the one below.
    fn edges(&self) -> Vec<f32> {
        let step = |a: usize, b: usize| {
            let (a, b) = (self.colors[a], *self.colors.get(b).unwrap_or(&self.colors[a]));
            (0..3).map(|c| (a[c] - b[c]).abs()).fold(0.0, f32::max)
        };
        let right = |index: usize| index + usize::from(index % self.width < self.width - 1);
        (0..self.colors.len()).map(|i| step(i, right(i)).max(step(i, i + self.width))).collect()
    }

    /// Strong edges where the other crop is smooth. No change of colours makes those.
    fn unshared_edges(&self, other: &Appearance) -> Vec<(usize, usize)> {
        let (own, others) = (self.edges(), other.edges());
        let mut unshared = Vec::new();
        for (edges, against) in [(&own, &others), (&others, &own)] {
            let strong = (edges.iter().copied().fold(0.0, f32::max) * 0.3).max(24.0);
            unshared.extend(self.points().filter(|&(x, y)| {
                let index = y * self.width + x;
                let around = [index.wrapping_sub(1), index, index + 1];
                edges[index] >= strong
                    && around.iter().filter_map(|&i| against.get(i)).all(|&edge| edge < 3.0)
            }));
        }
        unshared
    }
}

struct Tone {
    mean: Color,
    deviation: Color,
}

fn range(levels: impl Iterator<Item = f32>) -> f32 {
    let (low, high) =
        levels.fold((f32::MAX, f32::MIN), |(low, high), level| (low.min(level), high.max(level)));
    high - low
}

fn bounds(points: Vec<(usize, usize)>) -> Option<Rect> {
    points.into_iter().map(|(x, y)| Rect::new(x as u32, y as u32, 1, 1)).reduce(Rect::union)
}
