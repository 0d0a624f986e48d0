//! Correlates a crop with every place on a screen, by overlapping tiles and the FFT.

use fearless_simd::{dispatch, prelude::*};

use super::{
    colors::Axis,
    fft::{Complex, Fft, transpose},
    plan::{BATCH, Plan},
};
use crate::{
    Image,
    geometry::{Rect, Size},
    lanes::{self, RUN, channels, load, padded_run},
};

/// An image, seen as its distance from one colour.
#[derive(Clone, Copy)]
pub struct Centred<'a> {
    pub image: &'a Image,
    pub centre: [f32; 3],
}

/// For each of the `places`, row by row, the sum over `axes` of crop times screen.
pub fn correlate(screen: Centred, crop: Centred, axes: &[Axis], places: Size) -> Vec<f32> {
    let mut sums = vec![0.0; places.area() as usize];
    let plan = Plan::cheapest(crop.image.size(), places, axes.len());
    let pieces = grid(crop.image.size(), plan.piece).into_iter();
    let terms: Vec<_> =
        pieces.flat_map(|area| axes.iter().map(move |&axis| Part { area, axis })).collect();
    for terms in terms.chunks(BATCH * plan.terms) {
        let job = Job { screen, crop, terms, places, plan };
        dispatch!(lanes::level(), simd => job.add_to(simd, &mut sums));
    }
    sums
}

fn grid(size: Size, cell: Size) -> Vec<Rect> {
    let starts = |length: u32, step: u32| (0..length).step_by(step as usize);
    starts(size.height, cell.height)
        .flat_map(|y| starts(size.width, cell.width).map(move |x| (x, y)))
        .filter_map(|(x, y)| Rect::new(x, y, cell.width, cell.height).intersection(size.bounds()))
        .collect()
}

/// Some of an image, along one colour axis.
#[derive(Clone, Copy, Default)]
struct Part {
    area: Rect,
    axis: Axis,
}

impl Part {
    /// The part of the screen that a piece of the crop covers at any of these places.
    fn under(self, places: Rect) -> Self {
        let Rect { x, y, width, height } = self.area;
        let area = Rect::new(
            places.x + x,
            places.y + y,
            places.width + width - 1,
            places.height + height - 1,
        );
        Self { area, ..self }
    }
}

/// The real and the imaginary part of a transform. Where there is no second, it is empty.
fn two(mut parts: impl Iterator<Item = Part>) -> [Part; 2] {
    [(); 2].map(|()| parts.next().unwrap_or_default())
}

/// Some terms of the crop against the whole screen.
struct Job<'a> {
    screen: Centred<'a>,
    crop: Centred<'a>,
    terms: &'a [Part],
    places: Size,
    plan: Plan,
}

