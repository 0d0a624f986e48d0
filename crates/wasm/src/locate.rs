//! Finding a crop on a screen.

use stillframe_core::pixels;
use wasm_bindgen::prelude::*;

use crate::frame::Pixels;

/// The match, as JSON.
#[wasm_bindgen]
pub fn locate(screen: &Pixels, crop: &Pixels) -> Result<String, JsError> {
    Ok(serde_json::to_string(&pixels::locate(screen.image(), crop.image())?)?)
}

#[wasm_bindgen(js_name = scoreAt)]
pub fn score_at(screen: &Pixels, crop: &Pixels, x: u32, y: u32) -> Result<f64, JsError> {
    let (screen, crop) = (screen.image(), crop.image());
    pixels::score_at(screen, crop, x, y).ok_or_else(|| {
        let (crop, screen) = (crop.size(), screen.size());
        JsError::new(&format!("the crop ({crop}) does not fit on the screen ({screen}) at {x},{y}"))
    })
}
