//! Walks two images row by row, and marks the pixels that differ.
//!
//! The cheapest test goes first: equal runs, a bound on the colour distance, its estimate, and
//! only then anti-aliasing. A pixel that an estimate cannot decide goes to [`metric`].

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{
    anti_aliasing::AntiAliasing,
    diff_options::{DiffError, DiffOptions},
    image::{Image, Pixel},
    lanes::{
        self, RUN, Run, bits, channel_pairs, load, padded_run, runs_differ, set_bits, vector_starts,
    },
    metric::{self, I_WEIGHTS, Q_WEIGHTS, Y_WEIGHTS, YIQ_SHARES},
};
use crate::geometry::Rect;

/// A word for each run of a row, and in it a bit for each pixel.
pub struct Row {
    pub y: usize,
    /// Past the colour threshold.
    pub distant: Vec<u16>,
    /// Distant, and not anti-aliasing.
    pub counted: Vec<u16>,
    /// Some channel differs by more than the tolerance.
    pub raw: Vec<u16>,
}

/// The columns whose bits are set.
pub fn columns(words: &[u16]) -> impl Iterator<Item = usize> {
    let of_run = |(run, &word)| set_bits(word).map(move |bit| run * RUN + bit);
    words.iter().enumerate().flat_map(of_run)
}

/// The colour threshold, in the forms that the vector tests need.
struct Threshold {
    limit: f64,
    /// A pixel whose channels each change by no more than this one's cannot pass the limit.
    harmless: [u8; 4],
    /// For each of Y, I and Q, the fixed-point weights of red and blue, and of green and alpha.
    weights: [[i32; 2]; 3],
    /// The estimates between these two may lie on either side of the limit.
    doubt: [f32; 2],
}

impl Threshold {
    const ONE: f64 = 32768.0;
    /// Nine weights are each off by at most half a unit, and multiply at most 255. That moves the
    /// root of the distance by at most 0.021.
    const ROOT_ERROR: f64 = 0.025;

    fn new(threshold: f64) -> Self {
        let limit = metric::distance_limit(threshold);
        let weights = [0, 1, 2].map(|axis| {
            let fixed = |weight: f64| (weight * YIQ_SHARES[axis].sqrt() * Self::ONE).round() as i32;
            let [r, g, b] = [Y_WEIGHTS, I_WEIGHTS, Q_WEIGHTS][axis].map(fixed);
            [r & 0xffff | b << 16, g & 0xffff]
        });
        let estimate = |error: f64| ((limit.sqrt() + error).max(0.0) * Self::ONE).powi(2) as f32;
        let step = (threshold * 254.9) as u8;
        let doubt = [estimate(-Self::ROOT_ERROR), estimate(Self::ROOT_ERROR)];
        Self { limit, harmless: [step, step, step, 0], weights, doubt }
    }

    /// `index` is that of the run's first pixel in the image.
    #[inline(always)]
    fn distant<S: Simd>(&self, simd: S, a: &Run, b: &Run, index: usize) -> u16 {
        let mut excess = S::i32s::splat(simd, 0);
        let mut alphas = S::i32s::splat(simd, -1);
        for start in vector_starts::<S>() {
            let (a, b) = (load(simd, &a[start..]), load(simd, &b[start..]));
            excess |= excess_change(simd, a, b, self.harmless);
            alphas &= a & b;
        }
        if excess.simd_eq(0).all_true() {
            return 0;
        }

        let (mut sure, mut possible) = (0, u16::MAX);
        if (alphas >> 24).simd_eq(-1).all_true() {
            possible = 0;
            for start in vector_starts::<S>() {
                let estimate =
                    self.estimate(simd, load(simd, &a[start..]), load(simd, &b[start..]));
                possible |= bits::<S>(estimate.simd_gt(self.doubt[0]), start);
                sure |= bits::<S>(estimate.simd_gt(self.doubt[1]), start);
            }
        }
        for bit in set_bits(possible & !sure) {
            sure |= u16::from(metric::distance(a[bit], b[bit], index + bit) > self.limit) << bit;
        }
        sure
    }

    #[inline(always)]
    fn estimate<S: Simd>(&self, simd: S, a: S::i32s, b: S::i32s) -> S::f32s {
        let (a, b) = (channel_pairs::<S>(a), channel_pairs::<S>(b));
        let (red_blue, green) = (a.0 - b.0, a.1 - b.1);
        let mut sum = S::f32s::splat(simd, 0.0);
        for [of_red_blue, of_green] in self.weights {
            let of_red_blue: S::i16s = S::i32s::splat(simd, of_red_blue).bitcast();
            let of_green: S::i16s = S::i32s::splat(simd, of_green).bitcast();
            let along = S::f32s::float_from(
                red_blue.pairwise_dot_product(of_red_blue) + green.pairwise_dot_product(of_green),
            );
            sum += along * along;
        }
        sum
    }
}

/// Zero for a pixel whose channels each change by no more than `allowed`.
#[inline(always)]
fn excess_change<S: Simd>(simd: S, a: S::i32s, b: S::i32s, allowed: [u8; 4]) -> S::i32s {
    let (a, b): (S::u8s, S::u8s) = (a.bitcast(), b.bitcast());
    let allowed: S::u8s = S::i32s::splat(simd, i32::from_le_bytes(allowed)).bitcast();
    (a.saturating_sub(b) | b.saturating_sub(a)).saturating_sub(allowed).bitcast()
}

