//! For every place on a screen, a number that the crop's score there does not pass.

use fearless_simd::{dispatch, f32x4, f64x4, prelude::*};

use super::{
    colors::{Axes, Colors},
    correlate::{Centred, correlate},
};
use crate::{Image, geometry::Size, image::Pixel, lanes};

/// The rounding of the FFT in `f32`, as levels of noise on each pixel of the screen. It is several
/// times what the tests see. The noise matters only at places that are nearly flat.
const NOISE: f32 = 4e-4;

/// Row by row.
pub fn ceilings(
    screen: &Image,
    crop: &Image,
    colors: &Colors,
    axes: &Axes,
    places: Size,
) -> Vec<f32> {
    let mut values = correlate(
        Centred { image: screen, centre: typical_color(screen) },
        Centred { image: crop, centre: colors.mean.map(|mean| mean as f32) },
        &axes.axes,
        places,
    );
    let scale = (1.0 / colors.energy().sqrt()) as f32;
    let noise = NOISE * (crop.size().area() as f32).sqrt();
    let terms = Terms { scale, noise, left_out: axes.left_out as f32 };
    dispatch!(lanes::level(), simd => normalise(simd, screen, crop.size(), terms, &mut values));
    values
}

/// Any colour gives the same sums, as the crop's mean is taken out. A typical one rounds least.
fn typical_color(screen: &Image) -> [f32; 3] {
    let samples = screen.pixels().iter().step_by(screen.pixels().len() / 997 + 1);
    let mean = |c: usize| {
        samples.clone().map(|pixel| usize::from(pixel[c])).sum::<usize>() / samples.len()
    };
    [0, 1, 2].map(|channel| mean(channel) as f32)
}

#[derive(Clone, Copy)]
struct Terms {
    scale: f32,
    noise: f32,
    left_out: f32,
}

impl Terms {
    #[inline(always)]
    fn ceilings<S: Simd>(self, simd: S, sums: [f32; 4], energies: [f32; 4]) -> [f32; 4] {
        let (sums, energies) = (f32x4::load_array(simd, sums), f32x4::load_array(simd, energies));
        let ceilings = (sums * self.scale + self.noise) / energies.sqrt() + self.left_out;
        // A place that is not flat has an energy of at least a half.
        energies.simd_gt(0.25).select(ceilings, f32x4::splat(simd, 0.0)).to_array()
    }
}

/// Red, green, blue and the sum of their squares. Their totals are integers that `f64` holds.
#[inline(always)]
fn moments<S: Simd>(simd: S, [r, g, b, _]: Pixel) -> f64x4<S> {
    let [r, g, b] = [r, g, b].map(i32::from);
    f64x4::from_slice(simd, &[r, g, b, r * r + g * g + b * b].map(f64::from))
}

/// Divides each correlation by the spread of the screen under it, from sliding sums.
#[inline(always)]
fn normalise<S: Simd>(simd: S, screen: &Image, crop: Size, terms: Terms, values: &mut [f32]) {
    let (width, height) = (crop.width as usize, crop.height as usize);
    let zero = f64x4::splat(simd, 0.0);
    let mut columns = vec![zero; screen.size().width as usize];
    for y in 0..height {
        for (column, &pixel) in columns.iter_mut().zip(screen.row(y)) {
            *column += moments(simd, pixel);
        }
    }

    let per_pixel = -1.0 / crop.area() as f64;
    let of_sums = f64x4::from_slice(simd, &[per_pixel, per_pixel, per_pixel, 0.0]);
    let of_squares = f64x4::from_slice(simd, &[0.0, 0.0, 0.0, 1.0]);
    let mut energies = vec![0f32; columns.len() - width + 1];
    for (y, row) in values.chunks_exact_mut(energies.len()).enumerate() {
        let mut changed = y == 0;
        if y > 0 {
            let swaps = screen.row(y - 1).iter().zip(screen.row(y - 1 + height));
            for (column, (&leaving, &entering)) in columns.iter_mut().zip(swaps) {
                if u32::from_ne_bytes(leaving) != u32::from_ne_bytes(entering) {
                    *column += moments(simd, entering) - moments(simd, leaving);
                    changed = true;
                }
            }
        }
        if changed {
            let mut window = zero;
            for &column in &columns[..width - 1] {
                window += column;
            }
            let edges = columns.iter().zip(&columns[width - 1..]);
            for (energy, (&first, &last)) in energies.iter_mut().zip(edges) {
                let sums = window + last;
                *energy = (sums * (sums * of_sums + of_squares)).reduce_sum() as f32;
                window += last - first;
            }
        }
        let (fours, rest) = row.as_chunks_mut::<4>();
        for (four, energies) in fours.iter_mut().zip(energies.as_chunks().0) {
            *four = terms.ceilings(simd, *four, *energies);
        }
        for (value, &energy) in rest.iter_mut().zip(energies.as_chunks::<4>().1) {
            *value = terms.ceilings(simd, [*value; 4], [energy; 4])[0];
        }
    }
}
