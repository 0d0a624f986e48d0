//! What the recorder needs of the session format and of the SDK's options.

use stillframe_core::{
    geometry::Size,
    options::{ActionOptions, Switches},
    pixels::Header,
};
use stillframe_session::{Packer, Record, Thinner};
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

/// Packs a recorder's screenshots, and thins its frames.
#[wasm_bindgen]
#[derive(Default)]
pub struct FrameStore {
    packer: Packer,
    thinner: Thinner<JsValue>,
}

#[wasm_bindgen]
impl FrameStore {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = nameOf)]
    pub fn name_of(image: &[u8]) -> String {
        Packer::name(image)
    }

    /// The file for an image whose name is not taken yet.
    pub fn pack(&mut self, name: &str, image: &[u8], t: f64) -> Vec<u8> {
        let file = self.packer.pack(name, image).into_owned();
        self.thinner.spend(t, file.len());
        file
    }

    /// Call it when a file could not be stored, so that no later one needs it.
    pub fn forget(&mut self) {
        self.packer = Packer::default();
    }

    /// Gives the lines that say so, if an earlier frame is left out.
    pub fn hold(&mut self, t: f64, is_look: bool, frame: JsValue) -> Vec<String> {
        self.thinner.hold(t, is_look, frame).iter().map(Record::to_line).collect()
    }

    /// The frame to store now, or `undefined`.
    #[wasm_bindgen(unchecked_return_type = "unknown")]
    pub fn release(&mut self, now: f64) -> JsValue {
        self.thinner.release(now).unwrap_or_default()
    }
}
