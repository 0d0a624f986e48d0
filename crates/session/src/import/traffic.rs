//! Turns requests into the running totals that a session holds.

use super::tidy;
use crate::{Record, record::Network};

#[derive(Default)]
pub struct Traffic {
    changes: Vec<Change>,
}

#[derive(Default)]
struct Change {
    t: f64,
    rx: f64,
    tx: f64,
    pending: i32,
}

impl Traffic {
    pub fn send(&mut self, t: f64, bytes: f64) {
        self.changes.push(Change { t, tx: bytes, ..Change::default() });
    }

    pub fn receive(&mut self, t: f64, bytes: f64) {
        self.changes.push(Change { t, rx: bytes, ..Change::default() });
    }

    pub fn in_flight(&mut self, from: f64, until: f64) {
        self.changes.push(Change { t: from, pending: 1, ..Change::default() });
        self.changes.push(Change { t: until.max(from), pending: -1, ..Change::default() });
    }

    /// Samples from `start` to `end`, with their times counted from `start`.
    pub fn records(mut self, start: f64, end: f64, knows_tx: bool) -> Vec<Record> {
        if self.changes.is_empty() {
            return Vec::new();
        }
        self.changes.push(Change { t: start, ..Change::default() });
        self.changes.sort_by(|a, b| a.t.total_cmp(&b.t));
        let mut total = Change::default();
        let mut samples: Vec<Network> = Vec::new();
        for change in self.changes.iter().take_while(|change| change.t <= end) {
            let t = tidy(change.t - start).max(0.0);
            total.rx += change.rx;
            total.tx += change.tx;
            total.pending += change.pending;
            samples.pop_if(|last| last.t == t);
            let (tx, pending) = (knows_tx.then_some(total.tx), Some(total.pending.max(0) as u32));
            samples.push(Network { t, rx: total.rx.round(), tx, pending });
        }
        samples.into_iter().map(Record::Network).collect()
    }
}
