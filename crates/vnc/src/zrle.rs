//! The ZRLE encoding: tiles of runs and palettes, in one zlib stream for the whole connection.

use flate2::{Decompress, FlushDecompress};
use stillframe_core::geometry::Rect;

use crate::{
    Error,
    canvas::{Canvas, Pixel, opaque},
};

const TILE: u32 = 64;
const BROKEN: Error = Error::Malformed("a broken ZRLE rectangle");

/// No way to write an area takes more bytes than this, packed or not.
pub fn longest(area: Rect) -> usize {
    let tiles = (area.width.div_ceil(TILE) * area.height.div_ceil(TILE)) as usize;
    area.area() as usize * 5 + (tiles + 1) * 512
}

pub fn paint(
    canvas: &mut Canvas,
    area: Rect,
    zlib: &mut Decompress,
    packed: &[u8],
) -> Result<(), Error> {
    let mut unpacked = Vec::with_capacity(longest(area));
    let before = zlib.total_in();
    // One call stops at the end of the inflater's window, so it is asked until it has no more.
    loop {
        let progress = (zlib.total_in(), unpacked.len());
        let rest = &packed[(zlib.total_in() - before) as usize..];
        zlib.decompress_vec(rest, &mut unpacked, FlushDecompress::Sync).map_err(|_| BROKEN)?;
        if progress == (zlib.total_in(), unpacked.len()) {
            break;
        }
    }
    let mut tiles = Tiles(&unpacked);
    for y in (area.y..area.bottom()).step_by(TILE as usize) {
        for x in (area.x..area.right()).step_by(TILE as usize) {
            let tile = Rect::new(x, y, TILE.min(area.right() - x), TILE.min(area.bottom() - y));
            canvas
                .paint(tile, &tiles.next(tile.width as usize, tile.height as usize).ok_or(BROKEN)?);
        }
    }
    Ok(())
}

struct Tiles<'a>(&'a [u8]);

impl Tiles<'_> {
    fn next(&mut self, width: usize, height: usize) -> Option<Vec<Pixel>> {
        let count = width * height;
        let kind = usize::from(self.byte()?);
        let palette = self.pixels(kind % 128)?;
        match kind {
            0 => self.pixels(count),
            1 => Some(vec![palette[0]; count]),
            2..=16 => self.packed(&palette, width, height),
            128 | 130.. => self.runs(&palette, count),
            _ => None,
        }
    }

    fn packed(&mut self, palette: &[Pixel], width: usize, height: usize) -> Option<Vec<Pixel>> {
        let bits = match palette.len() {
            2 => 1,
            3..=4 => 2,
            _ => 4,
        };
        let mut pixels = Vec::with_capacity(width * height);
        for _ in 0..height {
            let row = self.0.split_off(..(width * bits).div_ceil(8))?;
            for at in (0..width * bits).step_by(bits) {
                let index = row[at / 8] << (at % 8) >> (8 - bits);
                pixels.push(*palette.get(usize::from(index))?);
            }
        }
        Some(pixels)
    }

    fn runs(&mut self, palette: &[Pixel], count: usize) -> Option<Vec<Pixel>> {
        let mut pixels = Vec::with_capacity(count);
        while pixels.len() < count {
            let (pixel, mut goes_on) = if palette.is_empty() {
                (opaque(self.0.split_off(..3)?), true)
            } else {
                let index = usize::from(self.byte()?);
                (*palette.get(index % 128)?, index >= 128)
            };
            let mut end = pixels.len() + 1;
            while goes_on && end <= count {
                let more = self.byte()?;
                end += usize::from(more);
                goes_on = more == u8::MAX;
            }
            pixels.resize(end, pixel);
        }
        (pixels.len() == count).then_some(pixels)
    }

    fn pixels(&mut self, count: usize) -> Option<Vec<Pixel>> {
        Some(self.0.split_off(..count * 3)?.chunks_exact(3).map(opaque).collect())
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }
}
