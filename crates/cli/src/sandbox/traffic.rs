//! Counts the page's bytes and its requests in flight, from DevTools' network events.

use std::collections::HashMap;

use serde_json::Value;
use stillframe_session::sandbox::Traffic;

struct Request {
    loader: Value,
    received: f64,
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

    pub fn observe(&mut self, method: &str, params: &Value) {
        let id = params["requestId"].as_str().unwrap_or_default();
        let encoded = |value: &Value| value["encodedDataLength"].as_f64().unwrap_or(0.0);
        match method {
            "Network.requestWillBeSent" => self.begin(id, params),
            "Network.requestWillBeSentExtraInfo" => self.tx += header_bytes(&params["headers"]),
            "Network.responseReceived" => self.received_so_far(id, encoded(&params["response"])),
            "Network.dataReceived" => {
                let earlier = self.open.get(id).map_or(0.0, |request| request.received);
                self.received_so_far(id, earlier + encoded(params));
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
        self.open.insert(id.into(), Request { loader, received: 0.0, awaited });
    }

    fn received_so_far(&mut self, id: &str, total: f64) {
        if let Some(request) = self.open.get_mut(id) {
            self.rx += (total - request.received).max(0.0);
            request.received = request.received.max(total);
        }
    }
}

fn length(text: &Value) -> f64 {
    text.as_str().map_or(0, str::len) as f64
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
