//! What the runner or the browser says of one call.

use serde::Deserialize;
use serde_json::Value;
use stillframe_core::{geometry::Rect, timeline::Point};

use super::vocabulary::{self, Meaning, Role};
use crate::{Secrets, import::shortened};

#[derive(Clone, Default)]
pub struct Part {
    pub id: String,
    /// The same for both parts of a call.
    pub link: String,
    pub is_runners: bool,
    /// `None` for one that a session leaves out.
    pub(super) meaning: Option<Meaning>,
    pub page: Option<String>,
    pub start: f64,
    pub end: Option<f64>,
    /// After the waits for the element.
    pub input_at: Option<f64>,
    pub(super) input_done: Option<f64>,
    pub(super) point: Option<Point>,
    pub(super) target: Option<Rect>,
    /// The kind alone, as the message may quote typed text.
    pub(super) error: Option<String>,
    /// Each `file:line` that led to it, the nearest first.
    pub places: Vec<String>,
    pub(super) limit_ms: Option<f64>,
    pub(super) found: Option<u32>,
    is_negated: bool,
    /// These may hold secrets, and leave only through [`Secrets`].
    pub(super) url: Option<String>,
    pub(super) selector: Option<String>,
    /// The selector as the test wrote it.
    pub(super) locator: Option<String>,
    /// A group's title, a key, an event or a place.
    pub(super) detail: Option<String>,
}

impl Part {
    /// From a `before` event, or an `action` that holds the whole call.
    pub fn new(event: &Value, places: Vec<String>) -> Self {
        let short = |value: &Value| value.as_str().map(shortened);
        let whole = |value: &Value| value.as_str().map(str::to_owned);
        let (id, params) = (short(&event["callId"]).unwrap_or_default(), &event["params"]);
        let [class, method] =
            ["class", "method"].map(|key| event[key].as_str().unwrap_or_default());
        let title = event["title"].as_str().or(event["apiName"].as_str()).unwrap_or_default();
        let is_runners = class == "Test";
        let meaning = match (is_runners, method) {
            // Before format 7, a step's category is only in its id.
            (true, "step") => vocabulary::of_step(id.split('@').next().unwrap_or_default(), title),
            (true, category) => vocabulary::of_step(category, title),
            (false, _) => vocabulary::of_message(class, method, title, params),
        };
        let point = Point::deserialize(params).ok().filter(|_| class == "Page");
        let detail = match meaning.as_ref().map(|meaning| meaning.role) {
            Some(Role::Group) => Some(title.to_owned()),
            Some(Role::Input) => (params["key"].as_str().and_then(Secrets::key_label))
                .or(point.map(|Point { x, y }| format!("{}, {}", x.round(), y.round()))),
            _ => vocabulary::awaited_event(params).map(shortened),
        };
        // Before format 7, the two parts of a call share only their wall time.
        let wall_time = event["wallTime"].as_f64().map(|time| time.to_string());
        let selectors = [&params["selector"], &params["locator"]["selector"], &params["source"]];
        let limit = ["waitTimeout", "timeout"].iter().find_map(|key| params[key].as_f64());
        let mut part = Self {
            link: short(&event["stepId"]).or(wall_time).unwrap_or_else(|| id.clone()),
            id,
            is_runners,
            page: short(&event["pageId"]),
            start: event["startTime"].as_f64().unwrap_or(0.0),
            point,
            places,
            limit_ms: limit.filter(|&ms| ms > 0.0),
            is_negated: params["isNot"] == true,
            url: whole(&params["url"]).filter(|_| matches!(method, "goto" | "fetch")),
            selector: selectors.into_iter().find_map(whole),
            locator: whole(&params["locator"]),
            detail,
            meaning,
            ..Self::default()
        };
        if event["type"] == "action" {
            part.finish(event);
        }
        part
    }

    /// An `input`, `log` or `after` event, which came at about `now`.
    pub fn add(&mut self, event: &Value, now: f64) {
        match event["type"].as_str() {
            Some("input") => {
                self.input_at = Some(now);
                self.note_place(event);
            }
            Some("after") => self.finish(event),
            _ => self.note(event["message"].as_str().unwrap_or_default(), Some(now)),
        }
    }

    /// For a step of a runner that has a clock of its own.
    pub fn later_by(self, ms: f64) -> Self {
        Self { start: self.start + ms, end: self.end.map(|end| end + ms), ..self }
    }

    /// Whether it is an input, should it happen.
    pub fn is_input(&self) -> bool {
        self.meaning.as_ref().is_some_and(|meaning| meaning.role == Role::Input)
    }

    fn finish(&mut self, event: &Value) {
        self.end = event["endTime"].as_f64().filter(|&end| end >= self.start);
        let (error, result) = (&event["error"], &event["result"]);
        // In older versions, an assertion that fails returns that it did not match.
        if !error.is_null() || result["matches"] == self.is_negated {
            let name = error["name"].as_str().or(error["error"]["name"].as_str());
            self.error = Some(shortened(name.filter(|name| !name.is_empty()).unwrap_or("Error")));
        }
        let value = &result["value"];
        self.found = u32::deserialize(value).ok().or(value.as_bool().map(u32::from));
        self.note_place(event);
        self.note(event["log"][0].as_str().unwrap_or_default(), None);
    }

    /// A drag has two. It is placed where it starts.
    fn note_place(&mut self, event: &Value) {
        self.point = self.point.or(Point::deserialize(&event["point"]).ok());
        self.target = self.target.or(Rect::deserialize(&event["box"]).ok());
    }

    fn note(&mut self, message: &str, time: Option<f64>) {
        let target =
            message.strip_prefix("waiting for ").and_then(|rest| Some(&rest[..=rest.rfind(')')?]));
        if let (None, Some(_), Some(locator)) = (&self.locator, &self.selector, target) {
            self.locator = Some(locator.into());
        } else if message.starts_with("  performing ") {
            self.input_at = time.or(self.input_at);
        } else if message.ends_with(" action done") {
            self.input_done = time;
        }
    }
}
