//! What the vector kernels share. A function that takes a `Simd` token must be inlined into a
//! `dispatch!`, or it is compiled without that token's instructions.
//!
//! Hot loops use vectors explicitly, as the inspector's build for size vectorises nothing itself.

use fearless_simd::{Level, prelude::*};

use super::image::Pixel;

/// Rows are handled in runs of this many pixels, which any vector width divides. A `u16` holds a
/// bit for each.
pub const RUN: usize = 16;

pub type Run = [Pixel; RUN];

/// The widest vectors that this processor has.
pub fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = super::tests::LEVEL.get() {
        return level;
    }
    Level::new()
}

/// Where each vector starts within a run.
#[inline(always)]
pub fn vector_starts<S: Simd>() -> impl Iterator<Item = usize> {
    (0..RUN / S::i32s::LEN).map(|index| index * S::i32s::LEN)
}

/// The first pixels of the slice, one to a lane, with red in the lowest byte.
#[inline(always)]
pub fn load<S: Simd>(simd: S, pixels: &[Pixel]) -> S::i32s {
    S::u8s::from_slice(simd, pixels[..S::i32s::LEN].as_flattened()).bitcast()
}

/// The mask as bits of a run, for the vector that starts at `start`.
#[inline(always)]
pub fn bits<S: Simd>(mask: S::mask32s, start: usize) -> u16 {
    (mask.to_bitmask() << start) as u16
}

/// Red and blue, then green and alpha, as pairs of 16-bit lanes.
#[inline(always)]
pub fn channel_pairs<S: Simd>(pixels: S::i32s) -> (S::i16s, S::i16s) {
    let halves: S::u16s = pixels.bitcast();
    ((halves & 0xff).bitcast(), (halves >> 8).bitcast())
}

#[inline(always)]
pub fn channels<S: Simd>(pixels: S::i32s) -> [S::i32s; 3] {
    [pixels & 0xff, (pixels >> 8) & 0xff, (pixels >> 16) & 0xff]
}

#[inline(always)]
pub fn runs_differ<S: Simd>(simd: S, a: &Run, b: &Run) -> bool {
    let mut changed = S::i32s::splat(simd, 0);
    for start in vector_starts::<S>() {
        changed |= load(simd, &a[start..]) ^ load(simd, &b[start..]);
    }
    changed.simd_eq(0).any_false()
}

/// The first pixels of the slice, filled up with white where there are too few.
#[inline(always)]
pub fn padded_run(pixels: &[Pixel]) -> Run {
    pixels.first_chunk().copied().unwrap_or_else(|| {
        let mut run = [[255; 4]; RUN];
        run[..pixels.len()].copy_from_slice(pixels);
        run
    })
}

#[inline(always)]
pub fn set_bits(mut word: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
