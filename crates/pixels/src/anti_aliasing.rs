//! The anti-aliasing test of [`metric::is_anti_aliased`], a vector of pixels at a time.
//!
//! Each pixel gets a key: its brightness, then three free bits, then whether it lies on plain
//! colour in both images. With a neighbour's rank in the free bits, one minimum and one maximum
//! find the first darkest and the first brightest neighbour, and carry along whether it is plain.

use fearless_simd::prelude::*;

use super::{
    image::{Image, Pixel},
    lanes::{RUN, bits, channels, load, padded_run, set_bits, vector_starts},
    metric,
};

/// The smallest integer weights that put all opaque colours in the order of pixelmatch's
/// brightness. No two colours tie in either.
const BRIGHTNESS_ORDER: [i32; 3] = [61_877, 121_442, 23_700];

/// The rows and columns around the middle of a 3 x 3 square, in the order pixelmatch visits them.
const NEIGHBOURS: [(usize, usize); 8] =
    [(0, 0), (1, 0), (2, 0), (0, 1), (2, 1), (0, 2), (1, 2), (2, 2)];

/// A run with a pixel to each side, and the same of the rows above and below.
type Surroundings<'a, T> = [&'a [T; RUN + 2]; 3];

#[derive(Clone, Copy, Default)]
struct RunFacts {
    /// The row that these facts are about, counted from 1.
    row: u32,
    /// For each image, the pixels with three or more equal neighbours.
    twinned: [u16; 2],
    opaque: bool,
}

impl RunFacts {
    fn plain(self) -> u16 {
        self.twinned[0] & self.twinned[1]
    }
}

/// Facts and keys are worked out only for the runs that are asked about.
#[derive(Clone)]
struct RowMemory {
    facts: Vec<RunFacts>,
    /// For each image, with a spare key at each end.
    keys: [Vec<i32>; 2],
}

pub struct AntiAliasing<'a> {
    images: [&'a Image; 2],
    width: usize,
    height: usize,
    /// Row `y` is kept at `y % 4`.
    rows: [RowMemory; 4],
}

impl<'a> AntiAliasing<'a> {
    pub fn new(a: &'a Image, b: &'a Image) -> Self {
        let (width, height) = (a.size().width as usize, a.size().height as usize);
        let runs = width.div_ceil(RUN);
        let blank = |_| RowMemory {
            facts: vec![RunFacts::default(); runs],
            keys: [vec![0; runs * RUN + 2], vec![0; runs * RUN + 2]],
        };
        Self { images: [a, b], width, height, rows: std::array::from_fn(blank) }
    }

