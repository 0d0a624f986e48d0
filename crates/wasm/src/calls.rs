//! A running Playwright test's calls. `stillframe_session::playwright` says what each method does.

use stillframe_session::playwright::LiveCalls;
use wasm_bindgen::prelude::*;

use crate::secrets::Secrets;

/// Events and lists of records cross as JSON text.
#[wasm_bindgen]
#[derive(Default)]
pub struct PlaywrightCalls(LiveCalls);

#[wasm_bindgen]
impl PlaywrightCalls {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn begin(&mut self, event: &str) -> Result<Option<String>, JsError> {
        Ok(self.0.begin(&event.parse()?))
    }

    pub fn add(&mut self, event: &str) -> Result<bool, JsError> {
        Ok(self.0.add(&event.parse()?))
    }

    pub fn records(&self, page: &str, secrets: &Secrets) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.records(page, &secrets.0))?)
    }

    pub fn unended(&self, page: &str, secrets: &Secrets) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.unended(page, &secrets.0))?)
    }
}
