//! Redaction for the recorders. `stillframe_session::Secrets` says what each method does.

use stillframe_session as session;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Default)]
pub struct Secrets(pub(crate) session::Secrets);

#[wasm_bindgen]
impl Secrets {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn typed(&mut self, text: &str) {
        self.0.typed(text);
    }

    pub fn pressed(&mut self, keys: Vec<String>) -> Option<String> {
        self.0.pressed(&keys.iter().map(String::as_str).collect::<Vec<_>>())
    }

    #[wasm_bindgen(js_name = playwrightCall)]
    pub fn playwright_call(&mut self, method: &str, params_json: &str) -> Result<(), JsError> {
        self.0.playwright_call(method, &params_json.parse()?);
        Ok(())
    }

    pub fn credential(&mut self, text: &str) {
        self.0.credential(text);
    }

    pub fn scrub(&self, text: &str) -> String {
        self.0.scrub(text)
    }

    #[wasm_bindgen(js_name = scrubAddress)]
    pub fn scrub_address(&self, address: &str) -> String {
        self.0.scrub_address(address)
    }
}
