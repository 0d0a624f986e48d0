//! The quick search for an unchanged copy of a crop, which no other place can beat.

use crate::{Image, geometry::Size, image::Pixel, lanes::RUN};

/// The first copy in reading order. `None` also where near copies make looking too costly.
pub fn first_copy(screen: &Image, crop: &Image, places: Size) -> Option<(u32, u32)> {
    let word = |pixel: &Pixel| u32::from_ne_bytes(*pixel);
    let width = crop.size().width as usize;
    let anchor = rarest_pixel(crop);
    let (anchor_x, anchor_y) = (anchor % width, anchor / width);
    let wanted = word(&crop.pixels()[anchor]);
    let mut budget = screen.pixels().len() * 2;

    let mut is_copy = |x: usize, y: usize| {
        for row in (anchor_y..crop.size().height as usize).chain(0..anchor_y) {
            let pairs = screen.row(y + row)[x..].iter().zip(crop.row(row));
            budget = budget.checked_sub(width)?;
            if pairs.fold(0, |changed, (a, b)| changed | word(a) ^ word(b)) != 0 {
                return Some(false);
            }
        }
        Some(true)
    };
    for y in 0..places.height as usize {
        let row = &screen.row(y + anchor_y)[anchor_x..][..places.width as usize];
        for (index, stretch) in row.chunks(RUN * 8).enumerate() {
            // Without an early exit, this test is vectorised.
            if stretch.iter().fold(false, |found, pixel| found | (word(pixel) == wanted)) {
                for (x, pixel) in (index * RUN * 8..).zip(stretch) {
                    if word(pixel) == wanted && is_copy(x, y)? {
                        return Some((x as u32, y as u32));
                    }
                }
            }
        }
    }
    None
}

/// The index of a pixel whose colour is rare in the crop, and so likely rare on the screen.
fn rarest_pixel(crop: &Image) -> usize {
    let bucket = |index: usize| {
        (u32::from_le_bytes(crop.pixels()[index]).wrapping_mul(0x9e37_79b1) >> 20) as usize
    };
    let samples = (0..crop.pixels().len()).step_by((crop.pixels().len() / 8192) | 1);
    let mut counts = [0u16; 4096];
    samples.clone().for_each(|index| counts[bucket(index)] += 1);
    samples.min_by_key(|&index| counts[bucket(index)]).unwrap_or(0)
}
