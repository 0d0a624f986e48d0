//! Requests, which are spread over events that may repeat or be absent.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::import::traffic::Traffic;

#[derive(Default)]
pub struct Requests {
    by_id: BTreeMap<String, Request>,
}

#[derive(Default)]
struct Request {
    sent: Option<f64>,
    /// Times and sizes.
    chunks: Vec<(f64, f64)>,
    finished: Option<f64>,
    wire_bytes: Option<f64>,
}

impl Requests {
    pub fn is_about(name: &str) -> bool {
        matches!(name, "ResourceSendRequest" | "ResourceReceivedData" | "ResourceFinish")
    }

    pub fn add(&mut self, t: f64, name: &str, data: &Value) {
        let request = self.by_id.entry(data["requestId"].to_string()).or_default();
        let bytes = data["encodedDataLength"].as_f64().map(|bytes| bytes.max(0.0));
        match name {
            // A redirect sends the same id again.
            "ResourceSendRequest" => {
                request.sent = Some(request.sent.map_or(t, |sent| sent.min(t)))
            }
            "ResourceReceivedData" => request.chunks.push((t, bytes.unwrap_or(0.0))),
            _ => (request.finished, request.wire_bytes) = (Some(t), bytes),
        }
    }

    pub fn traffic(self) -> Traffic {
        let mut traffic = Traffic::default();
        for Request { sent, chunks, finished, wire_bytes } in self.by_id.into_values() {
            if let Some(sent) = sent {
                traffic.in_flight(sent, finished.unwrap_or(f64::INFINITY));
            }
            // Newer traces give the chunks' decoded sizes, and the size on the wire at the finish.
            let sum: f64 = chunks.iter().map(|chunk| chunk.1).sum();
            let total = wire_bytes.unwrap_or(sum);
            if sum > 0.0 {
                chunks.iter().for_each(|&(t, bytes)| traffic.receive(t, bytes / sum * total));
            } else if let Some(finished) = finished {
                traffic.receive(finished, total);
            }
        }
        traffic
    }
}
