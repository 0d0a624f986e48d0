use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use stillframe_core::{
    geometry::{Rect, Size},
    pixels::Image,
};

pub fn corpus() -> PathBuf {
    let bundled = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/corpus");
    env::var_os("STILLFRAME_CORPUS").map_or(bundled, PathBuf::from)
}

pub fn public(folder: &str) -> PathBuf {
    PathBuf::from(env::var_os("STILLFRAME_PUBLIC").expect("STILLFRAME_PUBLIC is set")).join(folder)
}

pub fn json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

pub fn image(path: &Path) -> Image {
    Image::decode(&fs::read(path).unwrap()).unwrap()
}

/// The image that a field of a JSON file names.
pub fn named(folder: &Path, name: &Value) -> Image {
    image(&folder.join(name.as_str().unwrap()))
}

pub fn white(width: u32, height: u32) -> Image {
    Image::from_rgba(Size::new(width, height), vec![255; (width * height * 4) as usize]).unwrap()
}

/// A copy with each pixel in `rect` replaced. `paint` is given its place in the box and its colour.
pub fn painted(image: &Image, rect: Rect, paint: impl Fn(u32, u32, [u8; 4]) -> [u8; 4]) -> Image {
    let mut rgba = image.rgba().to_vec();
    for (x, y) in (0..rect.height).flat_map(|y| (0..rect.width).map(move |x| (x, y))) {
        let index = (rect.y + y) * image.size().width + rect.x + x;
        let pixel = &mut rgba.as_chunks_mut().0[index as usize];
        *pixel = paint(x, y, *pixel);
    }
    Image::from_rgba(image.size(), rgba).unwrap()
}

pub fn filled(image: &Image, rect: Rect, color: [u8; 4]) -> Image {
    painted(image, rect, |_, _, _| color)
}

/// A copy with the pixels of `part` drawn again at another place.
pub fn pasted(image: &Image, part: &Image, x: u32, y: u32) -> Image {
    let Size { width, height } = part.size();
    let pixels = part.rgba().as_chunks().0;
    painted(image, Rect::new(x, y, width, height), |x, y, _| pixels[(y * width + x) as usize])
}
