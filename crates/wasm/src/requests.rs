//! The requests in flight on a Playwright page.

use stillframe_core::measure::{self, RequestEvent};
use wasm_bindgen::prelude::*;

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

    pub fn sent(
        &mut self,
        t: f64,
        id: &str,
        url: String,
        kind: String,
        frame: String,
        headers: Vec<String>,
    ) {
        self.0.observe(t, id, RequestEvent::Sent { url, kind, frame, headers });
    }

    pub fn answered(&mut self, t: f64, id: &str, cache_control: String) {
        self.0.observe(t, id, RequestEvent::Answered { cache_control });
    }

    pub fn ended(&mut self, t: f64, id: &str) {
        self.0.observe(t, id, RequestEvent::Ended);
    }

    /// The frame is gone.
    pub fn leave(&mut self, frame: &str) {
        self.0.leave(frame);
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
