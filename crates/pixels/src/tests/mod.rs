//! Seeded property tests that hold each vector kernel to a plain reference, at every vector width.

mod reference;

use std::cell::Cell;

use fastrand::Rng;
use fearless_simd::Level;

use super::*;
use crate::geometry::{Rect, Size};

thread_local! {
    pub static LEVEL: Cell<Option<Level>> = const { Cell::new(None) };
}

fn at_every_level(check: impl Fn()) {
    let widest = Level::new();
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [Some(widest)];
    #[cfg(target_arch = "x86_64")]
    let levels = [
        Some(widest),
        widest.as_avx2().map(Level::Avx2),
        widest.as_sse4_2().map(Level::Sse4_2),
        widest.as_sse2().map(Level::Sse2),
    ];
    for level in levels.into_iter().flatten() {
        LEVEL.set(Some(level));
        check();
    }
}

fn any_rect(random: &mut Rng, within: Size) -> Rect {
    let (x, y) = (random.u32(..within.width), random.u32(..within.height));
    Rect::new(x, y, random.u32(1..=within.width - x), random.u32(1..=within.height - y))
}

/// Paints flat boxes, strokes, speckle and noise in a few colours, so that neighbours often tie.
fn paint(random: &mut Rng, image: &Image, strokes: usize, translucent: bool) -> Image {
    let color = |random: &mut Rng| {
        let alpha = if translucent { [255, 255, 0, random.u8(..)][random.usize(..4)] } else { 255 };
        [random.u8(..), random.u8(..), random.u8(..), alpha]
    };
    let palette: Vec<_> = (0..4).map(|_| color(random)).collect();
    let (size, mut pixels) = (image.size(), image.pixels().to_vec());
    for _ in 0..strokes {
        let (mut rect, style, ink) = (any_rect(random, size), random.u8(..7), random.usize(..4));
        match random.u8(..6) {
            0 => rect.width = 1,
            1 => rect.height = 1,
            2 => rect = size.bounds(),
            _ => {}
        }
        for y in rect.y..rect.bottom() {
            for x in rect.x..rect.right() {
                let pixel = &mut pixels[(y * size.width + x) as usize];
                match style {
                    0 => *pixel = color(random),
                    1 => *pixel = palette[random.usize(..4)],
                    2 if random.u8(..3) > 0 => {}
                    2 => *pixel = palette[random.usize(..4)],
                    3 => (0..3).for_each(|c| pixel[c] = pixel[c].saturating_add(random.u8(20..32))),
                    _ => *pixel = palette[ink],
                }
            }
        }
    }
    Image::from_rgba(size, pixels.into_flattened()).unwrap()
}

fn any_image(random: &mut Rng, largest: Size, translucent: bool) -> Image {
    let size = Size::new(random.u32(1..=largest.width), random.u32(1..=largest.height));
    let white = Image::from_rgba(size, vec![255; size.area() as usize * 4]).unwrap();
    paint(random, &white, 6, translucent)
}

/// Each cell's count and bounds.
fn cells(points: &[Rect]) -> Vec<(u32, Rect)> {
    let cell = |point: &Rect| (point.y / CELL_SIDE, point.x / CELL_SIDE);
    let mut points = points.to_vec();
    points.sort_by_key(cell);
    let summary =
        |group: &[Rect]| (group.len() as u32, group.iter().copied().reduce(Rect::union).unwrap());
    points.chunk_by(|a, b| cell(a) == cell(b)).map(summary).collect()
}

#[test]
fn comparing_finds_the_pixels_that_the_reference_does() {
    let mut random = Rng::with_seed(1);
    for case in 0..1500 {
        let a = any_image(&mut random, Size::new(70, 36), case % 5 == 0);
        let b = paint(&mut random, &a, 3, case % 5 == 0);
        let options = DiffOptions {
            threshold: [0.1, 0.1, 0.0, 1.0, random.f64() * 0.5][random.usize(..5)],
            include_aa: case % 7 == 0,
            ignore: (0..case % 3).map(|_| any_rect(&mut random, Size::new(80, 40))).collect(),
        };
        let tolerance = random.u8(..40);
        let (mut counted, mut raw) = (Vec::new(), Vec::new());
        for (index, (p, q)) in a.pixels().iter().zip(b.pixels()).enumerate() {
            let (x, y) = (index % a.size().width as usize, index / a.size().width as usize);
            let point = Rect::new(x as u32, y as u32, 1, 1);
            if options.ignore.iter().any(|rect| rect.contains(point)) {
                continue;
            }
            if metric::distance(*p, *q, index) > metric::distance_limit(options.threshold)
                && (options.include_aa || !metric::is_anti_aliased(&a, &b, x, y))
            {
                counted.push(point);
            }
            if (0..4).any(|c| p[c].abs_diff(q[c]) > tolerance) {
                raw.push(point);
            }
        }
        at_every_level(|| {
            let found = compare(&a, &b, &options, tolerance).unwrap();
            let summary = |changes: &Changes| -> Vec<_> {
                changes.cells().iter().map(|cell| (cell.pixels(), cell.bounds())).collect()
            };
            assert_eq!(summary(&found.counted), cells(&counted), "case {case}");
            assert_eq!(summary(&found.raw), cells(&raw), "case {case}");
            assert_eq!(diff(&a, &b, &options).unwrap().pixels, counted.len() as u64, "case {case}");
        });
    }
}

