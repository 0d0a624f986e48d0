//! How pixelmatch 7.1 judges one pixel. The order of each floating-point operation matters.

use super::image::{Image, Pixel};

pub const Y_WEIGHTS: [f64; 3] = [0.29889531, 0.58662247, 0.11448223];
pub const I_WEIGHTS: [f64; 3] = [0.59597799, -0.27417610, -0.32180189];
pub const Q_WEIGHTS: [f64; 3] = [0.21147017, -0.52261711, 0.31114694];
pub const YIQ_SHARES: [f64; 3] = [0.5053, 0.299, 0.1957];

/// The greatest distance that does not count as a difference.
pub fn distance_limit(threshold: f64) -> f64 {
    35215.0 * threshold * threshold
}

/// Translucent pixels are seen against a pattern that depends on the pixel's `index`.
#[inline]
pub fn channel_deltas(a: Pixel, b: Pixel, index: usize) -> [f64; 3] {
    let (a, b) = (a.map(i32::from), b.map(i32::from));
    if a[3] == 255 && b[3] == 255 {
        return [0, 1, 2].map(|c| f64::from(a[c] - b[c]));
    }
    let stripe = |period: f64| 48 + 159 * (((index * 4) as f64 / period) as i32 % 2);
    let backdrop = [48, stripe(1.618033988749895), stripe(2.618033988749895)];
    [0, 1, 2].map(|c| f64::from(a[c] * a[3] - b[c] * b[3] - backdrop[c] * (a[3] - b[3])) / 255.0)
}

#[inline]
fn weighted([r, g, b]: [f64; 3], weights: [f64; 3]) -> f64 {
    r * weights[0] + g * weights[1] + b * weights[2]
}

#[inline]
pub fn brightness(channels: [f64; 3]) -> f64 {
    weighted(channels, Y_WEIGHTS)
}

pub fn distance(a: Pixel, b: Pixel, index: usize) -> f64 {
    let deltas = channel_deltas(a, b, index);
    let [y, i, q] = [Y_WEIGHTS, I_WEIGHTS, Q_WEIGHTS].map(|weights| weighted(deltas, weights));
    YIQ_SHARES[0] * y * y + YIQ_SHARES[1] * i * i + YIQ_SHARES[2] * q * q
}

/// Whether the pixel looks like anti-aliasing in either image.
pub fn is_anti_aliased(a: &Image, b: &Image, x: usize, y: usize) -> bool {
    let on_plain_colour = |(x, y)| has_many_twins(a, x, y) && has_many_twins(b, x, y);
    [a, b].into_iter().filter_map(|image| slope_ends(image, x, y)).flatten().any(on_plain_colour)
}

/// The pixels around one, column by column.
#[inline]
fn neighbours(image: &Image, x: usize, y: usize) -> impl Iterator<Item = (usize, usize)> {
    let (width, height) = (image.size().width as usize, image.size().height as usize);
    let around = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];
    around
        .into_iter()
        .map(move |(dx, dy)| (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy)))
        .filter(move |&(x, y)| x < width && y < height)
}

/// The border counts as one equal neighbour.
#[inline]
fn border_twins(image: &Image, x: usize, y: usize) -> usize {
    let (width, height) = (image.size().width as usize, image.size().height as usize);
    usize::from(x == 0 || y == 0 || x == width - 1 || y == height - 1)
}

/// Whether three or more neighbours have the colour of this pixel.
pub fn has_many_twins(image: &Image, x: usize, y: usize) -> bool {
    let centre = image.row(y)[x];
    let twins = neighbours(image, x, y).filter(|&(x, y)| image.row(y)[x] == centre).count();
    twins + border_twins(image, x, y) > 2
}

/// The brightest and the darkest neighbour, where the pixel lies on a slope between them.
fn slope_ends(image: &Image, x: usize, y: usize) -> Option<[(usize, usize); 2]> {
    let index = y * image.size().width as usize + x;
    let centre = image.pixels()[index];
    let mut level = border_twins(image, x, y);
    let (mut least, mut greatest) = (0.0, 0.0);
    let (mut brightest, mut darkest) = (None, None);
    for (x, y) in neighbours(image, x, y) {
        let step = brightness(channel_deltas(centre, image.row(y)[x], index));
        if step == 0.0 {
            level += 1;
        } else if step < least {
            (least, brightest) = (step, Some((x, y)));
        } else if step > greatest {
            (greatest, darkest) = (step, Some((x, y)));
        }
    }
    (level <= 2).then_some([brightest?, darkest?])
}