    /// Clears the bits of the anti-aliased pixels in row `y`.
    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, y: usize, row: &mut [u16]) {
        for (run, word) in row.iter_mut().enumerate() {
            if *word != 0 && !(*word == u16::MAX && self.is_flat(simd, y, run)) {
                *word &= !self.among(simd, y, run, *word);
            }
        }
    }

    /// A quick way past large areas of one colour.
    #[inline(always)]
    fn is_flat<S: Simd>(&self, simd: S, y: usize, run: usize) -> bool {
        let mut changed = S::i32s::splat(simd, 0);
        for image in self.images {
            let Some([above, row, _]) = self.surroundings(image, y, run) else { return false };
            for start in vector_starts::<S>() {
                let centre = load(simd, &row[start + 1..]);
                changed |= centre ^ load(simd, &row[start..]);
                changed |= centre ^ load(simd, &row[start + 2..]);
                changed |= centre ^ load(simd, &above[start + 1..]);
            }
        }
        changed.simd_eq(0).all_true() && self.side_borders(run) == 0
    }

    #[inline(always)]
    fn among<S: Simd>(&mut self, simd: S, y: usize, run: usize, pixels: u16) -> u16 {
        let centre = self.facts(simd, y, run);
        let candidates = pixels & !centre.plain();
        let borders =
            if y == 0 || y == self.height - 1 { u16::MAX } else { self.side_borders(run) };
        let at_borders = self.one_by_one(y, run, candidates & borders);
        let inner = candidates & !borders;
        if inner == 0 {
            return at_borders;
        }

        let (mut plain, mut opaque) = (0, true);
        let runs = run - usize::from(inner & 1)..run + 1 + usize::from(inner >> (RUN - 1));
        for y in y - 1..y + 2 {
            for run in runs.clone() {
                let facts = self.facts(simd, y, run);
                plain |= facts.plain();
                opaque &= facts.opaque;
            }
        }
        if plain == 0 {
            return at_borders;
        }
        if !opaque {
            return at_borders | self.one_by_one(y, run, inner);
        }
        let mut found = at_borders;
        for image in 0..2 {
            let open = inner & !centre.twinned[image] & !found;
            if open != 0 {
                let keys = |y: usize| {
                    self.rows[y % 4].keys[image][run * RUN..]
                        .first_chunk()
                        .expect("keys are padded")
                };
                found |= open & slopes_to_plain(simd, [keys(y - 1), keys(y), keys(y + 1)]);
            }
        }
        found
    }

    #[inline(always)]
    fn one_by_one(&self, y: usize, run: usize, pixels: u16) -> u16 {
        let [a, b] = self.images;
        let found =
            set_bits(pixels).filter(|bit| metric::is_anti_aliased(a, b, run * RUN + bit, y));
        found.fold(0, |word, bit| word | 1 << bit)
    }

    #[inline(always)]
    fn side_borders(&self, run: usize) -> u16 {
        let last = self.width - 1;
        u16::from(run == 0) | u16::from(run == last / RUN) << (last % RUN)
    }

    /// At a side of the image this holds pixels of other rows.
    #[inline(always)]
    fn surroundings(
        &self,
        image: &'a Image,
        y: usize,
        run: usize,
    ) -> Option<Surroundings<'a, Pixel>> {
        let corner = (y * self.width + run * RUN).checked_sub(self.width + 1)?;
        let row = |down: usize| image.pixels().get(corner + down * self.width..)?.first_chunk();
        Some([row(0)?, row(1)?, row(2)?])
    }

    #[inline(always)]
    fn facts<S: Simd>(&mut self, simd: S, y: usize, run: usize) -> RunFacts {
        if self.rows[y % 4].facts[run].row != y as u32 + 1 {
            simd.vectorize(
                #[inline(always)]
                || self.learn(simd, y, run),
            );
        }
        self.rows[y % 4].facts[run]
    }

    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, y: usize, run: usize) {
        let twinned = [
            self.twinned(simd, self.images[0], y, run),
            self.twinned(simd, self.images[1], y, run),
        ];
        let plain = u64::from(twinned[0] & twinned[1]);
        let row = &mut self.rows[y % 4];
        let mut alphas = S::i32s::splat(simd, -1);
        for (image, keys) in self.images.iter().zip(&mut row.keys) {
            let pixels = padded_run(&image.pixels()[y * self.width + run * RUN..]);
            let keys = &mut keys[run * RUN + 1..][..RUN];
            for start in vector_starts::<S>() {
                let pixels = load(simd, &pixels[start..]);
                alphas &= pixels;
                let [r, g, b] = channels::<S>(pixels);
                let [of_r, of_g, of_b] = BRIGHTNESS_ORDER;
                let brightness = r * (of_r << 4) + g * (of_g << 4) + b * (of_b << 4);
                let key = brightness - S::mask32s::from_bitmask(simd, plain >> start).to_vector();
                key.store_slice(&mut keys[start..][..S::i32s::LEN]);
            }
        }
        let opaque = (alphas >> 24).simd_eq(-1).all_true();
        row.facts[run] = RunFacts { row: y as u32 + 1, twinned, opaque };
    }

    #[inline(always)]
    fn twinned<S: Simd>(&self, simd: S, image: &'a Image, y: usize, run: usize) -> u16 {
        let inside = u16::MAX >> ((run + 1) * RUN).saturating_sub(self.width);
        let (mut twinned, mut left_over) = (0, inside);
        if let Some(around) = self.surroundings(image, y, run) {
            for start in vector_starts::<S>() {
                let centre = load(simd, &around[1][start + 1..]);
                let mut twins = S::i32s::splat(simd, 0);
                for (row, column) in NEIGHBOURS {
                    twins -= centre.simd_eq(load(simd, &around[row][start + column..])).to_vector();
                }
                twinned |= bits::<S>(twins.simd_gt(2), start);
            }
            left_over = self.side_borders(run);
            twinned &= inside & !left_over;
        }
        for bit in set_bits(left_over) {
            twinned |= u16::from(metric::has_many_twins(image, run * RUN + bit, y)) << bit;
        }
        twinned
    }
}

/// The pixels that have a darker and a brighter neighbour, the darkest or brightest being plain.
#[inline(always)]
fn slopes_to_plain<S: Simd>(simd: S, keys: Surroundings<i32>) -> u16 {
    let mut found = 0;
    for start in vector_starts::<S>() {
        let centre = S::i32s::from_slice(simd, &keys[1][start + 1..][..S::i32s::LEN]);
        let mut darkest = S::i32s::splat(simd, i32::MAX);
        let mut brightest = S::i32s::splat(simd, 0);
        for (rank, (row, column)) in (0..8).zip(NEIGHBOURS) {
            let key = S::i32s::from_slice(simd, &keys[row][start + column..][..S::i32s::LEN]);
            darkest = darkest.min(key | (rank << 1));
            brightest = brightest.max(key | ((7 - rank) << 1));
        }
        let on_slope = darkest.simd_lt(centre & !15) & brightest.simd_gt(centre | 15);
        found |= bits::<S>(on_slope & ((darkest | brightest) & 1).simd_eq(1), start);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integer_brightness_orders_all_colours_as_pixelmatch_does() {
        let [of_r, of_g, of_b] = BRIGHTNESS_ORDER;
        for (r, g) in (0..=255).flat_map(|r| (-255..=255).map(move |g| (r, g))) {
            // Both sums rise with blue, so they can disagree only next to where one changes sign.
            let crossing = (-(r * of_r + g * of_g) / of_b).clamp(-254, 254);
            for b in crossing - 1..=crossing + 1 {
                let exact = metric::brightness([r, g, b].map(f64::from));
                let integer = r * of_r + g * of_g + b * of_b;
                assert_eq!(Some(integer.cmp(&0)), exact.partial_cmp(&0.0), "{r}, {g}, {b}");
            }
        }
    }
}
