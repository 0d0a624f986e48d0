use fastrand::Rng;

use super::{Encoder, Head, TileFile, TileMap};
use crate::{
    DiffOptions, Image, compare, compare_rows,
    geometry::{Rect, Size},
};

/// Repaints a box with one colour, a few, a slope, noise or translucent noise.
fn scribble(image: &mut Image, random: &mut Rng) {
    let Size { width, height } = image.size();
    let (x, y) = (random.u32(..width), random.u32(..height));
    let rect =
        Rect::new(x, y, random.u32(1..=40).min(width - x), random.u32(1..=40).min(height - y));
    let (kind, base) = (random.u8(..5), random.u8(..));
    for (y, x) in (rect.y..rect.bottom()).flat_map(|y| (rect.x..rect.right()).map(move |x| (y, x)))
    {
        image.pixels_mut()[(y * width + x) as usize] = match kind {
            0 => [base, 0, 9, 255],
            1 => [random.u8(..4), base, 0, 255],
            2 => [x as u8, (y * 3) as u8, base, 255],
            3 => [random.u8(..), random.u8(..), random.u8(..), 255],
            _ => random.u32(..).to_le_bytes(),
        };
    }
}

/// Files are named by their index.
fn decode(files: &[TileFile], index: usize) -> (TileMap, Image) {
    let file = &files[index];
    let mut map = TileMap::blank(file.head.size);
    let base =
        file.head.sources.first().filter(|_| !file.is_whole()).map(|it| &files[it.name as usize]);
    assert!(base.unwrap_or(file).is_whole());
    base.into_iter().chain([file]).for_each(|file| file.place(&mut map, |link| link.name as u32));
    let mut image = Image::blank(map.size);
    for (cell, tile) in map.tiles.iter().enumerate() {
        files[tile.file as usize].paint(tile.index, &mut image, cell).unwrap();
    }
    (map, image)
}

fn film(seed: u64, size: Size, length: usize) -> (Vec<Image>, Vec<Vec<u8>>) {
    let (mut random, mut encoder, mut frames) =
        (Rng::with_seed(seed), Encoder::default(), vec![Image::blank(size)]);
    for _ in 1..length {
        let from =
            if random.u8(..8) == 0 { random.usize(..frames.len()) } else { frames.len() - 1 };
        let mut next = frames[from].clone();
        scribble(&mut next, &mut random);
        frames.push(next);
    }
    let files =
        (0..).zip(&frames).map(|(name, frame)| encoder.encode(name, frame.clone())).collect();
    (frames, files)
}

#[test]
fn every_frame_comes_back_whole_and_differs_only_in_its_changed_rows() {
    for (seed, width, height, length) in
        [(1, 1, 1, 9), (2, 33, 31, 520), (3, 400, 300, 250), (4, 64, 97, 60)]
    {
        let (frames, files) = film(seed, Size::new(width, height), length);
        let files: Vec<_> = files.iter().map(|bytes| TileFile::read(bytes).unwrap()).collect();
        let small = Size::new(width.div_ceil(3), height.div_ceil(4));
        let (mut last_map, mut last) = decode(&files, 0);
        for (index, frame) in frames.iter().enumerate() {
            let (map, image) = decode(&files, index);
            assert_eq!(&image, frame, "frame {index} of seed {seed}");
            let (rows, options) = (map.changed_rows(&last_map).unwrap(), DiffOptions::default());
            assert_eq!(
                compare_rows(&last, &image, &options, 0, &rows),
                compare(&last, &image, &options, 0)
            );
            assert_eq!(
                image.shrink_over(last.shrink(small).unwrap(), &rows),
                image.shrink(small).unwrap()
            );
            (last_map, last) = (map, image);
        }
    }
}

#[test]
fn a_frame_that_was_seen_before_costs_no_pixels() {
    let (frames, _) = film(5, Size::new(320, 200), 200);
    let mut encoder = Encoder::default();
    let sizes = [199, 0, 199]
        .map(|at| frames[at].clone())
        .into_iter()
        .zip(0..)
        .map(|(frame, name)| encoder.encode(name, frame).len());
    let sizes: Vec<_> = sizes.collect();
    assert!(sizes[0] > 10_000 && sizes[2] < 100, "{sizes:?}");
}

#[test]
fn damage_is_an_error() {
    let (_, files) = film(6, Size::new(70, 40), 12);
    let mut random = Rng::with_seed(7);
    for whole in &files {
        assert!((0..whole.len()).all(|length| TileFile::read(&whole[..length]).is_err()));
        let mut bytes = whole.clone();
        bytes[random.usize(12..whole.len())] ^= 1 << random.u8(..8);
        assert!(TileFile::read(&bytes).is_err());
        assert_eq!(Head::read(whole).unwrap().size, Size::new(70, 40));
    }
}
