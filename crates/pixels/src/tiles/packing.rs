//! A tile's pixels as bytes that deflate well.

use std::mem::replace;

use super::wire::{Cursor, malformed, put_number};
use crate::{ImageError, Pixel};

/// In place of a colour's index. Such colours are listed after all the tiles.
const ESCAPE: u8 = 255;
const SLOTS: usize = 4096;

/// A tile's form is its bytes to a pixel. This one has an index into the palette.
const INDEXED: u8 = 1;
/// These have each channel, less what the pixel's neighbours predict.
const RGB: u8 = 3;
const RGBA: u8 = 4;

/// A file's commonest opaque colours.
pub struct Palette {
    colours: Vec<Pixel>,
    /// For each slot, a colour and its index.
    slots: Vec<(Pixel, u8)>,
}

#[inline(always)]
fn slot_of(colour: Pixel) -> usize {
    (u32::from_le_bytes(colour).wrapping_mul(0x9E37_79B1) >> (32 - SLOTS.ilog2())) as usize
}

/// Red and blue as their distance from green, which varies less.
#[inline(always)]
fn relative([red, green, blue, alpha]: Pixel) -> Pixel {
    [red.wrapping_sub(green), green, blue.wrapping_sub(green), alpha]
}

#[inline(always)]
fn absolute([red, green, blue, alpha]: Pixel) -> Pixel {
    [red.wrapping_add(green), green, blue.wrapping_add(green), alpha]
}

impl Palette {
    pub fn of(pixels: &[Pixel]) -> Self {
        // Colours that share a slot outvote each other, which leaves the commonest.
        let mut votes = vec![([0; 4], 0_u32); SLOTS];
        for run in pixels.chunk_by(|a, b| a == b).filter(|run| run[0][3] == 255) {
            let (weight, (holder, count)) = (run.len().ilog2() + 1, &mut votes[slot_of(run[0])]);
            if *holder == run[0] {
                *count = count.saturating_add(weight);
            } else if *count < weight {
                (*holder, *count) = (run[0], weight);
            } else {
                *count -= 1;
            }
        }
        votes.retain(|&(_, count)| count > 0);
        votes.sort_unstable_by_key(|&(colour, count)| {
            u64::from(!count) << 32 | u64::from(u32::from_le_bytes(colour))
        });
        let mut colours: Vec<_> = votes.iter().take(ESCAPE.into()).map(|it| it.0).collect();
        colours.sort_unstable_by_key(|&[red, green, blue, _]| [green, red, blue]);
        let mut slots = vec![([0; 4], ESCAPE); SLOTS];
        colours
            .iter()
            .zip(0..)
            .for_each(|(&colour, index)| slots[slot_of(colour)] = (colour, index));
        Self { colours, slots }
    }

    #[inline(always)]
    fn index(&self, colour: Pixel) -> u8 {
        let (holder, index) = self.slots[slot_of(colour)];
        if holder == colour { index } else { ESCAPE }
    }

    /// One channel after the other, each colour as its step from the one before.
    pub fn put(&self, to: &mut Vec<u8>) {
        put_number(to, self.colours.len() as u32);
        for channel in 0..3 {
            let levels = self.colours.iter().map(|&colour| relative(colour)[channel]);
            to.extend(levels.scan(0, |last, level| Some(level.wrapping_sub(replace(last, level)))));
        }
    }

    pub fn read(from: &mut Cursor) -> Result<Box<[Pixel; 256]>, ImageError> {
        let (mut colours, count) = (Box::new([[0, 0, 0, 255]; 256]), from.count(ESCAPE.into())?);
        for channel in 0..3 {
            let mut level = 0_u8;
            for (colour, step) in colours.iter_mut().zip(from.bytes(count)?) {
                level = level.wrapping_add(*step);
                colour[channel] = level;
            }
        }
        colours.iter_mut().for_each(|colour| *colour = absolute(*colour));
        Ok(colours)
    }

