//! Requests, which are spread over events that may repeat or be absent.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use stillframe_core::measure::RequestEvent;

use crate::import::{
    shortened,
    traffic::{Traffic, address, cache_control},
};

#[derive(Default)]
pub struct Requests {
    traffic: Traffic,
    by_id: BTreeMap<String, Body>,
}

#[derive(Default)]
struct Body {
    /// Times and sizes.
    chunks: Vec<(f64, f64)>,
    finished: Option<f64>,
    wire_bytes: Option<f64>,
}

impl Requests {
    pub fn is_about(name: &str) -> bool {
        matches!(
            name,
            "ResourceSendRequest"
                | "ResourceReceiveResponse"
                | "ResourceReceivedData"
                | "ResourceFinish"
        )
    }

    pub fn add(&mut self, t: f64, name: &str, data: &Value) {
        let id = data["requestId"].to_string();
        let body = self.by_id.entry(id.clone()).or_default();
        let bytes = data["encodedDataLength"].as_f64().map(|bytes| bytes.max(0.0));
        let text = |name: &str| data[name].as_str().map(shortened).unwrap_or_default();
        let event = match name {
            "ResourceSendRequest" => RequestEvent::Sent {
                method: text("requestMethod"),
                url: address(&data["url"]),
                kind: text("resourceType"),
                frame: text("frame"),
                headers: Vec::new(),
            },
            "ResourceReceiveResponse" => RequestEvent::Answered {
                status: u16::deserialize(&data["statusCode"]).ok(),
                cache_control: cache_control(&data["headers"]),
            },
            "ResourceReceivedData" => {
                body.chunks.push((t, bytes.unwrap_or(0.0)));
                RequestEvent::Received
            }
            _ => {
                (body.finished, body.wire_bytes) = (Some(t), bytes);
                match data["didFail"] == true {
                    // The trace does not say why.
                    true => RequestEvent::Failed { error: String::new() },
                    false => RequestEvent::Finished,
                }
            }
        };
        self.traffic.request(t, &id, event);
    }

    pub fn traffic(self) -> Traffic {
        let mut traffic = self.traffic;
        for Body { chunks, finished, wire_bytes } in self.by_id.into_values() {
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
