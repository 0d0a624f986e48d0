//! The default resizer of Jimp 0.22, byte for byte.
//!
//! Jimp goes across and then down, and rounds to `f32` after each tap. Vectors estimate each
//! pixel the cheaper way round, and the few that fall too near a tie are redone by Jimp's recipe.

use std::{cmp::Ordering, ops::Range, slice::from_ref};

use fearless_simd::{dispatch, f32x4, prelude::*, u32x4};

use super::{
    image::{Image, ImageError, Pixel},
    lanes::{self, RUN, load, vector_starts},
};
use crate::geometry::Size;

/// A pixel between the two passes.
type Blend = [f32; 4];

/// No opaque pixel has these bits.
const NOT_FLAT: i32 = 0;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Copy,
    Average,
    Interpolate,
}

/// The source pixels that make one target pixel.
struct Taps {
    first: usize,
    weights: Vec<f64>,
}

/// How one direction is resized.
struct Pass {
    method: Method,
    ratio: f64,
    taps: Vec<Taps>,
}

impl Pass {
    /// `stride` is the number of samples from one source pixel to the next. Jimp keeps its
    /// position in samples, so the rounding of its weights depends on it.
    fn new(from: u32, to: u32, stride: u32) -> Self {
        let ratio = f64::from(from) / f64::from(to);
        let (from, to) = (from as usize, to as usize);
        let (method, taps) = match from.cmp(&to) {
            Ordering::Equal => (Method::Copy, (0..to).map(Taps::single).collect()),
            Ordering::Greater => (Method::Average, overlaps(from, to, ratio, stride.into())),
            Ordering::Less => (Method::Interpolate, interpolation(from, to, ratio)),
        };
        Self { method, ratio, taps }
    }

    /// The weights as the estimate uses them.
    fn shares(&self) -> Shares {
        let width = self.taps.iter().map(|taps| taps.weights.len()).fold(1, usize::max);
        let mut weights = vec![0.0; width * self.taps.len()];
        for (taps, shares) in self.taps.iter().zip(weights.chunks_exact_mut(width)) {
            let total: f64 = taps.weights.iter().sum();
            shares.iter_mut().zip(&taps.weights).for_each(|(share, w)| *share = (w / total) as f32);
        }
        Shares { width, weights }
    }

    #[inline]
    fn blend(&self, target: usize, source: impl Fn(usize) -> Blend) -> [f64; 4] {
        let Taps { first, weights } = &self.taps[target];
        let taps = weights.iter().zip(*first..).map(|(&weight, index)| (weight, source(index)));
        if self.method != Method::Average {
            let add = |sum: [f64; 4], (weight, pixel): (f64, Blend)| {
                [0, 1, 2, 3].map(|c| sum[c] + f64::from(pixel[c]) * weight)
            };
            return taps.fold([0.0; 4], add);
        }
        let (mut sum, mut visible) = ([0f32; 4], 0.0);
        for (weight, pixel) in taps.filter(|(_, pixel)| pixel[3] != 0.0) {
            sum = [0, 1, 2, 3].map(|c| (f64::from(sum[c]) + f64::from(pixel[c]) * weight) as f32);
            visible += weight;
        }
        let colour = if visible == 0.0 { 0.0 } else { 1.0 / visible };
        let scales = [colour, colour, colour, 1.0 / self.ratio];
        [0, 1, 2, 3].map(|c| f64::from(sum[c]) * scales[c])
    }
}

impl Taps {
    fn single(first: usize) -> Self {
        Self { first, weights: vec![1.0] }
    }
}

fn overlaps(from: usize, to: usize, ratio: f64, stride: f64) -> Vec<Taps> {
    let (mut index, mut position) = (0, 0.0);
    let next = |_| {
        let mut taps = Taps { first: index, weights: Vec::new() };
        let mut wanted = ratio;
        while wanted > 0.0 && index < from {
            let left = 1.0 + index as f64 * stride - position;
            taps.weights.push(wanted.min(left));
            if wanted < left {
                position += wanted;
                break;
            }
            index += 1;
            position = index as f64 * stride;
            wanted -= left;
        }
        taps
    };
    (0..to).map(next).collect()
}

