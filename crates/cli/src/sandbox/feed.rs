//! What subscribers are told: each repaint, change in traffic and request, on the sandbox's clock.

use std::{
    sync::Mutex,
    time::{Instant, SystemTime, UNIX_EPOCH},
};

use axum::body::Bytes;
use stillframe_core::timeline::Request;
use stillframe_protocol::{Event, PushedFrame, Traffic};
use stillframe_session::Secrets;
use tokio::sync::broadcast;

use super::traffic::Counters;

/// How many updates a subscriber may fall behind before it is told of a gap.
const BACKLOG: usize = 256;

#[derive(Clone)]
pub enum Update {
    Frame { t: f64, message: Bytes },
    Event(Event),
}

#[derive(Default)]
struct State {
    counters: Counters,
    /// The newest frame, while anyone is subscribed.
    png: Option<Vec<u8>>,
    frame_at: f64,
}

pub struct Feed {
    started: Instant,
    state: Mutex<State>,
    updates: broadcast::Sender<Update>,
}

impl Feed {
    pub fn new() -> Self {
        let updates = broadcast::Sender::new(BACKLOG);
        Self { started: Instant::now(), state: Mutex::default(), updates }
    }

    /// Milliseconds since the sandbox started.
    pub fn now(&self) -> f64 {
        self.started.elapsed().as_micros() as f64 / 1000.0
    }

    pub fn traffic(&self) -> Traffic {
        self.state.lock().unwrap().counters.totals()
    }

    /// How things stand now, and what happens from here.
    pub fn subscribe(&self) -> (Vec<Update>, broadcast::Receiver<Update>) {
        let mut state = self.state.lock().unwrap();
        if !self.has_subscribers() {
            state.png = None;
        }
        let t = self.now();
        state.frame_at = t;
        let mut current = vec![Update::Event(Event::Network { t, out: state.counters.totals() })];
        current.extend(state.png.as_deref().map(|png| frame(t, png)));
        (current, self.updates.subscribe())
    }

    pub fn has_subscribers(&self) -> bool {
        self.updates.receiver_count() > 0
    }

    /// Lets `change` update the counters, and tells it the time.
    pub fn count(&self, change: impl FnOnce(&mut Counters, f64)) {
        let counters = &mut self.state.lock().unwrap().counters;
        let before = counters.totals();
        change(counters, self.now());
        let totals = counters.totals();
        if totals != before {
            self.updates.send(Update::Event(Event::Network { t: self.now(), out: totals })).ok();
        }
        for request in counters.take_ended() {
            let url = Secrets::default().scrub_address(&request.url);
            let request = Box::new(Request { url, ..request });
            self.updates.send(Update::Event(Event::Request(request))).ok();
        }
    }

    /// Takes a frame painted at a Unix time in seconds, and tells whether it shows anything new.
    pub fn paint(&self, png: Vec<u8>, painted_at: f64) -> bool {
        let unix_now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let age = (unix_now.as_secs_f64() - painted_at).max(0.0) * 1000.0;
        let mut state = self.state.lock().unwrap();
        if state.png.as_ref() == Some(&png) {
            return false;
        }
        let t = ((self.now() - age) * 1000.0).round() / 1000.0;
        // Frames are encoded side by side, so a slow one can arrive after its successor.
        if t < state.frame_at && state.png.is_some() {
            return true;
        }
        state.frame_at = t.max(state.frame_at);
        self.updates.send(frame(state.frame_at, &png)).ok();
        state.png = Some(png);
        true
    }
}

fn frame(t: f64, png: &[u8]) -> Update {
    Update::Frame { t, message: PushedFrame { t, png }.to_bytes().into() }
}
