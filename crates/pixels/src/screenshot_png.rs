//! Fast paths for the PNGs that screenshots are: 8-bit RGB or RGBA, not interlaced.
//!
//! A general decoder spends most of its time undoing the Paeth filter, one pixel after another.
//! In a screenshot most of those pixels repeat the one above or the one before, and this copies
//! them four at a time. Anything unusual or damaged is left to the general decoder.

use fearless_simd::{dispatch, i16x8, prelude::*, u8x16, u8x64, u16x8, u32x4};

use super::{
    image::{Image, Pixel},
    lanes::{self, RUN},
};
use crate::geometry::Size;

const UP: u8 = 2;
const PAETH: u8 = 4;
/// How far back a deflate stream may refer.
const WINDOW: usize = 32 * 1024;
/// Inflated at a time, so that the rows are still in the processor's cache when they are used.
const BATCH: usize = 128 * 1024;

/// `channels` is 3 or 4.
pub fn decode(file: &[u8], size: Size, channels: usize) -> Option<Vec<Pixel>> {
    let compressed = image_data(file)?;
    let width = size.width as usize;
    let line = 1 + width * channels;
    // What lies outside the image. RGB is unfiltered as RGBA whose alpha never changes.
    let outside = [0, 0, 0, if channels == 3 { 255 } else { 0 }];
    let top = vec![outside; width];

    let mut pixels = Vec::with_capacity(size.area() as usize);
    let mut inflater = fdeflate::Decompressor::new();
    // As in the general decoder, the chunks' own checksums are enough.
    inflater.ignore_adler32();
    let mut buffer = vec![0; WINDOW + BATCH + line];
    let (mut input, mut used, mut filled) = (&compressed[..], 0, 0);
    for y in 0..size.height as usize {
        if filled - used < line {
            let spent = used.saturating_sub(WINDOW);
            buffer.copy_within(spent..filled, 0);
            (used, filled) = (used - spent, filled - spent);
            let (read, written) = inflater.read(input, &mut buffer, filled, true).ok()?;
            (input, filled) = (&input[read..], filled + written);
        }
        let (&filter, samples) = buffer[..filled].get(used..used + line)?.split_first()?;
        used += line;

        if y > 0 && matches!(filter, UP | PAETH) && is_zero(samples) {
            // Most rows of a screenshot repeat the one above.
            pixels.extend_from_within((y - 1) * width..);
            continue;
        }
        // Row by row, as clearing all at once would take the image through the cache twice.
        pixels.extend_from_slice(&top);
        let (done, row) = pixels.split_at_mut(y * width);
        let above = if y == 0 { &top } else { &done[done.len() - width..] };
        match channels {
            3 => spread(samples, 0, row),
            _ => row.as_flattened_mut().copy_from_slice(samples),
        }
        unfilter(filter, outside, above, row)?;
    }
    Some(pixels)
}

/// The contents of the IDAT chunks.
fn image_data(file: &[u8]) -> Option<Vec<u8>> {
    let mut data = Vec::with_capacity(file.len());
    let mut rest = file.get(8..)?;
    loop {
        let (length, body) = rest.split_first_chunk()?;
        let (chunk, after) =
            body.split_at_checked((u32::from_be_bytes(*length) as usize).checked_add(4)?)?;
        let (checksum, after) = after.split_first_chunk()?;
        match chunk.strip_prefix(b"IDAT") {
            Some(_) if crc32fast::hash(chunk) != u32::from_be_bytes(*checksum) => return None,
            Some(part) => data.extend_from_slice(part),
            None if !data.is_empty() => return Some(data),
            None => {}
        }
        rest = after;
    }
}

#[inline(never)]
fn is_zero(bytes: &[u8]) -> bool {
    let (blocks, rest) = bytes.as_chunks::<64>();
    dispatch!(lanes::level(), simd => {
        blocks.iter().all(|block| u8x64::from_slice(simd, block).simd_eq(0).all_true())
    }) && rest.iter().all(|&byte| byte == 0)
}

