//! Counts the page's bytes and its requests in flight, from DevTools' network events.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use stillframe_core::{
    measure::{InFlight, RequestEvent},
    timeline::Request,
};
use stillframe_protocol::Traffic;

#[derive(Default)]
struct Download {
    received: f64,
    /// Headers and body, where the response says how long it is.
    length: Option<f64>,
}

#[derive(Default)]
pub struct Counters {
    rx: f64,
    tx: f64,
    pending: u32,
    downloads: HashMap<String, Download>,
    requests: InFlight,
}

impl Counters {
    pub fn totals(&self) -> Traffic {
        Traffic {
            rx: self.rx,
            tx: self.tx,
            pending: Some(self.pending),
            newest: Some(self.requests.newest()),
        }
    }

    pub fn take_ended(&mut self) -> Vec<Request> {
        self.requests.take_ended()
    }

    /// A request can end with no event, so this is to be called now and then.
    pub fn count_pending(&mut self, now: f64) {
        self.pending = self.requests.count(now);
    }

    pub fn observe(&mut self, now: f64, method: &str, params: &Value) {
        let id = params["requestId"].as_str().unwrap_or_default();
        let encoded = |value: &Value| value["encodedDataLength"].as_f64().unwrap_or(0.0);
        match method {
            "Network.requestWillBeSent" => self.begin(now, id, params),
            "Network.requestWillBeSentExtraInfo" => self.tx += header_bytes(&params["headers"]),
            "Network.responseReceived" => {
                let Some(download) = self.downloads.get_mut(id) else { return };
                let response = &params["response"];
                let body = header(response, "content-length").parse::<f64>().ok();
                download.length = body.map(|body| encoded(response) + body);
                self.requests.observe(now, id, answer(response));
                self.received_so_far(now, id, encoded(response));
            }
            "Network.dataReceived" => {
                let Some(download) = self.downloads.get(id) else { return };
                self.requests.observe(now, id, RequestEvent::Received);
                self.received_so_far(now, id, download.received + encoded(params));
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.received_so_far(now, id, encoded(params));
                let error = params["errorText"].as_str().map(Into::into);
                let end =
                    error.map_or(RequestEvent::Finished, |error| RequestEvent::Failed { error });
                self.requests.observe(now, id, end);
                self.downloads.remove(id);
            }
            "Network.webSocketFrameSent" => self.tx += payload_bytes(&params["response"]),
            "Network.webSocketFrameReceived" => self.rx += payload_bytes(&params["response"]),
            "Page.frameNavigated" => {
                let frame = text(&params["frame"]["id"]);
                if params["frame"]["parentId"].is_null() {
                    self.requests.set_top_frame(frame.clone());
                }
                self.requests.leave(now, &frame);
            }
            _ => {}
        }
        self.count_pending(now);
    }

    fn begin(&mut self, now: f64, id: &str, params: &Value) {
        let (request, url) = (&params["request"], text(&params["request"]["url"]));
        if url.starts_with("http") {
            self.tx += ["method", "url", "postData"]
                .iter()
                .map(|part| length(&request[part]))
                .sum::<f64>();
            self.downloads.insert(id.into(), Download::default());
        }
        if let Some(redirect) = params.get("redirectResponse") {
            self.requests.observe(now, id, answer(redirect));
        }
        let [method, kind, frame] =
            [&request["method"], &params["type"], &params["frameId"]].map(text);
        let headers = request["headers"].as_object().into_iter().flatten();
        let headers = headers.map(|(name, _)| name.clone()).collect();
        self.requests.observe(now, id, RequestEvent::Sent { method, url, kind, frame, headers });
    }

    /// Chromium may never report the end of a request, so it also ends with its declared length.
    fn received_so_far(&mut self, now: f64, id: &str, total: f64) {
        let Some(download) = self.downloads.get_mut(id) else { return };
        self.rx += (total - download.received).max(0.0);
        download.received = download.received.max(total);
        if download.length.is_some_and(|length| download.received >= length) {
            self.requests.observe(now, id, RequestEvent::Finished);
        }
    }
}

fn answer(response: &Value) -> RequestEvent {
    let status = u16::deserialize(&response["status"]).ok();
    RequestEvent::Answered { status, cache_control: header(response, "cache-control").into() }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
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
