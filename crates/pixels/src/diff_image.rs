//! The picture of a difference, as pixelmatch 7.1 draws it.

use serde::{Deserialize, Serialize};

use super::{
    diff_options::{DiffError, DiffOptions},
    image::{Image, Pixel},
    metric::{brightness, channel_deltas},
    scan::{Scanner, columns},
};

/// The drawing options of pixelmatch, under its names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DiffStyle {
    /// How strongly the first image shows behind the differences, from 0 to 1.
    pub alpha: f64,
    pub aa_color: [u8; 3],
    pub diff_color: [u8; 3],
    /// For pixels that became darker.
    pub diff_color_alt: Option<[u8; 3]>,
    /// Draw the counted pixels alone, on a transparent background.
    pub diff_mask: bool,
}

impl Default for DiffStyle {
    fn default() -> Self {
        Self {
            alpha: 0.1,
            aa_color: [255, 255, 0],
            diff_color: [255, 0, 0],
            diff_color_alt: None,
            diff_mask: false,
        }
    }
}

pub fn diff_image(
    a: &Image,
    b: &Image,
    options: &DiffOptions,
    style: &DiffStyle,
) -> Result<Image, DiffError> {
    let mut scanner = Scanner::new(a, b, options, None)?;
    let mut pixels = if style.diff_mask {
        vec![[0; 4]; a.pixels().len()]
    } else {
        faded(a.pixels(), style.alpha)
    };
    let opaque = |[r, g, b]: [u8; 3]| [r, g, b, 255];
    while let Some(row) = scanner.next_row() {
        let start = row.y * a.size().width as usize;
        if !style.diff_mask {
            columns(&row.distant).for_each(|x| pixels[start + x] = opaque(style.aa_color));
        }
        for index in columns(&row.counted).map(|x| start + x) {
            let darker = |_: &_| {
                brightness(channel_deltas(a.pixels()[index], b.pixels()[index], index)) > 0.0
            };
            pixels[index] = opaque(style.diff_color_alt.filter(darker).unwrap_or(style.diff_color));
        }
    }
    Ok(Image::from_rgba(a.size(), pixels.into_flattened()).expect("it has the size of an image"))
}

fn faded(pixels: &[Pixel], alpha: f64) -> Vec<Pixel> {
    let mut result = Vec::with_capacity(pixels.len());
    for run in pixels.chunk_by(|a, b| a == b) {
        let [r, g, b, a] = run[0].map(f64::from);
        let grey = (255.0 + (brightness([r, g, b]) - 255.0) * alpha * a / 255.0) as u8;
        result.resize(result.len() + run.len(), [grey, grey, grey, 255]);
    }
    result
}
