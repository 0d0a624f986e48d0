use crate::geometry::Size;

/// Decoded RGBA pixels, row by row with no padding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    size: Size,
    rgba: Vec<u8>,
}

impl Image {
    pub fn size(&self) -> Size {
        self.size
    }

    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }
}