/// Gives each three bytes a fourth.
#[inline(never)]
pub fn spread(rgb: &[u8], alpha: u8, pixels: &mut [Pixel]) {
    dispatch!(lanes::level(), simd => spread_runs(simd, rgb, alpha, pixels));
}

#[inline(always)]
fn spread_runs<S: Simd>(simd: S, mut rgb: &[u8], alpha: u8, mut pixels: &mut [Pixel]) {
    // An index past the end gives a zero.
    let places =
        u8x16::from_slice(simd, &[0, 1, 2, 128, 3, 4, 5, 128, 6, 7, 8, 128, 9, 10, 11, 128]);
    let alphas = u32x4::splat(simd, u32::from(alpha) << 24).to_bytes();
    while let Some(source) = rgb.first_chunk::<{ RUN * 3 + 4 }>() {
        let (run, rest) = pixels.split_at_mut(RUN);
        for (part, four) in run.chunks_exact_mut(4).enumerate() {
            let bytes = u8x16::from_slice(simd, &source[part * 12..][..16]);
            (bytes.swizzle_dyn_precise(places) | alphas).store_slice(four.as_flattened_mut());
        }
        (rgb, pixels) = (&rgb[RUN * 3..], rest);
    }
    for (&[r, g, b], pixel) in rgb.as_chunks().0.iter().zip(pixels) {
        *pixel = [r, g, b, alpha];
    }
}

/// `row` holds what the filter left of each pixel. `None` for an unknown filter.
// Inlined into one large function, these loops get far worse registers from V8.
#[inline(never)]
fn unfilter(filter: u8, outside: Pixel, above: &[Pixel], row: &mut [Pixel]) -> Option<()> {
    dispatch!(lanes::level(), simd => unfilter_with(simd, filter, outside, above, row))
}

#[inline(always)]
fn unfilter_with<S: Simd>(
    simd: S,
    filter: u8,
    outside: Pixel,
    above: &[Pixel],
    row: &mut [Pixel],
) -> Option<()> {
    match filter {
        0 => row.iter_mut().for_each(|pixel| pixel[3] |= outside[3]),
        UP => {
            let ((runs, rest), (runs_above, rest_above)) =
                (row.as_chunks_mut::<RUN>(), above.as_chunks::<RUN>());
            for (run, above) in runs.iter_mut().zip(runs_above) {
                let run = run.as_flattened_mut();
                (u8x64::from_slice(simd, run) + u8x64::from_slice(simd, above.as_flattened()))
                    .store_slice(run);
            }
            for (byte, above) in rest.as_flattened_mut().iter_mut().zip(rest_above.as_flattened()) {
                *byte = byte.wrapping_add(*above);
            }
        }
        1 | 3 => {
            let mut left = wide(simd, outside);
            for (pixel, &above) in row.iter_mut().zip(above) {
                let predicted = if filter == 1 { left } else { (left + wide(simd, above)) >> 1 };
                left = restore(simd, pixel, predicted);
            }
        }
        PAETH => {
            let (mut left, mut corner) = (outside, outside);
            let ((fours, rest), (fours_above, rest_above)) =
                (row.as_chunks_mut(), above.as_chunks());
            for (four, above) in fours.iter_mut().zip(fours_above) {
                paeth_four(simd, left, corner, above, four);
                (left, corner) = (four[3], above[3]);
            }
            paeth(simd, left, corner, rest_above, rest);
        }
        _ => return None,
    }
    Some(())
}

/// Paeth predicts the pixel above where the left one equals the corner, and the left one where
/// the one above equals the corner. If nothing is added, either case holds for the next pixel too.
#[inline(always)]
fn paeth_four<S: Simd>(
    simd: S,
    left: Pixel,
    corner: Pixel,
    above: &[Pixel; 4],
    four: &mut [Pixel; 4],
) {
    let all_are = |pixels: &[Pixel; 4], pixel: Pixel| {
        let pixels: u32x4<S> = u8x16::from_slice(simd, pixels.as_flattened()).bitcast();
        pixels.simd_eq(u32::from_le_bytes(pixel)).all_true()
    };
    let adds_nothing = all_are(four, [0; 4]);
    if adds_nothing && u32::from_ne_bytes(left) == u32::from_ne_bytes(corner) {
        *four = *above;
    } else if adds_nothing && all_are(above, corner) {
        *four = [left; 4];
    } else {
        paeth(simd, left, corner, above, four);
    }
}

