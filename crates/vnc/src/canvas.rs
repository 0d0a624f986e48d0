//! The screen as the server has painted it so far.

use stillframe_core::{
    geometry::{Rect, Size},
    pixels::Image,
};

use crate::Error;

pub type Pixel = [u8; 4];

/// From the red, green and blue that start the bytes.
pub fn opaque(bytes: &[u8]) -> Pixel {
    [bytes[0], bytes[1], bytes[2], u8::MAX]
}

pub struct Canvas {
    size: Size,
    pixels: Vec<Pixel>,
    changed: bool,
}

impl Canvas {
    pub fn new(size: Size) -> Result<Self, Error> {
        Image::check_size(size).map_err(|error| Error::Screen(error.to_string()))?;
        Ok(Self { size, pixels: vec![opaque(&[0; 3]); size.area() as usize], changed: true })
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn check(&self, area: Rect) -> Result<Rect, Error> {
        let inside = self.size.bounds().contains(area);
        inside.then_some(area).ok_or(Error::Malformed("pixels outside its screen"))
    }

    /// The area must have been checked, and the pixels must fill it.
    pub fn paint(&mut self, area: Rect, pixels: &[Pixel]) {
        for (y, new) in (area.y..).zip(pixels.chunks_exact(area.width.max(1) as usize)) {
            let row = &mut self.pixels[(y * self.size.width + area.x) as usize..][..new.len()];
            self.changed = self.changed || row != new;
            row.copy_from_slice(new);
        }
    }

    pub fn read(&self, area: Rect) -> Vec<Pixel> {
        let row =
            |y| &self.pixels[(y * self.size.width + area.x) as usize..][..area.width as usize];
        (area.y..area.bottom()).map(row).collect::<Vec<_>>().concat()
    }

    /// The screen, if it has changed since this was last asked.
    pub fn take_change(&mut self) -> Option<Image> {
        std::mem::take(&mut self.changed).then(|| {
            Image::from_rgba(self.size, self.pixels.as_flattened().to_vec())
                .expect("its size was checked")
        })
    }
}
