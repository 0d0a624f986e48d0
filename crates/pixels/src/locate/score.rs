//! OpenCV's `TM_CCOEFF_NORMED` over red, green and blue, from exact integer sums.

use fearless_simd::{dispatch, prelude::*};

use crate::{
    Image,
    geometry::Rect,
    lanes::{self, channel_pairs, load},
};

#[derive(Default)]
struct Sums {
    channels: [u64; 3],
    squares: u64,
    /// With the crop.
    products: u64,
}

/// `count` times the sum of products that would be left with the means taken out.
pub fn centred(count: u64, products: u64, sums_a: &[u64], sums_b: &[u64]) -> f64 {
    let wide = |a: u64, b: u64| i128::from(a) * i128::from(b);
    let of_means: i128 = sums_a.iter().zip(sums_b).map(|(&a, &b)| wide(a, b)).sum();
    (wide(count, products) - of_means) as f64
}

/// Scores one crop at any place.
pub struct Scorer<'a> {
    crop: &'a Image,
    channels: [u64; 3],
    spread: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(crop: &'a Image) -> Self {
        let Sums { channels, squares, .. } = sums(crop, crop, crop.size().bounds());
        Self { crop, channels, spread: centred(crop.size().area(), squares, &channels, &channels) }
    }

    /// Whether the crop has one colour throughout.
    pub fn is_flat(&self) -> bool {
        self.spread == 0.0
    }

    /// As in OpenCV, a flat crop scores 1 everywhere, and any other scores 0 on a flat place.
    pub fn at(&self, screen: &Image, x: u32, y: u32) -> f64 {
        if self.is_flat() {
            return 1.0;
        }
        let size = self.crop.size();
        let Sums { channels, squares, products } =
            sums(screen, self.crop, Rect::new(x, y, size.width, size.height));
        let spread = centred(size.area(), squares, &channels, &channels);
        if spread == 0.0 {
            return 0.0;
        }
        let shared = centred(size.area(), products, &channels, &self.channels);
        (shared / (spread * self.spread).sqrt()).clamp(-1.0, 1.0)
    }
}

fn sums(screen: &Image, crop: &Image, place: Rect) -> Sums {
    dispatch!(lanes::level(), simd => vector_sums(simd, screen, crop, place))
}

#[inline(always)]
fn vector_sums<S: Simd>(simd: S, screen: &Image, crop: &Image, place: Rect) -> Sums {
    let lanes = S::i32s::LEN;
    let first_of_pair: S::i16s = S::i32s::splat(simd, 1).bitcast();
    let second_of_pair: S::i16s = S::i32s::splat(simd, 1 << 16).bitcast();
    let zero = S::i32s::splat(simd, 0);
    // A lane takes at most a quarter of a row's 65,535 pixels, so it fits 32 bits unsigned.
    let mut totals = [S::u64s::splat(simd, 0); 5];
    let mut sums = Sums::default();
    for (y, seen) in screen.rows_in(place).enumerate() {
        let (seen, wanted) = (seen.chunks_exact(lanes), crop.row(y).chunks_exact(lanes));
        for (seen, wanted) in seen.remainder().iter().zip(wanted.remainder()) {
            for channel in 0..3 {
                let value = u64::from(seen[channel]);
                sums.channels[channel] += value;
                sums.squares += value * value;
                sums.products += value * u64::from(wanted[channel]);
            }
        }
        let [mut red, mut green, mut blue, mut squares, mut products] = [zero; 5];
        for (seen, wanted) in seen.zip(wanted) {
            let (red_blue, greens) = channel_pairs::<S>(load(simd, seen) & 0x00ff_ffff);
            let wanted = channel_pairs::<S>(load(simd, wanted));
            red += red_blue.pairwise_dot_product(first_of_pair);
            green += greens.bitcast::<S::i32s>();
            blue += red_blue.pairwise_dot_product(second_of_pair);
            squares +=
                red_blue.pairwise_dot_product(red_blue) + greens.pairwise_dot_product(greens);
            products +=
                red_blue.pairwise_dot_product(wanted.0) + greens.pairwise_dot_product(wanted.1);
        }
        for (total, row) in totals.iter_mut().zip([red, green, blue, squares, products]) {
            let (low, high) = row.bitcast::<S::u32s>().widen();
            *total += low + high;
        }
    }
    let total = |index: usize| totals[index].as_slice().iter().sum::<u64>();
    Sums {
        channels: [0, 1, 2].map(|channel| sums.channels[channel] + total(channel)),
        squares: sums.squares + total(3),
        products: sums.products + total(4),
    }
}