/// How many pixels at the start are surely equal. Most rows are equal throughout, so this loop is
/// most of a small diff, and is kept apart to have the registers to itself.
#[inline(never)]
fn equal_start(level: Level, a: &[Pixel], b: &[Pixel]) -> usize {
    dispatch!(level, simd => {
        let mut equal = 0;
        for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
            if runs_differ(simd, a, b) {
                break;
            }
            equal += RUN;
        }
        equal
    })
}

pub struct Scanner<'a> {
    level: Level,
    a: &'a Image,
    b: &'a Image,
    options: &'a DiffOptions,
    threshold: Threshold,
    tolerance: Option<u8>,
    anti_aliasing: AntiAliasing<'a>,
    /// Those that are still to be walked.
    pub rows: Range<usize>,
    row: Row,
}

impl<'a> Scanner<'a> {
    /// [`Row::raw`] is filled only where there is a `tolerance`.
    pub fn new(
        a: &'a Image,
        b: &'a Image,
        options: &'a DiffOptions,
        tolerance: Option<u8>,
    ) -> Result<Self, DiffError> {
        if a.size() != b.size() {
            return Err(DiffError::Sizes(a.size(), b.size()));
        }
        if !(0.0..=1.0).contains(&options.threshold) {
            return Err(DiffError::Threshold(options.threshold));
        }
        let blank = || vec![0; (a.size().width as usize).div_ceil(RUN)];
        Ok(Self {
            level: lanes::level(),
            a,
            b,
            options,
            threshold: Threshold::new(options.threshold),
            tolerance,
            anti_aliasing: AntiAliasing::new(a, b),
            rows: 0..a.size().height as usize,
            row: Row { y: 0, distant: blank(), counted: blank(), raw: blank() },
        })
    }

    /// The next row that has a bit set.
    pub fn next_row(&mut self) -> Option<&Row> {
        dispatch!(self.level, simd => self.advance(simd)).then_some(&self.row)
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S) -> bool {
        self.row.distant.fill(0);
        self.row.raw.fill(0);
        while !self.rows.is_empty() {
            let width = self.a.size().width as usize;
            let [a, b] = [self.a, self.b]
                .map(|it| &it.pixels()[self.rows.start * width..self.rows.end * width]);
            self.row.y =
                (self.rows.start + equal_start(self.level, a, b) / width).min(self.rows.end - 1);
            self.rows.start = self.row.y + 1;
            if self.mark_changes(simd) {
                self.clear_ignored();
                self.row.counted.copy_from_slice(&self.row.distant);
                if !self.options.include_aa {
                    self.anti_aliasing.clear(simd, self.row.y, &mut self.row.counted);
                }
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn mark_changes<S: Simd>(&mut self, simd: S) -> bool {
        let (row_a, row_b) = (self.a.row(self.row.y), self.b.row(self.row.y));
        let (runs_a, rest_a) = row_a.as_chunks::<RUN>();
        let (runs_b, rest_b) = row_b.as_chunks::<RUN>();
        let mut marked = 0;
        for (run, (a, b)) in runs_a.iter().zip(runs_b).enumerate() {
            if runs_differ(simd, a, b) {
                marked |= self.mark_run(simd, run, a, b);
            }
        }
        let ends_differ = match (row_a.last_chunk(), row_b.last_chunk()) {
            (Some(a), Some(b)) => runs_differ(simd, a, b),
            _ => true,
        };
        if ends_differ && !rest_a.is_empty() {
            marked |= self.mark_run(simd, runs_a.len(), &padded_run(rest_a), &padded_run(rest_b));
        }
        marked != 0
    }

    #[inline(always)]
    fn mark_run<S: Simd>(&mut self, simd: S, run: usize, a: &Run, b: &Run) -> u16 {
        let index = self.row.y * self.a.size().width as usize + run * RUN;
        let distant = self.threshold.distant(simd, a, b, index);
        self.row.distant[run] = distant;
        let Some(tolerance) = self.tolerance else { return distant };
        let mut within = 0;
        for start in vector_starts::<S>() {
            let (a, b) = (load(simd, &a[start..]), load(simd, &b[start..]));
            within |= bits::<S>(excess_change(simd, a, b, [tolerance; 4]).simd_eq(0), start);
        }
        self.row.raw[run] = !within;
        distant | !within
    }

    fn clear_ignored(&mut self) {
        let line = Rect::new(0, self.row.y as u32, self.a.size().width, 1);
        for span in self.options.ignore.iter().filter_map(|rect| rect.intersection(line)) {
            let (left, right) = (span.x as usize, span.right() as usize);
            for run in left / RUN..right.div_ceil(RUN) {
                let before = |x: usize| ((1u32 << x.saturating_sub(run * RUN).min(RUN)) - 1) as u16;
                let kept = before(left) | !before(right);
                self.row.distant[run] &= kept;
                self.row.raw[run] &= kept;
            }
        }
    }
}
