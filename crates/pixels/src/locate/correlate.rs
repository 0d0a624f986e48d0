//! Correlates a crop with every place on a screen, by overlapping tiles and the FFT.
//!
//! Both are real, so two tiles share one transform, as its real and its imaginary part.

use fearless_simd::{dispatch, prelude::*};

use super::{
    colors::Axis,
    fft::{Complex, Fft, transpose},
};
use crate::{
    Image,
    geometry::{Rect, Size},
    lanes::{self, RUN, channels, load, padded_run},
};

/// A larger crop is taken in pieces, which bounds the memory that a tile takes.
const LARGEST_PIECE: u32 = 1024;

/// An image, seen as its distance from one colour.
#[derive(Clone, Copy)]
pub struct Centred<'a> {
    pub image: &'a Image,
    pub centre: [f32; 3],
}

/// For each of the `places`, row by row, the sum over `axes` of crop times screen.
pub fn correlate(screen: Centred, crop: Centred, axes: &[Axis], places: Size) -> Vec<f32> {
    let mut sums = vec![0.0; places.area() as usize];
    for piece in grid(crop.image.size(), Size::new(LARGEST_PIECE, LARGEST_PIECE)) {
        let tile = cheapest_tile(piece.size(), places, axes.len() as u64);
        let job = Job { screen, crop, axes, places, piece, tile };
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

/// How many places one tile gives.
fn tile_yield(tile: Size, piece: Size) -> Size {
    Size::new(tile.width - piece.width + 1, tile.height - piece.height + 1)
}

fn cheapest_tile(piece: Size, places: Size, axes: u64) -> Size {
    let sides = |least: u32| (5..=11).map(|power| 1 << power).filter(move |&side| side >= least);
    let cost = |&tile: &Size| {
        let step = tile_yield(tile, piece);
        let tiles = places.width.div_ceil(step.width) * places.height.div_ceil(step.height);
        let transforms = u64::from(tiles.div_ceil(2)) * (axes + 1) + axes;
        // Beyond the arithmetic, a tile costs more once it no longer fits the cache.
        let spill = tile.area().ilog2().saturating_sub(16);
        transforms * tile.area() * u64::from(tile.area().ilog2() + 6 + 2 * spill)
    };
    sides(piece.width)
        .flat_map(|width| sides(piece.height).map(move |height| Size::new(width, height)))
        .min_by_key(cost)
        .expect("a piece fits the largest tile")
}

/// One piece of the crop against the whole screen.
struct Job<'a> {
    screen: Centred<'a>,
    crop: Centred<'a>,
    axes: &'a [Axis],
    places: Size,
    piece: Rect,
    tile: Size,
}

impl Job<'_> {
    /// A tile is held as strips, each one vector wide and as tall as the tile. After the transform
    /// down the strips, each band of rows is turned on its side and transformed across.
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, sums: &mut [f32]) {
        let lanes = S::f32s::LEN;
        let (width, height) = (self.tile.width as usize, self.tile.height as usize);
        let (across, down) = (Fft::new(width), Fft::new(height));
        let zero = Complex::splat(simd, [0.0; 2]);
        // The spare element keeps the strips from all falling into the same cache sets.
        let stride = height + 1;
        let plane = stride * width / lanes;
        let mut planes = vec![zero; plane * self.axes.len()];
        let mut spectra = vec![zero; width * height / lanes * self.axes.len()];
        let (mut band, mut product) = (vec![zero; width], vec![zero; width]);

        let scale = 1.0 / self.tile.area() as f32;
        for (axis, spectrum) in
            self.axes.iter().zip(spectra.chunks_exact_mut(width * height / lanes))
        {
            let parts = [self.piece, Rect::default()];
            let strips = &mut planes[..plane];
            fill_strips(
                simd,
                self.crop,
                axis.map(|weight| weight * scale),
                parts,
                &down,
                strips,
                stride,
            );
            for (index, band) in spectrum.chunks_exact_mut(width).enumerate() {
                gather_band(simd, strips, stride, index, band);
                across.forward(simd, band);
            }
        }

        for pair in grid(self.places, tile_yield(self.tile, self.piece.size())).chunks(2) {
            let parts =
                [0, 1].map(|index| pair.get(index).map_or_else(Rect::default, |&p| self.under(p)));
            for (&axis, strips) in self.axes.iter().zip(planes.chunks_exact_mut(plane)) {
                fill_strips(simd, self.screen, axis, parts, &down, strips, stride);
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

    /// The part of the screen that the piece covers at any of these places.
    fn under(&self, places: Rect) -> Rect {
        let Rect { x, y, width, height } = self.piece;
        Rect::new(places.x + x, places.y + y, places.width + width - 1, places.height + height - 1)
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

/// Reads two parts of an image along one colour axis, with zeroes beyond them, and transforms
/// each strip.
#[inline(always)]
fn fill_strips<S: Simd>(
    simd: S,
    source: Centred,
    axis: Axis,
    parts: [Rect; 2],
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
                if parts.iter().any(|part| x < part.width as usize) {
                    project(
                        simd,
                        source,
                        axis,
                        parts[0],
                        x,
                        strip.iter_mut().map(|value| &mut value.re),
                    );
                    project(
                        simd,
                        source,
                        axis,
                        parts[1],
                        x,
                        strip.iter_mut().map(|value| &mut value.im),
                    );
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
    axis: Axis,
    part: Rect,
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
