//! The kernels written as plainly as they can be.

use crate::{
    Image,
    geometry::{Rect, Size},
};

pub fn score(screen: &Image, crop: &Image, x: u32, y: u32) -> f64 {
    let centred = |image: &Image| -> Vec<f64> {
        let channel = |c: usize| {
            let levels = image.pixels().iter().map(move |pixel| f64::from(pixel[c]));
            let mean = levels.clone().sum::<f64>() / image.pixels().len() as f64;
            levels.map(move |level| level - mean)
        };
        (0..3).flat_map(channel).collect()
    };
    let place = screen.crop(Rect::new(x, y, crop.size().width, crop.size().height)).unwrap();
    let (seen, wanted) = (centred(&place), centred(crop));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    match (dot(&wanted, &wanted), dot(&seen, &seen)) {
        (0.0, _) => 1.0,
        (_, 0.0) => 0.0,
        (wanted_energy, seen_energy) => dot(&seen, &wanted) / (wanted_energy * seen_energy).sqrt(),
    }
}

pub fn resize(image: &Image, size: Size) -> Vec<u8> {
    let (width, height) = (size.width as usize, size.height as usize);
    let narrow: Vec<Vec<[f64; 4]>> = (image.rows_in(image.size().bounds()))
        .map(|row| resize_line(row.iter().map(|pixel| pixel.map(f64::from)).collect(), width, 4))
        .map(|row| row.iter().map(|pixel| pixel.map(|value| f64::from(value as f32))).collect())
        .collect();
    let columns: Vec<_> = (0..width)
        .map(|x| resize_line(narrow.iter().map(|row| row[x]).collect(), height, width * 4))
        .collect();
    let byte = |value: f64| if height == narrow.len() { value as u8 } else { value.round() as u8 };
    (0..height).flat_map(|y| columns.iter().flat_map(move |column| column[y].map(byte))).collect()
}

fn resize_line(line: Vec<[f64; 4]>, length: usize, stride: usize) -> Vec<[f64; 4]> {
    let ratio = line.len() as f64 / length as f64;
    let mut result = Vec::new();
    if ratio == 1.0 {
        return line;
    }
    if ratio < 1.0 {
        let mut at = 0.0;
        while at < 1.0 / 3.0 {
            result.push(line[0]);
            at += ratio;
        }
        at -= 1.0 / 3.0;
        while at < (line.len() - 1) as f64 {
            let (a, b, share) = (line[at as usize], line[at as usize + 1], at % 1.0);
            result.push([0, 1, 2, 3].map(|c| a[c] * (1.0 - share) + b[c] * share));
            at += ratio;
        }
        result.resize(length, line[line.len() - 1]);
        return result;
    }

    let (mut index, mut at) = (0, 0.0);
    for _ in 0..length {
        let (mut sum, mut visible, mut wanted) = ([0f32; 4], 0.0, ratio);
        while wanted > 0.0 && index < line.len() {
            let left = (1 + index * stride) as f64 - at;
            let weight = wanted.min(left);
            if line[index][3] != 0.0 {
                sum = [0, 1, 2, 3].map(|c| (f64::from(sum[c]) + line[index][c] * weight) as f32);
                visible += weight;
            }
            if wanted >= left {
                index += 1;
                at = (index * stride) as f64;
            } else {
                at += wanted;
            }
            wanted -= weight;
        }
        let scale = |c| if c == 3 || visible == 0.0 { 1.0 / ratio } else { 1.0 / visible };
        result.push([0, 1, 2, 3].map(|c| f64::from(sum[c]) * scale(c)));
    }
    result
}
