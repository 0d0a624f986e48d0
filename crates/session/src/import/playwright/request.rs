//! A request, from the HAR entry that a trace has for it.

use serde::Deserialize;
use serde_json::Value;
use stillframe_core::measure::RequestEvent;

use crate::import::{
    shortened,
    traffic::{Traffic, address, cache_control},
};

pub struct Request {
    pub page: Option<String>,
    pub frame: String,
    pub start: f64,
    method: String,
    url: String,
    kind: String,
    /// Only their names.
    headers: Vec<String>,
    /// Until its headers came, and what they said. `None` if they never did.
    answer: Option<(f64, RequestEvent)>,
    error: Option<String>,
    /// `None` while it has not ended.
    duration: Option<f64>,
    /// The last part of the duration, in which the body arrived.
    receiving: f64,
    sent: f64,
    received: f64,
}

impl Request {
    pub fn new(entry: &Value) -> Option<Self> {
        // To HAR, -1 means unknown.
        let known = |value: &Value| value.as_f64().filter(|&number| number >= 0.0);
        let text = |value: &Value| value.as_str().map(shortened).unwrap_or_default();
        let size = |message: &Value| {
            ["headersSize", "bodySize"].iter().filter_map(|key| known(&message[key])).sum()
        };
        let (response, timings) = (&entry["response"], &entry["timings"]);
        let aborted = (entry["_wasAborted"] == true).then_some("aborted");
        let error = aborted.or(response["_failureText"].as_str()).map(shortened);
        // Older traces do not say when a request failed.
        let duration = known(&entry["time"]).or(error.as_ref().and(Some(0.0)));
        let receiving = known(&timings["receive"]).unwrap_or(0.0).min(duration.unwrap_or(0.0));
        let answered_after =
            duration.map_or(known(&timings["wait"]).unwrap_or(0.0), |all| all - receiving);
        let answer = u16::deserialize(&response["status"]).ok().map(|status| {
            let cache_control = cache_control(&response["headers"]);
            (answered_after, RequestEvent::Answered { status: Some(status), cache_control })
        });
        let headers = entry["request"]["headers"].as_array().into_iter().flatten();
        let header_names = headers.filter_map(|header| header["name"].as_str());
        Some(Self {
            page: entry["pageref"].as_str().map(Into::into),
            frame: text(&entry["_frameref"]),
            start: entry["_monotonicTime"].as_f64()?,
            method: text(&entry["request"]["method"]),
            url: address(&entry["request"]["url"]),
            kind: text(&entry["_resourceType"]),
            answer,
            error,
            headers: header_names.map(shortened).collect(),
            duration,
            receiving,
            sent: size(&entry["request"]),
            received: known(&response["_transferSize"]).unwrap_or_else(|| size(response)),
        })
    }

    pub fn add_to(&self, traffic: &mut Traffic, id: &str) {
        let Self { start, duration, receiving, .. } = *self;
        let [method, url, kind, frame] =
            [&self.method, &self.url, &self.kind, &self.frame].map(String::clone);
        traffic.send(start, self.sent);
        traffic.request(
            start,
            id,
            RequestEvent::Sent { method, url, kind, frame, headers: self.headers.clone() },
        );
        if let Some((after, answer)) = self.answer.clone() {
            traffic.request(start + after, id, answer);
        }
        // Chunks are not recorded, so the body is spread evenly over the time it took.
        let chunks = (receiving / 100.0).ceil().clamp(1.0, 20.0);
        for left in 0..chunks as u32 {
            let t = start + duration.unwrap_or(0.0) - receiving * f64::from(left) / chunks;
            traffic.receive(t, self.received / chunks);
            traffic.request(t, id, RequestEvent::Received);
        }
        if let Some(duration) = duration {
            let failed = self.error.clone().map(|error| RequestEvent::Failed { error });
            traffic.request(start + duration, id, failed.unwrap_or(RequestEvent::Finished));
        }
    }
}