#[test]
fn a_threshold_right_at_a_distance_is_decided_exactly() {
    let mut random = Rng::with_seed(2);
    for _ in 0..2000 {
        let [a, b] = [0, 1].map(|_| [random.u8(..), random.u8(..), random.u8(..), 255]);
        let distance = metric::distance(a, b, 0);
        let [a, b] = [a, b].map(|pixel| Image::from_rgba(Size::new(1, 1), pixel.into()).unwrap());
        let edge = (distance / 35215.0).sqrt();
        for threshold in [edge.next_down(), edge, edge.next_up()] {
            let expected = u64::from(distance > metric::distance_limit(threshold));
            let options = DiffOptions { threshold, ..Default::default() };
            assert_eq!(diff(&a, &b, &options).unwrap().pixels, expected);
        }
    }
}

#[test]
fn resizing_gives_the_bytes_of_the_reference() {
    let mut random = Rng::with_seed(3);
    for case in 0..900 {
        let image = any_image(&mut random, Size::new(90, 50), case % 4 == 0);
        let mut side = |from: u32| {
            [from / 4, from / 4, from / 2, from, random.u32(1..100)][random.usize(..5)].max(1)
        };
        let size = Size::new(side(image.size().width), side(image.size().height));
        let expected = reference::resize(&image, size);
        at_every_level(|| assert!(image.shrink(size).unwrap().rgba() == expected, "case {case}"));
    }
}

#[test]
fn locating_finds_the_best_score_of_the_reference() {
    let mut random = Rng::with_seed(5);
    for case in 0..200 {
        let before = any_image(&mut random, Size::new(90, 50), case % 9 == 0);
        let crop = before.crop(any_rect(&mut random, before.size())).unwrap();
        let screen = paint(&mut random, &before, case % 4, false);
        let rows = 0..=screen.size().height - crop.size().height;
        let places =
            rows.flat_map(|y| (0..=screen.size().width - crop.size().width).map(move |x| (x, y)));
        let best = places.map(|(x, y)| reference::score(&screen, &crop, x, y)).fold(-1.0, f64::max);
        at_every_level(|| {
            for found in
                [locate(&screen, &crop).unwrap(), ScoreMap::new(&screen, &crop).unwrap().best()]
            {
                let there = reference::score(&screen, &crop, found.x, found.y);
                assert!((found.score - best).abs() < 1e-9, "case {case}: {found:?}, not {best}");
                assert!((found.score - there).abs() < 1e-9, "case {case}: {found:?}, not {there}");
            }
        });
    }
}

#[test]
fn a_crop_larger_than_one_piece_is_found() {
    let mut random = Rng::with_seed(6);
    let size = Size::new(1100, 1060);
    let noise = (0..size.area() * 4).map(|_| random.u8(..)).collect();
    let screen = Image::from_rgba(size, noise).unwrap();
    let crop = screen.crop(Rect::new(31, 7, 1050, 1040)).unwrap();
    assert_eq!(ScoreMap::new(&screen, &crop).unwrap().best(), Match { x: 31, y: 7, score: 1.0 });
}

#[test]
fn the_fast_png_path_undoes_every_filter() {
    use png::{ColorType, Filter};

    let mut random = Rng::with_seed(7);
    let filters =
        [Filter::NoFilter, Filter::Sub, Filter::Up, Filter::Avg, Filter::Paeth, Filter::Adaptive];
    for case in 0..360 {
        let color =
            if (case / filters.len()).is_multiple_of(2) { ColorType::Rgb } else { ColorType::Rgba };
        let largest = if case < 24 { Size::new(900, 300) } else { Size::new(90, 20) };
        let mut image = any_image(&mut random, largest, color == ColorType::Rgba);
        // Some rows repeat the one above, wholly or but for their last pixel.
        let width = image.size().width as usize;
        for y in 1..image.size().height as usize {
            let length = [0, width - 1, width][random.usize(..3)];
            image.pixels_mut().copy_within((y - 1) * width..(y - 1) * width + length, y * width);
        }
        let samples: Vec<u8> =
            image.pixels().iter().flat_map(|p| &p[..color.samples()]).copied().collect();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, image.size().width, image.size().height);
        encoder.set_color(color);
        encoder.set_filter(filters[case % filters.len()]);
        encoder.write_header().unwrap().write_image_data(&samples).unwrap();
        at_every_level(|| {
            let decoded = screenshot_png::decode(&file, image.size(), color.samples());
            assert!(decoded.as_deref() == Some(image.pixels()), "case {case}");
        });

        let damaged = random.usize(..file.len());
        file[damaged] ^= 1 << random.u8(..8);
        assert!(!Image::decode(&file).is_ok_and(|decoded| decoded != image), "case {case}");
    }
}

#[test]
fn an_encoded_png_is_read_back_by_the_general_decoder() {
    let mut random = Rng::with_seed(9);
    for case in 0..200 {
        let image = any_image(&mut random, Size::new(70, 20), case % 2 == 0);
        at_every_level(|| {
            let mut decoder = png::Decoder::new(std::io::Cursor::new(image.encode_png()));
            decoder.ignore_checksums(false);
            let (mut reader, mut rgba) =
                (decoder.read_info().unwrap(), vec![0; image.rgba().len()]);
            reader.next_frame(&mut rgba).unwrap();
            reader.finish().unwrap();
            assert!(rgba == image.rgba(), "case {case}");
        });
    }
}
