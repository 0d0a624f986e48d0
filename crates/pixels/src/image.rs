use std::fmt;

use crate::geometry::{Rect, Size};

/// Three 8K screens, or a page 1,920 pixels wide and 52,000 tall.
pub const MAX_PIXELS: u64 = 100_000_000;
pub const MAX_SIDE: u32 = 65_535;

/// Red, green, blue and alpha.
pub type Pixel = [u8; 4];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    #[error("this is not a PNG, JPEG or WebP image; save it as one of those")]
    UnknownFormat,
    #[error("this is a Git LFS pointer, and not the image; run `git lfs pull`")]
    LfsPointer,
    #[error("this holds only what changed in a session's frame; get that with `stillframe frame`")]
    Tiles,
    #[error("the image is damaged or cut short ({0}); capture or copy it again")]
    Damaged(String),
    #[error("an image of {0} has no pixels; give a width and a height of 1 or more")]
    Empty(Size),
    #[error(
        "an image of {0} is past the limit of {megapixels} megapixels and {MAX_SIDE} pixels a \
         side; crop it or scale it down",
        megapixels = MAX_PIXELS / 1_000_000
    )]
    TooLarge(Size),
    #[error("RGBA pixels of {size} take {} bytes, but {bytes} were given", size.area() * 4)]
    WrongLength { size: Size, bytes: usize },
    #[error("the box is empty ({0}); give it a width and a height of 1 or more")]
    EmptyBox(Size),
    #[error(
        "the box {},{},{},{} reaches outside the {size} image; keep it within the image",
        rect.x, rect.y, rect.width, rect.height
    )]
    BoxOutside { rect: Rect, size: Size },
}

/// Decoded RGBA pixels, row by row with no padding. Never empty.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    size: Size,
    rgba: Vec<u8>,
}

impl Image {
    pub fn from_rgba(size: Size, rgba: Vec<u8>) -> Result<Self, ImageError> {
        Self::check_size(size)?;
        if rgba.len() as u64 != size.area() * 4 {
            return Err(ImageError::WrongLength { size, bytes: rgba.len() });
        }
        Ok(Self { size, rgba })
    }

    /// Clear black. The size must be one that an image may have.
    pub fn blank(size: Size) -> Self {
        Self { size, rgba: vec![0; size.area() as usize * 4] }
    }

    /// Whether an image may have this size. Ask before allocating one.
    pub fn check_size(size: Size) -> Result<(), ImageError> {
        if size.area() == 0 {
            Err(ImageError::Empty(size))
        } else if size.area() > MAX_PIXELS || size.width.max(size.height) > MAX_SIDE {
            Err(ImageError::TooLarge(size))
        } else {
            Ok(())
        }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    pub fn into_rgba(self) -> Vec<u8> {
        self.rgba
    }

    pub fn crop(&self, rect: Rect) -> Result<Self, ImageError> {
        self.check_box(rect)?;
        let mut rgba = Vec::with_capacity(rect.area() as usize * 4);
        for row in self.rows_in(rect) {
            rgba.extend_from_slice(row.as_flattened());
        }
        Ok(Self { size: rect.size(), rgba })
    }

    /// Whether it has one colour throughout, whatever its alpha.
    pub fn is_flat(&self) -> bool {
        self.pixels().windows(2).all(|pair| pair[0][..3] == pair[1][..3])
    }

    fn check_box(&self, rect: Rect) -> Result<(), ImageError> {
        if rect.is_empty() {
            Err(ImageError::EmptyBox(rect.size()))
        } else if !self.size.bounds().contains(rect) {
            Err(ImageError::BoxOutside { rect, size: self.size })
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn pixels(&self) -> &[Pixel] {
        self.rgba.as_chunks().0
    }

    /// For every `stride`th column, the rows in which its pixel is not the one above it.
    pub fn changes_down(&self, stride: u32) -> Vec<Vec<u32>> {
        let mut columns = vec![Vec::new(); self.size.width.div_ceil(stride) as usize];
        // Row by row, as memory is read far faster along than down.
        for y in 1..self.size.height {
            let (above, row) = (self.row(y as usize - 1), self.row(y as usize));
            for (column, x) in columns.iter_mut().zip((0..).step_by(stride as usize)) {
                if u32::from_ne_bytes(above[x]) != u32::from_ne_bytes(row[x]) {
                    column.push(y);
                }
            }
        }
        columns
    }

    pub(crate) fn pixels_mut(&mut self) -> &mut [Pixel] {
        self.rgba.as_chunks_mut().0
    }

    /// Equal for images with the same size and pixels, and otherwise by a chance of one in 2^128.
    pub fn digest(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128_with_seed(&self.rgba, self.size.width.into())
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[Pixel] {
        let width = self.size.width as usize;
        &self.pixels()[y * width..][..width]
    }

    /// The box must lie within the image.
    pub fn rows_in(&self, rect: Rect) -> impl Iterator<Item = &[Pixel]> {
        let columns = rect.x as usize..rect.right() as usize;
        (rect.y..rect.bottom()).map(move |y| &self.row(y as usize)[columns.clone()])
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Image({})", self.size)
    }
}

/// For two stretches of one length. In wasm, `==` would go byte by byte.
pub fn are_equal(a: &[Pixel], b: &[Pixel]) -> bool {
    a.iter()
        .zip(b)
        .fold(0, |changed, (a, b)| changed | u32::from_ne_bytes(*a) ^ u32::from_ne_bytes(*b))
        == 0
}
