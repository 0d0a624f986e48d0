//! The crop at the other sizes that TestDriver tries.

use crate::{geometry::Size, pixels::Image};

/// In the order that they are tried.
pub const SCALES: [f64; 6] = [1.0, 0.5, 2.0, 0.75, 1.25, 1.5];

/// By area when shrinking and bilinearly when enlarging. `None` where the result would be empty
/// or would not fit on the screen.
pub fn scaled(crop: &Image, scale: f64, screen: Size) -> Option<Image> {
    let side = |length: u32| (f64::from(length) * scale).round_ties_even() as u32;
    let size = Size::new(side(crop.size().width), side(crop.size().height));
    if size.area() == 0 || !screen.bounds().contains(size.bounds()) {
        return None;
    }
    if scale <= 1.0 { crop.shrink(size).ok() } else { enlarged(crop, size) }
}

fn enlarged(crop: &Image, size: Size) -> Option<Image> {
    let columns = neighbours(crop.size().width, size.width);
    let mut rgba = Vec::with_capacity(size.area() as usize * 4);
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    for (above, below, down) in neighbours(crop.size().height, size.height) {
        let (above, below) = (crop.row(above), crop.row(below));
        for &(left, right, across) in &columns {
            rgba.extend([0, 1, 2, 3].map(|c| {
                let along =
                    |row: &[[u8; 4]]| mix(row[left][c].into(), row[right][c].into(), across);
                (mix(along(above), along(below), down) + 0.5) as u8
            }));
        }
    }
    Image::from_rgba(size, rgba).ok()
}

/// For each target pixel, the two source pixels around its centre and the share of the second.
fn neighbours(from: u32, to: u32) -> Vec<(usize, usize, f32)> {
    let around = |index: u32| {
        let centre = ((f64::from(index) + 0.5) * f64::from(from) / f64::from(to) - 0.5).max(0.0);
        (centre as usize, (centre as usize + 1).min(from as usize - 1), centre.fract() as f32)
    };
    (0..to).map(around).collect()
}
