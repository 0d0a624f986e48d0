//! Turns requests into the records that a session holds: one for each, and running totals.

use serde_json::Value;
use stillframe_core::measure::{InFlight, RequestEvent};

use super::{shortened, tidy};
use crate::{Record, Secrets, record::Network};

/// What happened on the network, in any order.
#[derive(Default)]
pub struct Traffic {
    changes: Vec<(f64, Change)>,
    pub requests: InFlight,
}

enum Change {
    Bytes { rx: f64, tx: f64 },
    Request(String, RequestEvent),
}

impl Traffic {
    pub fn send(&mut self, t: f64, bytes: f64) {
        self.changes.push((t, Change::Bytes { rx: 0.0, tx: bytes }));
    }

    pub fn receive(&mut self, t: f64, bytes: f64) {
        self.changes.push((t, Change::Bytes { rx: bytes, tx: 0.0 }));
    }

    pub fn request(&mut self, t: f64, id: &str, event: RequestEvent) {
        self.changes.push((t, Change::Request(id.into(), event)));
    }

    /// From `start` to `end`, with their times counted from `start`.
    pub fn records(
        mut self,
        start: f64,
        end: f64,
        knows_tx: bool,
        secrets: &Secrets,
    ) -> Vec<Record> {
        if self.changes.is_empty() {
            return Vec::new();
        }
        self.receive(start, 0.0);
        self.changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Self { changes, mut requests } = self;
        let mut changes = changes.into_iter().peekable();
        let (mut total_rx, mut total_tx) = (0.0, 0.0);
        let mut samples: Vec<Network> = Vec::new();
        let from_start = |time: f64| tidy(time - start).max(0.0);
        let next_time = |changes: Option<&(f64, Change)>, requests: &InFlight| {
            changes.map(|(t, _)| *t).into_iter().chain(requests.next_expiry()).reduce(f64::min)
        };
        while let Some(time) = next_time(changes.peek(), &requests).filter(|&time| time <= end) {
            match changes.next_if(|(t, _)| *t <= time) {
                Some((_, Change::Bytes { rx, tx })) => {
                    (total_rx, total_tx) = (total_rx + rx, total_tx + tx)
                }
                Some((_, Change::Request(id, event))) => requests.observe(time, &id, event),
                None => {}
            }
            let t = from_start(time);
            samples.pop_if(|last| last.t == t);
            let (tx, pending) = (knows_tx.then_some(total_tx), Some(requests.count(time)));
            samples.push(Network {
                t,
                rx: total_rx.round(),
                tx,
                pending,
                newest: Some(requests.newest()),
            });
        }
        samples.dedup_by(|next, last| Network { t: last.t, ..*next } == *last);
        let each = requests.take_ended().into_iter().chain(requests.unended());
        let each = each.map(|request| Record::request(request.retimed(from_start), secrets));
        samples.into_iter().map(Record::Network).chain(each).collect()
    }
}

/// A cut could split a secret, which would then not be found. Only `data:` and its like are long.
pub fn address(url: &Value) -> String {
    let url = url.as_str().unwrap_or_default();
    if url.starts_with("http") { url.into() } else { shortened(url) }
}

/// From a list of headers, each with a `name` and a `value`.
pub fn cache_control(headers: &Value) -> String {
    let is_it = |header: &&Value| {
        header["name"].as_str().is_some_and(|it| it.eq_ignore_ascii_case("cache-control"))
    };
    let header = headers.as_array().into_iter().flatten().find(is_it);
    header.and_then(|header| header["value"].as_str()).map(shortened).unwrap_or_default()
}
