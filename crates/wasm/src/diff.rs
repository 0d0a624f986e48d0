//! Comparing two frames. Options and results cross as JSON.

use serde::de::DeserializeOwned;
use stillframe_core::pixels;
use wasm_bindgen::prelude::*;

use crate::frame::Pixels;

#[wasm_bindgen]
pub fn diff(a: &Pixels, b: &Pixels, options: &str) -> Result<String, JsError> {
    Ok(serde_json::to_string(&pixels::diff(a.image(), b.image(), &parse(options)?)?)?)
}

#[wasm_bindgen(js_name = diffImage)]
pub fn diff_image(a: &Pixels, b: &Pixels, options: &str) -> Result<Pixels, JsError> {
    Ok(pixels::diff_image(a.image(), b.image(), &parse(options)?, &parse(options)?)?.into())
}

fn parse<T: DeserializeOwned>(options: &str) -> Result<T, JsError> {
    let refuse = |error| JsError::new(&format!("the options {options} are not valid: {error}"));
    serde_json::from_str(options).map_err(refuse)
}
