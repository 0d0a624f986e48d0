//! A wait rule on a live screen. Settings and results cross as JSON text.

use serde_json::{Value, json};
use stillframe_core::{
    geometry::Size,
    measure::Counters,
    memory::{Likeness, StepName},
    pixels::Image,
    rule::{self, Next},
    settings::{Settings, StepSettings},
    text,
};
use wasm_bindgen::prelude::*;

use crate::memory::Memory;

/// Serves one screen for any number of waits. Times are milliseconds on any one clock.
#[wasm_bindgen]
pub struct Waiter(rule::Waiter);

/// `settle` cannot know its action, so TestDriver's rule gets its usual timeout.
const COMMAND: &str = "click";

fn decode(file: Option<Vec<u8>>) -> Result<Option<Image>, JsError> {
    Ok(file.map(|file| Image::decode(&file)).transpose()?)
}

fn counters(
    rx: Option<f64>,
    tx: Option<f64>,
    pending: Option<u32>,
    newest: Option<u32>,
) -> Option<Counters> {
    (rx.is_some() || pending.is_some()).then(|| Counters {
        rx: rx.unwrap_or(0.0),
        tx,
        pending,
        newest,
    })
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
        Self(rule::Waiter::new(Settings::steady(), COMMAND, Some(Size::new(width, height))))
    }

    /// Sets up the waits to come, and returns the settings that apply at `location`. The rule
    /// is `steady` unless they name another. It still knows what moves by itself.
    pub fn configure(&mut self, settings: &str, location: &str) -> Result<String, JsError> {
        let given = Settings::for_settle(&settings.parse()?)?;
        let settings = given.overridden(given.override_at(location));
        let mut applied = settings.to_json();
        applied["rule"] = json!(settings.rule);
        self.0.configure(settings, COMMAND);
        Ok(applied.to_string())
    }

    /// For the next wait alone. Call after `configure`.
    pub fn remember(&mut self, memory: &Memory) {
        self.0.remember(memory.0.clone());
    }

    /// `turn` is how many earlier steps of the run had this command and label.
    #[wasm_bindgen(js_name = nameStep)]
    pub fn name_step(&mut self, command: &str, label: Option<String>, turn: usize) {
        self.0.name_step(StepName::new(command, label.as_deref(), turn));
    }

    /// What it recalls of the step that it has started, as JSON.
    pub fn lesson(&self) -> Option<String> {
        self.0.wait().lesson().map(|lesson| lesson.to_json().to_string())
    }

    /// Whether its last look saw just what passing runs did.
    #[wasm_bindgen(js_name = isAsLearned)]
    pub fn is_as_learned(&self) -> bool {
        let last = self.0.wait().polls().last().and_then(|poll| poll.learned.as_ref());
        last.is_some_and(|learned| learned.likeness == Likeness::Ready)
    }

    #[wasm_bindgen(js_name = needsScreen)]
    pub fn needs_screen(&self) -> bool {
        self.0.wait().plan().screen()
    }

    #[wasm_bindgen(js_name = needsNetwork)]
    pub fn needs_network(&self) -> bool {
        self.0.wait().plan().network()
    }

    /// A look from before the action, with the bytes of an image file. Gives the time until the
    /// next, or nothing if the action should run.
    #[wasm_bindgen(js_name = lookBefore)]
    pub fn look_before(
        &mut self,
        t: f64,
        file: Option<Vec<u8>>,
        rx: Option<f64>,
        tx: Option<f64>,
        pending: Option<u32>,
        newest: Option<u32>,
    ) -> Result<Option<f64>, JsError> {
        Ok(self.0.look_before(t, decode(file)?, counters(rx, tx, pending, newest)))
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
        newest: Option<u32>,
    ) -> Option<f64> {
        // One broken screenshot is a look that saw nothing.
        delay(self.0.observe(t, decode(file).unwrap_or(None), counters(rx, tx, pending, newest)))
    }

    /// `{ending, complete, polls}`, with the last two as the SDK reports them. Nothing until it is done.
    pub fn result(&self) -> Option<String> {
        let wait = self.0.wait();
        let complete = wait.complete()?;
        let polls: Vec<_> = wait.polls().iter().map(|poll| poll.status).collect();
        Some(
            json!({ "ending": complete.ending(), "complete": complete, "polls": polls })
                .to_string(),
        )
    }
}

/// `[{location, warning}]` for each of the settings' `steps`: where it must match, and what to say
/// if it cannot.
#[wasm_bindgen]
pub fn overrides(settings: &str) -> Result<String, JsError> {
    let describe = |it: &StepSettings| json!({ "location": it.location(), "warning": text::unmatched_override(it) });
    let steps = Settings::for_settle(&settings.parse()?)?.steps;
    Ok(Value::from_iter(steps.iter().map(describe)).to_string())
}
