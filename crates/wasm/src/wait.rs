//! A wait rule on a live screen. Settings and results cross as JSON text.

use serde_json::json;
use stillframe_core::{
    geometry::Size,
    pixels::Image,
    wait::{self, Counters, Next, Settings},
};
use wasm_bindgen::prelude::*;

/// Serves one screen for any number of waits. Times are milliseconds on any one clock.
#[wasm_bindgen]
pub struct Waiter(wait::Waiter);

/// `settle` cannot know its action, so TestDriver's rule gets its usual timeout.
const COMMAND: &str = "click";

fn decode(file: Option<Vec<u8>>) -> Result<Option<Image>, JsError> {
    Ok(file.map(|file| Image::decode(&file)).transpose()?)
}

fn counters(rx: Option<f64>, tx: Option<f64>, pending: Option<u32>) -> Option<Counters> {
    (rx.is_some() || pending.is_some()).then(|| Counters { rx: rx.unwrap_or(0.0), tx, pending })
}

fn delay(next: Next) -> Option<f64> {
    match next {
        Next::Look { after_ms } => Some(after_ms),
        Next::Done(_) => None,
    }
}

#[wasm_bindgen]
impl Waiter {
    /// A size of 0 stands for that of the first screenshot.
    #[wasm_bindgen(constructor)]
    pub fn new(width: u32, height: u32) -> Self {
        Self(wait::Waiter::new(Settings::steady(), COMMAND, Some(Size::new(width, height))))
    }

    /// Sets up the waits to come, and returns the settings that apply to `step`. The rule is
    /// `steady` unless they name another. It still knows what moves by itself.
    pub fn configure(&mut self, settings: &str, step: &str) -> Result<String, JsError> {
        let settings = Settings::for_settle(&settings.parse()?)?.for_step(step);
        let mut applied = settings.to_json();
        applied["rule"] = json!(settings.rule);
        self.0.configure(settings, COMMAND);
        Ok(applied.to_string())
    }

    #[wasm_bindgen(js_name = needsScreen)]
    pub fn needs_screen(&self) -> bool {
        self.0.wait().plan().screen()
    }

    #[wasm_bindgen(js_name = needsNetwork)]
    pub fn needs_network(&self) -> bool {
        self.0.wait().plan().network()
    }

    /// A look from before the action, with the bytes of an image file. The last is the baseline.
    pub fn background(
        &mut self,
        t: f64,
        file: Option<Vec<u8>>,
        rx: Option<f64>,
        tx: Option<f64>,
        pending: Option<u32>,
    ) -> Result<(), JsError> {
        self.0.background(t, decode(file)?, counters(rx, tx, pending));
        Ok(())
    }

    /// The action returned at `t`. Gives the time until the first look, or nothing if it is done.
    pub fn start(&mut self, t: f64) -> Option<f64> {
        delay(self.0.start(t))
    }

    /// A look arrived at `t`. Gives the time until the next, or nothing if it is done.
    pub fn observe(
        &mut self,
        t: f64,
        file: Option<Vec<u8>>,
        rx: Option<f64>,
        tx: Option<f64>,
        pending: Option<u32>,
    ) -> Option<f64> {
        // One broken screenshot is a look that saw nothing.
        delay(self.0.observe(t, decode(file).unwrap_or(None), counters(rx, tx, pending)))
    }

    /// `{ending, complete, polls, conditions}`, with the conditions of the last poll. The first two
    /// are null until it is done.
    pub fn result(&self) -> String {
        let wait = self.0.wait();
        let complete = wait.complete();
        let polls: Vec<_> = wait.polls().iter().map(|poll| poll.status).collect();
        let conditions = wait.polls().last().map(|poll| poll.describe(wait.plan()));
        json!({
            "ending": complete.map(|complete| complete.ending()),
            "complete": complete,
            "polls": polls,
            "conditions": conditions.unwrap_or_default(),
        })
        .to_string()
    }
}
