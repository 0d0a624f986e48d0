//! The requests in flight on a Playwright page.

use serde::Deserialize;
use stillframe_core::measure::{self, RequestEvent};
use wasm_bindgen::prelude::*;

#[derive(Deserialize)]
struct Sent {
    method: String,
    url: String,
    kind: String,
    frame: String,
    headers: Vec<String>,
}

/// Times are milliseconds on any one clock.
#[wasm_bindgen]
pub struct InFlight(measure::InFlight);

#[wasm_bindgen]
impl InFlight {
    #[wasm_bindgen(constructor)]
    pub fn new(top_frame: String) -> Self {
        let mut in_flight = measure::InFlight::default();
        in_flight.set_top_frame(top_frame);
        Self(in_flight)
    }

    /// `request` is `{method, url, kind, frame, headers}`.
    pub fn sent(&mut self, t: f64, id: &str, request_json: &str) -> Result<(), JsError> {
        let Sent { method, url, kind, frame, headers } = serde_json::from_str(request_json)?;
        self.0.observe(t, id, RequestEvent::Sent { method, url, kind, frame, headers });
        Ok(())
    }

    pub fn answered(&mut self, t: f64, id: &str, status: u16, cache_control: String) {
        self.0.observe(t, id, RequestEvent::Answered { status: Some(status), cache_control });
    }

    pub fn ended(&mut self, t: f64, id: &str, error: Option<String>) {
        let event = error.map_or(RequestEvent::Finished, |error| RequestEvent::Failed { error });
        self.0.observe(t, id, event);
    }

    /// The frame is gone.
    pub fn leave(&mut self, t: f64, frame: &str) {
        self.0.leave(t, frame);
    }

    /// A list in JSON, with whole addresses.
    #[wasm_bindgen(js_name = takeEnded)]
    pub fn take_ended(&mut self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.take_ended())?)
    }

    pub fn unended(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.unended())?)
    }

    pub fn count(&mut self, t: f64) -> u32 {
        self.0.count(t)
    }

    pub fn newest(&self) -> u32 {
        self.0.newest()
    }

    /// When the count will next fall with no event to cause it.
    #[wasm_bindgen(js_name = nextExpiry)]
    pub fn next_expiry(&self) -> Option<f64> {
        self.0.next_expiry()
    }
}