/// Paeth's predictor, by two comparisons with one threshold, as in stb_image.
#[inline(always)]
fn predict<S: Simd>(left: i16x8<S>, corner: i16x8<S>, above: i16x8<S>) -> i16x8<S> {
    let threshold = (corner + corner + corner - above) - left;
    let (low, high) = (left.min(above), left.max(above));
    threshold.simd_gt(low).select(high.simd_gt(threshold).select(corner, low), high)
}

#[inline(always)]
fn paeth<S: Simd>(simd: S, left: Pixel, corner: Pixel, above: &[Pixel], row: &mut [Pixel]) {
    let (mut left, mut corner) = (wide(simd, left), wide(simd, corner));
    for (pixel, &above) in row.iter_mut().zip(above) {
        let above = wide(simd, above);
        let predicted = predict(left, corner, above);
        (left, corner) = (restore(simd, pixel, predicted), above);
    }
}

/// A channel in each of the first four lanes.
#[inline(always)]
fn wide<S: Simd>(simd: S, pixel: Pixel) -> i16x8<S> {
    u32x4::splat(simd, u32::from_le_bytes(pixel)).to_bytes().widen().0.bitcast()
}

#[inline(always)]
fn restore<S: Simd>(simd: S, pixel: &mut Pixel, predicted: i16x8<S>) -> i16x8<S> {
    let restored = wide(simd, *pixel).to_bytes() + predicted.to_bytes();
    let low_bytes = u32x4::splat(simd, 0x0604_0200).to_bytes();
    *pixel = restored.swizzle_dyn_within_blocks(low_bytes).bitcast::<u32x4<S>>()[0].to_le_bytes();
    restored.bitcast()
}

/// The contents of an IDAT chunk for RGBA pixels, with the Paeth filter on every row.
pub fn compress(image: &Image) -> Vec<u8> {
    let Size { width, height } = image.size();
    let bytes = width as usize * 4;
    // Each row has a blank pixel on its left, and is padded to whole vectors.
    let blank = vec![0; 4 + bytes.next_multiple_of(16)];
    let (mut above, mut row, mut filtered) = (blank.clone(), blank.clone(), blank);
    filtered[3] = PAETH;
    let mut write = || {
        let mut compressor = fdeflate::Compressor::new(Vec::new())?;
        for y in 0..height as usize {
            row[4..][..bytes].copy_from_slice(image.row(y).as_flattened());
            dispatch!(lanes::level(), simd => filter_row(simd, &above, &row, &mut filtered[4..]));
            compressor.write_data(&filtered[3..4 + bytes])?;
            std::mem::swap(&mut above, &mut row);
        }
        compressor.finish()
    };
    write().expect("writing to memory succeeds")
}

#[inline(always)]
fn filter_row<S: Simd>(simd: S, above: &[u8], row: &[u8], filtered: &mut [u8]) {
    for (at, output) in (0..).step_by(16).zip(filtered.chunks_exact_mut(16)) {
        let (above, row) = (&above[at..][..20], &row[at..][..20]);
        let left = u8x16::from_slice(simd, &row[..16]).widen();
        let corner = u8x16::from_slice(simd, &above[..16]).widen();
        let up = u8x16::from_slice(simd, &above[4..]).widen();
        let low: u16x8<S> =
            predict::<S>(left.0.bitcast(), corner.0.bitcast(), up.0.bitcast()).bitcast();
        let high = predict::<S>(left.1.bitcast(), corner.1.bitcast(), up.1.bitcast()).bitcast();
        (u8x16::from_slice(simd, &row[4..]) - low.narrow(high)).store_slice(output);
    }
}