fn interpolation(from: usize, to: usize, ratio: f64) -> Vec<Taps> {
    let mut taps = Vec::with_capacity(to);
    let mut position = 0.0;
    while position < 1.0 / 3.0 {
        taps.push(Taps::single(0));
        position += ratio;
    }
    position -= 1.0 / 3.0;
    while position < (from - 1) as f64 {
        let fraction = position.fract();
        taps.push(Taps { first: position as usize, weights: vec![1.0 - fraction, fraction] });
        position += ratio;
    }
    taps.resize_with(to, || Taps::single(from - 1));
    taps
}

/// For each target pixel, `width` weights that add up to 1.
struct Shares {
    width: usize,
    weights: Vec<f32>,
}

struct Resizer<'a> {
    source: &'a Image,
    across: Pass,
    down: Pass,
}

impl Resizer<'_> {
    fn exact(&self, x: usize, y: usize) -> Pixel {
        let narrowed = |y: usize| {
            let row = self.source.row(y);
            self.across.blend(x, |x| row[x].map(f32::from)).map(|value| value as f32)
        };
        // With no second pass, Jimp truncates.
        let half = if self.down.method == Method::Copy { 0.0 } else { 0.5 };
        self.down.blend(y, narrowed).map(|value| (value + half) as u8)
    }

    /// Only the target's rows that the source's `changed` rows bear on.
    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, target: &mut [Pixel], changed: &[Range<usize>]) {
        /// Adding this leaves a small number's nearest integer in the low bits.
        const ROUNDER: f32 = 8_388_608.0;

        let (across, down) = (self.across.shares(), self.down.shares());
        // Here and in Jimp, each tap and each scaling can be off by a rounding or two.
        let error = 2.0 * 255.0 * f32::EPSILON * (across.width + down.width + 4) as f32;
        // Jimp leaves the colour of clear pixels out, which moves a colour no further than the
        // alpha falls. So the estimate holds only where the alpha is all but full.
        let colour = if self.down.method == Method::Copy { 0.0 } else { 0.5 - 2.0 * error };
        let allowed = f32x4::from_slice(simd, &[colour, colour, colour, error]);
        let least = f32x4::from_slice(simd, &[0.0, 0.0, 0.0, 254.5]);

        let mut line = vec![[0.0; 4]; self.source.size().width as usize + across.width];
        let mut flat = vec![NOT_FLAT; line.len() / RUN + 1];
        let keeps_flat = self.down.method != Method::Copy && across.width <= RUN;
        let rows = target.chunks_exact_mut(self.across.taps.len());
        for (y, (row, weights)) in rows.zip(down.weights.chunks_exact(down.width)).enumerate() {
            let taps = &self.down.taps[y];
            if !changed
                .iter()
                .any(|it| taps.first < it.end && it.start < taps.first + taps.weights.len())
            {
                continue;
            }
            self.blend_rows(simd, taps.first, &weights[..taps.weights.len()], &mut line, &mut flat);
            let columns = self.across.taps.iter().zip(across.weights.chunks_exact(across.width));
            for (x, (pixel, (taps, weights))) in row.iter_mut().zip(columns).enumerate() {
                let [start, end] =
                    [taps.first, taps.first + weights.len() - 1].map(|x| flat[x / RUN]);
                if start == end && start != NOT_FLAT && keeps_flat {
                    *pixel = start.to_le_bytes();
                    continue;
                }
                let mut value = f32x4::splat(simd, 0.0);
                for (source, &weight) in line[taps.first..][..weights.len()].iter().zip(weights) {
                    value += f32x4::from_slice(simd, source) * weight;
                }
                let rounded = value + ROUNDER;
                let clear_of_ties = (value - (rounded - ROUNDER)).abs().simd_lt(allowed);
                *pixel = if (clear_of_ties & value.simd_ge(least)).all_true() {
                    let low_bytes = u32x4::splat(simd, 0x0c08_0400).to_bytes();
                    rounded.bitcast::<u32x4<S>>().swizzle_dyn_within_blocks(low_bytes)[0]
                        .to_le_bytes()
                } else {
                    self.exact(x, y)
                };
            }
        }
    }

    /// Also notes in `flat` the colour of each run that has one opaque colour in all these rows.
    #[inline(always)]
    fn blend_rows<S: Simd>(
        &self,
        simd: S,
        first: usize,
        weights: &[f32],
        line: &mut [Blend],
        flat: &mut [i32],
    ) {
        let width = self.source.size().width as usize;
        let pixels = &self.source.pixels()[first * width..];
        for (run, blends) in line[..width].as_chunks_mut::<RUN>().0.iter_mut().enumerate() {
            let corner = pixels[run * RUN];
            let word = i32::from_le_bytes(corner);
            let mut changed = S::i32s::splat(simd, 0);
            for row in 0..weights.len() {
                let pixels = &pixels[row * width + run * RUN..][..RUN];
                for start in vector_starts::<S>() {
                    changed |= load(simd, &pixels[start..]) ^ word;
                }
            }
            if corner[3] == 255 && changed.simd_eq(0).all_true() {
                // The line still holds this colour if the rows before had it too.
                if std::mem::replace(&mut flat[run], word) != word {
                    *blends = [corner.map(f32::from); RUN];
                }
                continue;
            }
            flat[run] = NOT_FLAT;
            for start in vector_starts::<S>() {
                let mut sums = [S::f32s::splat(simd, 0.0); 4];
                for (row, &weight) in weights.iter().enumerate() {
                    let bytes: S::u8s =
                        load(simd, &pixels[row * width + run * RUN + start..]).bitcast();
                    let (low, high) = bytes.widen();
                    let ((a, b), (c, d)) = (low.widen(), high.widen());
                    for (sum, samples) in sums.iter_mut().zip([a, b, c, d]) {
                        *sum += S::f32s::float_from(samples.bitcast::<S::i32s>()) * weight;
                    }
                }
                let outputs = blends[start..].as_flattened_mut().chunks_exact_mut(S::f32s::LEN);
                for (sum, output) in sums.iter().zip(outputs) {
                    sum.store_slice(output);
                }
            }
        }
        for x in width / RUN * RUN..width {
            let sample = |row: usize, channel: usize| f32::from(pixels[row * width + x][channel]);
            let blend =
                |c| weights.iter().zip(0..).map(|(weight, row)| weight * sample(row, c)).sum();
            line[x] = [0, 1, 2, 3].map(blend);
        }
    }
}

impl Image {
    /// Resizes as the TestDriver SDK does, to any size. A side of 0 becomes 1.
    pub fn shrink(&self, size: Size) -> Result<Image, ImageError> {
        let size = Size::new(size.width.max(1), size.height.max(1));
        Image::check_size(size)?;
        Ok(self.shrink_over(Image::blank(size), from_ref(&(0..self.size().height as usize))))
    }

    /// The same, given the result for an image of this size that differs only in the `changed` rows.
    pub fn shrink_over(&self, mut earlier: Image, changed: &[Range<usize>]) -> Image {
        let size = earlier.size();
        if size == self.size() {
            return self.clone();
        }
        let resizer = Resizer {
            source: self,
            across: Pass::new(self.size().width, size.width, 4),
            down: Pass::new(self.size().height, size.height, size.width * 4),
        };
        dispatch!(lanes::level(), simd => resizer.fill(simd, earlier.pixels_mut(), changed));
        earlier
    }
}
