//! One call of Playwright's API, and the step that it makes.

use serde_json::Value;

use crate::{Secrets, import::shortened};

const POINTER: &[&str] = &[
    "check",
    "click",
    "dblclick",
    "dispatchEvent",
    "dragAndDrop",
    "drop",
    "hover",
    "mouseClick",
    "mouseDown",
    "mouseMove",
    "mouseUp",
    "mouseWheel",
    "scrollIntoViewIfNeeded",
    "selectOption",
    "setInputFiles",
    "tap",
    "touchscreenTap",
    "uncheck",
];
const KEYBOARD: &[&str] = &[
    "fill",
    "keyboardDown",
    "keyboardInsertText",
    "keyboardPress",
    "keyboardType",
    "keyboardUp",
    "press",
    "type",
];
const NAVIGATION: &[&str] = &["goBack", "goForward", "goto", "reload"];

#[derive(Default)]
pub struct Call {
    pub id: String,
    pub step_id: Option<String>,
    pub page: Option<String>,
    pub method: String,
    pub start: f64,
    pub end: Option<f64>,
    /// After the waits for the element.
    pub input_at: Option<f64>,
    input_done: Option<f64>,
    /// The kind alone, as the message may quote typed text.
    pub error: Option<String>,
    /// These may hold secrets, so they are read only through [`Self::label`] and [`Self::address`].
    url: Option<String>,
    title: Option<String>,
    selector: Option<String>,
    /// The selector as the test wrote it.
    locator: Option<String>,
    key: Option<String>,
}

impl Call {
    /// From a `before` event, or an `action` that holds the whole call.
    pub fn new(event: &Value, secrets: &mut Secrets) -> Self {
        let text = |value: &Value| value.as_str().map(shortened);
        let params = &event["params"];
        let method = text(&event["method"]).unwrap_or_default();
        let is_typing = KEYBOARD.contains(&&*method);
        let whole = |value: &Value| value.as_str().map(str::to_owned);
        let mut call = Self {
            id: text(&event["callId"]).unwrap_or_default(),
            step_id: text(&event["stepId"]),
            page: text(&event["pageId"]),
            start: event["startTime"].as_f64().unwrap_or(0.0),
            url: whole(&params["url"]).filter(|_| method == "goto"),
            // Titles spell out typed text and whole addresses.
            title: whole(&event["title"]).filter(|title| !is_typing && !title.contains(['{', '?'])),
            selector: whole(&params["selector"]).or_else(|| whole(&params["source"])),
            key: secrets.playwright_call(&method, params),
            method,
            ..Self::default()
        };
        if event["type"] == "action" {
            call.finish(event);
        }
        call
    }

    /// An `input`, `log` or `after` event, which came at about `now`.
    pub fn add(&mut self, event: &Value, now: f64) {
        match event["type"].as_str() {
            Some("input") => self.input_at = Some(now),
            Some("after") => self.finish(event),
            _ => self.note(event["message"].as_str().unwrap_or_default(), Some(now)),
        }
    }

    fn finish(&mut self, event: &Value) {
        self.end = event["endTime"].as_f64().filter(|&end| end >= self.start);
        let error = &event["error"];
        if !error.is_null() {
            let name = error["name"].as_str().or(error["error"]["name"].as_str());
            self.error = Some(shortened(name.unwrap_or("Error")));
        }
        self.note(event["log"][0].as_str().unwrap_or_default(), None);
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

    /// When its input began, and when the wait for the screen starts. `None` for a call that does
    /// nothing to the page, or never found its element.
    pub fn step_times(&self) -> Option<(f64, f64)> {
        let acts = [POINTER, KEYBOARD, NAVIGATION].iter().any(|kind| kind.contains(&&*self.method));
        let is_unfinished = self.error.is_some() || self.end.is_none();
        if !acts || is_unfinished && self.selector.is_some() && self.input_at.is_none() {
            return None;
        }
        let input = self.input_at.unwrap_or(self.start);
        let done = self.input_done.or(self.end.filter(|_| self.error.is_none()));
        Some((input, done.unwrap_or(input).max(input)))
    }

    /// Where it navigates to.
    pub fn address(&self, secrets: &Secrets) -> Option<String> {
        self.url.as_ref().map(|url| secrets.scrub_address(url))
    }

    /// Tests often look for the text that they typed, which would bring it back in a selector.
    pub fn label(&self, secrets: &Secrets) -> Option<String> {
        let scrubbed = |text: Option<&String>| text.map(|text| secrets.scrub(text));
        let target = scrubbed(self.locator.as_ref().or(self.selector.as_ref()))
            .or_else(|| self.address(secrets));
        let parts = [scrubbed(self.title.as_ref()), self.key.as_deref().map(shortened), target];
        parts.into_iter().flatten().reduce(|label, part| format!("{label} {part}"))
    }
}

/// Without the file's folders, which differ from machine to machine.
pub fn place_in_code(file: &Value, line: &Value) -> Option<String> {
    let name = file.as_str()?.rsplit(['/', '\\']).next()?;
    Some(format!("{}:{}", shortened(name), line.as_u64()?))
}
