//! The arguments that `diff` and `match` share.

use std::{fs, path::Path, thread};

use anyhow::{Context, Result};
use stillframe_core::{
    geometry::{ExactRect, Rect},
    pixels::Image,
};

/// Decodes both at once, as that is most of the time.
pub fn read_pair(a: &Path, b: &Path) -> Result<(Image, Image)> {
    let read = |path: &Path| {
        let decode = || anyhow::Ok(Image::decode(&fs::read(path)?)?);
        decode().with_context(|| format!("cannot read {}", path.display()))
    };
    thread::scope(|scope| {
        let second = scope.spawn(|| read(b));
        Ok((read(a)?, second.join().expect("decoding does not panic")?))
    })
}

/// Fractions are rounded outwards.
pub fn parse_box(text: &str) -> Result<Rect, &'static str> {
    let numbers =
        text.split(',').map(|part| part.trim().parse().ok().filter(|it: &f64| it.is_finite()));
    match numbers.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[x, y, width, height]) if width.min(height) >= 0.0 => {
            Ok(ExactRect { x, y, width, height }.into())
        }
        _ => Err("a box is its x, y, width and height, such as 353,596,112,37"),
    }
}
