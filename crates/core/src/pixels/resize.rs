//! The default resizer of Jimp 0.22, byte for byte: across, then down.

use super::image::{Image, ImageError};
use crate::geometry::Size;

/// A pixel between the two passes.
type Blend = [f32; 4];

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Copy,
    Average,
    Interpolate,
}

/// The source pixels that make one target pixel.
struct Taps {
    first: usize,
    weights: Vec<f64>,
}

/// How one direction is resized.
struct Pass {
    method: Method,
    ratio: f64,
    taps: Vec<Taps>,
}

impl Pass {
    /// `stride` is the number of samples from one source pixel to the next. Jimp keeps its
    /// position in samples, so the rounding of its weights depends on it.
    fn new(from: u32, to: u32, stride: u32) -> Self {
        let ratio = f64::from(from) / f64::from(to);
        let (from, to) = (from as usize, to as usize);
        let (method, taps) = match from.cmp(&to) {
            std::cmp::Ordering::Equal => (Method::Copy, (0..to).map(Taps::single).collect()),
            std::cmp::Ordering::Greater => {
                (Method::Average, overlaps(from, to, ratio, stride.into()))
            }
            std::cmp::Ordering::Less => (Method::Interpolate, interpolation(from, to, ratio)),
        };
        Self { method, ratio, taps }
    }

    #[inline]
    fn blend(&self, target: usize, source: impl Fn(usize) -> Blend) -> [f64; 4] {
        let Taps { first, weights } = &self.taps[target];
        let taps = weights.iter().zip(*first..).map(|(&weight, index)| (weight, source(index)));
        if self.method != Method::Average {
            let add = |sum: [f64; 4], (weight, pixel): (f64, Blend)| {
                [0, 1, 2, 3].map(|c| sum[c] + f64::from(pixel[c]) * weight)
            };
            return taps.fold([0.0; 4], add);
        }
        let (mut sum, mut visible) = ([0f32; 4], 0.0);
        for (weight, pixel) in taps.filter(|(_, pixel)| pixel[3] != 0.0) {
            sum = [0, 1, 2, 3].map(|c| (f64::from(sum[c]) + f64::from(pixel[c]) * weight) as f32);
            visible += weight;
        }
        let colour = if visible == 0.0 { 0.0 } else { 1.0 / visible };
        let scales = [colour, colour, colour, 1.0 / self.ratio];
        [0, 1, 2, 3].map(|c| f64::from(sum[c]) * scales[c])
    }
}

impl Taps {
    fn single(first: usize) -> Self {
        Self { first, weights: vec![1.0] }
    }
}

fn overlaps(from: usize, to: usize, ratio: f64, stride: f64) -> Vec<Taps> {
    let (mut index, mut position) = (0, 0.0);
    let next = |_| {
        let mut taps = Taps { first: index, weights: Vec::new() };
        let mut wanted = ratio;
        while wanted > 0.0 && index < from {
            let left = 1.0 + index as f64 * stride - position;
            taps.weights.push(wanted.min(left));
            if wanted < left {
                position += wanted;
                break;
            }
            index += 1;
            position = index as f64 * stride;
            wanted -= left;
        }
        taps
    };
    (0..to).map(next).collect()
}

fn interpolation(from: usize, to: usize, ratio: f64) -> Vec<Taps> {
    let mut taps = Vec::with_capacity(to);
    let mut position = 0.0;
    while position < 1.0 / 3.0 {
        taps.push(Taps::single(0));
        position += ratio;
    }
    position -= 1.0 / 3.0;
    while position < (from - 1) as f64 {
        let fraction = position.fract();
        taps.push(Taps { first: position as usize, weights: vec![1.0 - fraction, fraction] });
        position += ratio;
    }
    taps.resize_with(to, || Taps::single(from - 1));
    taps
}

impl Image {
    /// Resizes as the TestDriver SDK does, to any size. A side of 0 becomes 1.
    pub fn shrink(&self, size: Size) -> Result<Image, ImageError> {
        let size = Size::new(size.width.max(1), size.height.max(1));
        Image::check_size(size)?;
        let across = Pass::new(self.size().width, size.width, 4);
        let down = Pass::new(self.size().height, size.height, size.width * 4);
        let width = size.width as usize;
        let mut narrow = Vec::new();
        for y in 0..self.size().height as usize {
            let row = self.row(y);
            narrow.extend(
                (0..width).map(|x| across.blend(x, |i| row[i].map(f32::from)).map(|v| v as f32)),
            );
        }
        let mut rgba = Vec::with_capacity(size.area() as usize * 4);
        for y in 0..size.height as usize {
            for x in 0..width {
                let pixel = down.blend(y, |i| narrow[i * width + x]);
                rgba.extend(
                    pixel.map(|v| if down.method == Method::Copy { v } else { v.round() } as u8),
                );
            }
        }
        Image::from_rgba(size, rgba)
    }
}
