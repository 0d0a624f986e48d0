//! Counts the page's bytes and its requests in flight, from DevTools' network events.

use std::collections::HashMap;

use serde_json::Value;
use stillframe_protocol::Traffic;

/// Chromium may never report the end of a `no-store` fetch, above all if the page leaves it unread.
/// So a request also ends with its declared length, and such a fetch after this long a silence.
const UNREPORTED_END_MS: f64 = 1000.0;

#[derive(Default)]
struct Request {
    loader: Value,
    received: f64,
    /// Headers and body, where the response says how long it is.
    length: Option<f64>,
    /// When a `no-store` fetch was last heard of.
    heard_at: Option<f64>,
    /// An event stream or a video stays open for good, and nobody waits for its end.
    awaited: bool,
}

#[derive(Default)]
pub struct Counters {
    rx: f64,
    tx: f64,
    open: HashMap<String, Request>,
}

impl Counters {
    pub fn totals(&self) -> Traffic {
        let pending = self.open.values().filter(|request| request.awaited).count();
        Traffic { rx: self.rx, tx: self.tx, pending: Some(pending as u32) }
    }

    pub fn forget_silent(&mut self, now: f64) {
        for request in self.open.values_mut() {
            request.awaited &= request.heard_at.is_none_or(|then| now - then < UNREPORTED_END_MS);
        }
    }

    pub fn observe(&mut self, now: f64, method: &str, params: &Value) {
        let id = params["requestId"].as_str().unwrap_or_default();
        let encoded = |value: &Value| value["encodedDataLength"].as_f64().unwrap_or(0.0);
        match method {
            "Network.requestWillBeSent" => self.begin(id, params),
            "Network.requestWillBeSentExtraInfo" => self.tx += header_bytes(&params["headers"]),
            "Network.responseReceived" => {
                let Some(request) = self.open.get_mut(id) else { return };
                let response = &params["response"];
                let body = header(response, "content-length").parse::<f64>().ok();
                request.length = body.map(|body| encoded(response) + body);
                let is_unstored = header(response, "cache-control").contains("no-store");
                request.heard_at = (params["type"] == "Fetch" && is_unstored).then_some(now);
                self.received_so_far(id, encoded(response));
            }
            "Network.dataReceived" => {
                let Some(request) = self.open.get_mut(id) else { return };
                request.heard_at = request.heard_at.and(Some(now));
                let total = request.received + encoded(params);
                self.received_so_far(id, total);
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.received_so_far(id, encoded(params));
                self.open.remove(id);
            }
            "Network.webSocketFrameSent" => self.tx += payload_bytes(&params["response"]),
            "Network.webSocketFrameReceived" => self.rx += payload_bytes(&params["response"]),
            // The requests of a page that was left are never reported as ended.
            "Page.frameNavigated" if params["frame"]["parentId"].is_null() => {
                self.open.retain(|_, request| request.loader == params["frame"]["loaderId"]);
            }
            _ => {}
        }
    }

    fn begin(&mut self, id: &str, params: &Value) {
        let request = &params["request"];
        if !request["url"].as_str().is_some_and(|url| url.starts_with("http")) {
            return;
        }
        self.tx +=
            ["method", "url", "postData"].iter().map(|part| length(&request[part])).sum::<f64>();
        let awaited = !matches!(params["type"].as_str(), Some("EventSource" | "Media" | "Ping"));
        let loader = params["loaderId"].clone();
        self.open.insert(id.into(), Request { loader, awaited, ..Request::default() });
    }

    fn received_so_far(&mut self, id: &str, total: f64) {
        if let Some(request) = self.open.get_mut(id) {
            self.rx += (total - request.received).max(0.0);
            request.received = request.received.max(total);
            request.awaited &= request.length.is_none_or(|length| request.received < length);
        }
    }
}

fn length(text: &Value) -> f64 {
    text.as_str().map_or(0, str::len) as f64
}

fn header<'a>(response: &'a Value, name: &str) -> &'a str {
    let mut headers = response["headers"].as_object().into_iter().flatten();
    let found = headers.find(|(key, _)| key.eq_ignore_ascii_case(name));
    found.and_then(|(_, value)| value.as_str()).unwrap_or_default()
}

fn header_bytes(headers: &Value) -> f64 {
    let lines = headers.as_object().into_iter().flatten();
    lines.map(|(name, value)| (name.len() + ": \r\n".len()) as f64 + length(value)).sum()
}

fn payload_bytes(frame: &Value) -> f64 {
    const TEXT: u64 = 1;
    let length = length(&frame["payloadData"]);
    // Any other payload is reported in Base64.
    if frame["opcode"] == TEXT { length } else { (length * 0.75).floor() }
}