impl Job<'_> {
    /// A tile is held as strips, each one vector wide and as tall as the tile. After the transform
    /// down the strips, each band of rows is turned on its side and transformed across.
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, sums: &mut [f32]) {
        let lanes = S::f32s::LEN;
        let (width, height) = (self.plan.tile.width as usize, self.plan.tile.height as usize);
        let terms = || self.terms.chunks(self.plan.terms);
        let (across, down) = (Fft::new(width), Fft::new(height));
        let zero = Complex::splat(simd, [0.0; 2]);
        // The spare element keeps the strips from all falling into the same cache sets.
        let stride = height + 1;
        let plane = stride * width / lanes;
        let mut planes = vec![zero; plane * terms().len()];
        let mut spectra = vec![zero; width * height / lanes * terms().len()];
        let (mut band, mut product) = (vec![zero; width], vec![zero; width]);

        let scale = 1.0 / self.plan.tile.area() as f32;
        for (terms, spectrum) in terms().zip(spectra.chunks_exact_mut(width * height / lanes)) {
            let scaled =
                |term: &Part| Part { axis: term.axis.map(|weight| weight * scale), ..*term };
            let strips = &mut planes[..plane];
            fill_strips(simd, self.crop, two(terms.iter().map(scaled)), &down, strips, stride);
            for (index, band) in spectrum.chunks_exact_mut(width).enumerate() {
                gather_band(simd, strips, stride, index, band);
                across.forward(simd, band);
            }
        }

        // Of two terms, the real part of the result is the sum.
        for pair in grid(self.places, self.plan.step()).chunks(self.plan.tiles()) {
            for (terms, strips) in terms().zip(planes.chunks_exact_mut(plane)) {
                let parts =
                    terms.iter().flat_map(|term| pair.iter().map(|&places| term.under(places)));
                fill_strips(simd, self.screen, two(parts), &down, strips, stride);
            }
            for index in 0..height / lanes {
                product.fill(zero);
                let spectra = spectra.chunks_exact(width * height / lanes);
                for (strips, spectrum) in planes.chunks_exact(plane).zip(spectra) {
                    gather_band(simd, strips, stride, index, &mut band);
                    across.forward(simd, &mut band);
                    for ((sum, screen), crop) in
                        product.iter_mut().zip(&band).zip(&spectrum[index * width..])
                    {
                        *sum = *sum + screen.times_conjugate(*crop);
                    }
                }
                across.inverse(simd, &mut product);
                for (square, strip) in
                    product.chunks_exact(lanes).zip(planes.chunks_exact_mut(stride))
                {
                    transpose(square, &mut strip[index * lanes..]);
                }
            }
            let widest = pair.iter().map(|places| places.width as usize).fold(0, usize::max);
            for (x, strip) in (0..widest).step_by(lanes).zip(planes.chunks_exact_mut(stride)) {
                down.inverse(simd, &mut strip[..height]);
                for (part, &places) in pair.iter().enumerate() {
                    self.add_strip(simd, strip, part, x, places, sums);
                }
            }
        }
    }

    #[inline(always)]
    fn add_strip<S: Simd>(
        &self,
        simd: S,
        strip: &[Complex<S>],
        part: usize,
        x: usize,
        places: Rect,
        sums: &mut [f32],
    ) {
        let wanted = (places.width as usize).saturating_sub(x);
        if wanted == 0 {
            return;
        }
        for (y, value) in (places.y..places.bottom()).zip(strip) {
            let value = if part == 0 { value.re } else { value.im };
            let sums = &mut sums[y as usize * self.places.width as usize + places.x as usize + x..];
            if wanted >= S::f32s::LEN {
                let sums = &mut sums[..S::f32s::LEN];
                (S::f32s::from_slice(simd, sums) + value).store_slice(sums);
            } else {
                sums.iter_mut()
                    .zip(&value.as_slice()[..wanted])
                    .for_each(|(sum, value)| *sum += value);
            }
        }
    }
}

/// Reads two parts of an image, with zeroes beyond them, and transforms
/// each strip.
#[inline(always)]
fn fill_strips<S: Simd>(
    simd: S,
    source: Centred,
    parts: [Part; 2],
    down: &Fft,
    strips: &mut [Complex<S>],
    stride: usize,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            for (index, strip) in strips.chunks_exact_mut(stride).enumerate() {
                let (x, strip) = (index * S::f32s::LEN, &mut strip[..stride - 1]);
                strip.fill(Complex::splat(simd, [0.0; 2]));
                if parts.iter().any(|part| x < part.area.width as usize) {
                    project(simd, source, parts[0], x, strip.iter_mut().map(|value| &mut value.re));
                    project(simd, source, parts[1], x, strip.iter_mut().map(|value| &mut value.im));
                    down.forward(simd, strip);
                }
            }
        },
    );
}

#[inline(always)]
fn project<'a, S: Simd>(
    simd: S,
    Centred { image, centre }: Centred,
    Part { area: part, axis }: Part,
    x: usize,
    strip: impl Iterator<Item = &'a mut S::f32s>,
) {
    let wanted = (part.width as usize).saturating_sub(x);
    if wanted == 0 {
        return;
    }
    let inside = S::mask32s::from_bitmask(simd, (1 << wanted.min(RUN)) - 1);
    let zero = S::f32s::splat(simd, 0.0);
    for (y, value) in (part.y..part.bottom()).zip(strip) {
        let pixels =
            &image.pixels()[y as usize * image.size().width as usize + part.x as usize + x..];
        let pixels =
            if pixels.len() >= RUN { load(simd, pixels) } else { load(simd, &padded_run(pixels)) };
        let [r, g, b] = channels::<S>(pixels);
        let along = (S::f32s::float_from(r) - centre[0]) * axis[0]
            + (S::f32s::float_from(g) - centre[1]) * axis[1]
            + (S::f32s::float_from(b) - centre[2]) * axis[2];
        *value = inside.select(along, zero);
    }
}

#[inline(always)]
fn gather_band<S: Simd>(
    simd: S,
    strips: &[Complex<S>],
    stride: usize,
    index: usize,
    band: &mut [Complex<S>],
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let lanes = S::f32s::LEN;
            for (strip, square) in strips.chunks_exact(stride).zip(band.chunks_exact_mut(lanes)) {
                transpose(&strip[index * lanes..], square);
            }
        },
    );
}
