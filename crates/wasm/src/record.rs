//! What the recorder needs of the session format and of the SDK's options.

use stillframe_core::{
    geometry::Size,
    options::{ActionOptions, Switches},
    pixels::Header,
};
use stillframe_session::Record;
use wasm_bindgen::prelude::*;

/// A record's line, with options and replies cut down to their named fields.
#[wasm_bindgen(js_name = sessionLine)]
pub fn session_line(record_json: &str) -> Result<String, JsError> {
    let record: Record = serde_json::from_str(record_json)?;
    Ok(record.checked().map_err(|fault| JsError::new(&fault))?.to_line())
}

/// Whether the SDK's wait after a command looks at the network.
#[wasm_bindgen(js_name = checksNetwork)]
pub fn checks_network(client_json: &str, command_json: &str) -> Result<bool, JsError> {
    let client = Switches::of_client(&client_json.parse()?);
    let switches = ActionOptions::parse(&command_json.parse()?).switches(client);
    Ok(switches.enabled && switches.network)
}

/// Whether an image file could be a screen of this size, scaled.
#[wasm_bindgen(js_name = hasShapeOf)]
pub fn has_shape_of(file: &[u8], width: u32, height: u32) -> Result<bool, JsError> {
    Ok(Header::read(file)?.size.has_shape_of(Size::new(width, height)))
}
