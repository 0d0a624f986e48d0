//! The pixels behind a `Frame`. `js/frame.ts` checks the types of the arguments.

use std::rc::Rc;

use js_sys::Uint8Array;
use stillframe_core::{
    geometry::{Rect, Size},
    pixels::Image,
};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Pixels(Rc<Image>);

impl From<Image> for Pixels {
    fn from(image: Image) -> Self {
        Self(Rc::new(image))
    }
}

impl Pixels {
    pub(crate) fn image(&self) -> &Rc<Image> {
        &self.0
    }
}

#[wasm_bindgen]
impl Pixels {
    pub fn decode(file: &[u8]) -> Result<Pixels, JsError> {
        Ok(Image::decode(file)?.into())
    }

    #[wasm_bindgen(js_name = fromRgba)]
    pub fn from_rgba(rgba: &Uint8Array, width: u32, height: u32) -> Result<Pixels, JsError> {
        let size = Size::new(width, height);
        Image::check_size(size)?;
        Ok(Image::from_rgba(size, rgba.to_vec())?.into())
    }

    pub fn width(&self) -> u32 {
        self.0.size().width
    }

    pub fn height(&self) -> u32 {
        self.0.size().height
    }

    pub fn rgba(&self) -> Uint8Array {
        self.0.rgba().into()
    }

    pub fn png(&self) -> Vec<u8> {
        self.0.encode_png()
    }

    pub fn shrink(&self, width: u32, height: u32) -> Result<Pixels, JsError> {
        let size = Size::new(width, height);
        Image::check_size(size)?;
        Ok(self.0.shrink(size)?.into())
    }

    pub fn crop(&self, x: u32, y: u32, width: u32, height: u32) -> Result<Pixels, JsError> {
        Ok(self.0.crop(Rect::new(x, y, width, height))?.into())
    }
}
