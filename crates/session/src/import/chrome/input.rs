//! Clicks, keys and scrolling. Which keys were pressed is never read.

use serde_json::Value;

use crate::{Record, import::tidy, record::Action};

/// Keys or wheel turns this close together are one step.
const RUN_MS: f64 = 300.0;
/// A label passes its click on to its control.
const ECHO_MS: f64 = 10.0;
const LONGEST_PRESS_MS: f64 = 1000.0;

/// One input can be reported in three ways. The best that the trace has is used.
#[derive(Default)]
pub struct Inputs {
    by_spelling: [Vec<(f64, &'static str)>; 3],
}

impl Inputs {
    pub fn is_about(name: &str) -> bool {
        matches!(name, "EventDispatch" | "EventTiming") || name.starts_with("InputLatency::")
    }

    /// Says whether the event was one to keep.
    pub fn add(&mut self, t: f64, name: &str, phase: &str, data: &Value) -> bool {
        let (spelling, kind) = match (name, phase) {
            ("EventDispatch", "X" | "B") => (0, data["type"].as_str().unwrap_or_default()),
            ("EventTiming", "b") => (1, data["type"].as_str().unwrap_or_default()),
            (_, "b" | "S") => (2, name.trim_start_matches("InputLatency::")),
            _ => return false,
        };
        let command = match kind {
            "pointerdown" | "mousedown" | "touchstart" | "MouseDown" => "press",
            "click" | "MouseUp" | "GestureTap" => "click",
            "contextmenu" => "rightClick",
            "keydown" | "RawKeyDown" | "KeyDown" => "type",
            "wheel" | "mousewheel" | "MouseWheel" => "scroll",
            _ => return false,
        };
        self.by_spelling[spelling].push((t, command));
        true
    }

    pub fn records(self, start: f64) -> Vec<Record> {
        let has_steps = |inputs: &Vec<(f64, &str)>| inputs.iter().any(|input| input.1 != "press");
        let mut inputs = self.by_spelling.into_iter().find(has_steps).unwrap_or_default();
        inputs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut actions: Vec<Action> = Vec::new();
        let mut pressed_at = None;
        for (time, command) in inputs {
            let t = tidy(time - start);
            let is_click = matches!(command, "click" | "rightClick");
            let reach = if is_click { ECHO_MS } else { RUN_MS };
            match actions.last_mut() {
                _ if command == "press" => {
                    pressed_at = pressed_at.filter(|at| t - at < ECHO_MS).or(Some(t));
                }
                Some(last) if last.command == command && t - last.t < reach => last.t = t,
                // Enter or Space on a button makes a click with no press.
                Some(last)
                    if (&*last.command, command) == ("type", "click")
                        && t - last.t < RUN_MS
                        && pressed_at.is_none_or(|at| at < last.t) =>
                {
                    last.t = t;
                }
                _ => {
                    let press =
                        pressed_at.take().filter(|at| is_click && t - at < LONGEST_PRESS_MS);
                    let input_at = press.or(Some(t));
                    actions.push(Action {
                        t,
                        command: command.into(),
                        input_at,
                        ..Action::default()
                    });
                }
            }
        }
        actions.into_iter().map(|action| Record::Action(Box::new(action))).collect()
    }
}