    /// Appends a tile's shape, its form and its bytes, and to `escapes` the colours that have no index.
    pub fn pack(&self, pixels: &[Pixel], width: usize, to: &mut Vec<u8>, escapes: &mut Vec<u8>) {
        let mut bytes: Vec<_> = pixels.iter().map(|&pixel| self.index(pixel)).collect();
        let escaped = || pixels.iter().zip(&bytes).filter(|it| *it.1 == ESCAPE).map(|it| *it.0);
        let (mut strangers, mut alpha, mut last) = (0, 255, [0; 4]);
        for pixel in escaped() {
            (strangers, alpha) =
                (strangers + usize::from(pixel != replace(&mut last, pixel)), alpha & pixel[3]);
        }
        let form = match alpha {
            255 if strangers * 2 <= pixels.len() => INDEXED,
            255 => RGB,
            _ => RGBA,
        };
        if form == INDEXED {
            escaped().for_each(|pixel| escapes.extend_from_slice(&relative(pixel)[..3]));
        } else {
            bytes.clear();
            for (at, pixel) in pixels.iter().enumerate() {
                let expected = predicted(pixels, at, width);
                let rest = relative([0, 1, 2, 3].map(|c| pixel[c].wrapping_sub(expected[c])));
                bytes.extend_from_slice(&rest[..form.into()]);
            }
        }
        to.extend([width as u8, (pixels.len() / width) as u8, form]);
        to.extend(bytes);
    }
}

/// Left plus above less above left, kept between the first two.
#[inline(always)]
fn predicted(pixels: &[Pixel], at: usize, width: usize) -> Pixel {
    if at == 0 {
        return [0, 0, 0, 255];
    } else if at < width {
        return pixels[at - 1];
    } else if at.is_multiple_of(width) {
        return pixels[at - width];
    }
    let (left, above, corner) = (pixels[at - 1], pixels[at - width], pixels[at - width - 1]);
    [0, 1, 2, 3].map(|c| {
        let slope = i16::from(left[c]) + i16::from(above[c]) - i16::from(corner[c]);
        slope.clamp(left[c].min(above[c]).into(), left[c].max(above[c]).into()) as u8
    })
}

pub struct Packed<'a> {
    pub width: u8,
    pub height: u8,
    form: u8,
    bytes: &'a [u8],
}

impl<'a> Packed<'a> {
    pub fn read(from: &mut Cursor<'a>) -> Result<Self, ImageError> {
        let [width, height, form] = from.array()?;
        if !matches!(form, INDEXED | RGB | RGBA) {
            return Err(malformed());
        }
        let length = usize::from(width) * usize::from(height) * usize::from(form);
        Ok(Self { width, height, form, bytes: from.bytes(length)? })
    }

    /// How many bytes its colours take among the escapes.
    pub fn escape_bytes(&self) -> usize {
        let count = |part: &[u8]| part.iter().map(|&index| u8::from(index == ESCAPE)).sum::<u8>();
        let counts = self.bytes.chunks(128).map(|part| usize::from(count(part)));
        if self.form == INDEXED { counts.sum::<usize>() * 3 } else { 0 }
    }

    /// `rows` starts with the tile's first pixel, and has `stride` pixels to a row.
    pub fn unpack(
        &self,
        palette: &[Pixel; 256],
        escapes: &[u8],
        rows: &mut [Pixel],
        stride: usize,
    ) {
        let (width, height) = (usize::from(self.width), usize::from(self.height));
        let rows = rows.chunks_mut(stride).take(height).map(|row| &mut row[..width]);
        if self.form == INDEXED {
            let mut escapes = escapes.as_chunks().0.iter();
            let mut look_up = |pixels: &mut [Pixel], indices: &[u8]| {
                for (pixel, &index) in pixels.iter_mut().zip(indices) {
                    let escape = if index == ESCAPE { escapes.next() } else { None };
                    let escape =
                        escape.map(|&[red, green, blue]| absolute([red, green, blue, 255]));
                    *pixel = escape.unwrap_or(palette[usize::from(index)]);
                }
            };
            for (row, indices) in rows.zip(self.bytes.chunks_exact(width)) {
                let ((runs, rest), (of_runs, of_rest)) =
                    (row.as_chunks_mut::<8>(), indices.as_chunks::<8>());
                for (run, indices) in runs.iter_mut().zip(of_runs) {
                    // Most of a screen is flat.
                    if *indices == [indices[0]; 8] && indices[0] != ESCAPE {
                        *run = [palette[usize::from(indices[0])]; 8];
                    } else {
                        look_up(run, indices);
                    }
                }
                look_up(rest, of_rest);
            }
        } else {
            let mut pixels = vec![[0; 4]; width * height];
            for (at, rest) in self.bytes.chunks_exact(self.form.into()).enumerate() {
                let rest = absolute([rest[0], rest[1], rest[2], rest.get(3).copied().unwrap_or(0)]);
                let expected = predicted(&pixels, at, width);
                pixels[at] = [0, 1, 2, 3].map(|c| expected[c].wrapping_add(rest[c]));
            }
            rows.zip(pixels.chunks_exact(width))
                .for_each(|(row, pixels)| row.copy_from_slice(pixels));
        }
    }
}
