//! Tells from network samples whether the page is waiting for an answer.
//!
//! Where requests in flight are counted, that is the answer. Byte counters need inference: a
//! request is more bytes out than acknowledgements and background traffic explain, and its answer
//! is more bytes in than background traffic explains.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::stats::median;
use crate::timeline::NetworkSample;

/// What follows an input, a change or an answer this closely belongs to it. Apps aim to respond
/// within a second.
pub(crate) const FOLLOWS_MS: f64 = 1000.0;
/// An HTTP request or a command over a WebSocket is larger, and a heartbeat smaller.
const SMALLEST_REQUEST: f64 = 250.0;
/// More is an upload, such as that of the last screenshot.
const LARGEST_REQUEST: f64 = 6000.0;
/// More than a few bare acknowledgements.
const SMALLEST_ANSWER: f64 = 200.0;
/// Bytes in that hold a wait although no request was seen.
const SMALLEST_DOWNLOAD: f64 = 1500.0;
/// Bytes in with no longer pause than this are one download.
const DOWNLOAD_PAUSE_MS: f64 = 300.0;
/// TCP sends one 66-byte acknowledgement for about every two full packets.
const ACK_SHARE: f64 = 0.025;
/// A burst beyond this before the action was a page loading, and not background traffic.
const LARGEST_BACKGROUND_BURST: f64 = 32_000.0;
/// How many samples from before actions the background traffic is estimated from.
const BACKGROUND_SAMPLES: usize = 32;
/// At the pace of looks before an action, these span the second in which a heartbeat comes round.
const FEWEST_BACKGROUND_SAMPLES: usize = 8;

/// Running byte totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    pub rx: f64,
    pub tx: Option<f64>,
    /// Requests in flight.
    pub pending: Option<u32>,
    /// Which of them was sent last, counting all requests from 1.
    pub newest: Option<u32>,
}

impl From<&NetworkSample> for Counters {
    fn from(sample: &NetworkSample) -> Self {
        Self { rx: sample.rx, tx: sample.tx, pending: sample.pending, newest: sample.newest }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Activity {
    #[default]
    Idle,
    Unanswered,
    Receiving,
}

/// What passed between two samples.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flow {
    ms: f64,
    pub rx: f64,
    pub tx: f64,
    pub is_request: bool,
    pub is_answer: bool,
}

/// One direction of the traffic that flows whatever the page does.
#[derive(Clone, Copy, Debug, Default)]
struct Noise {
    bytes_per_ms: f64,
    /// The most that one sample had above that rate, and how long samples were.
    burst: f64,
    sample_ms: f64,
}

impl Noise {
    fn of(flows: &VecDeque<Flow>, bytes: fn(&Flow) -> f64) -> Self {
        let bytes_per_ms = median(flows.iter().map(|d| bytes(d) / d.ms)).unwrap_or(0.0);
        let bursts = flows.iter().map(|flow| bytes(flow) - bytes_per_ms * flow.ms);
        let burst = bursts.filter(|&burst| burst < LARGEST_BACKGROUND_BURST).fold(0.0, f64::max);
        Self { bytes_per_ms, burst, sample_ms: median(flows.iter().map(|d| d.ms)).unwrap_or(0.0) }
    }

    /// The bytes beyond its rate, if they are more than `least` and than its bursts explain.
    fn excess(self, bytes: f64, ms: f64, least: f64) -> Option<f64> {
        // Traffic that comes in bursts can put a whole sample's worth into a shorter time.
        let ms = if self.burst > least { ms.max(self.sample_ms) } else { ms };
        Some(bytes - self.bytes_per_ms * ms).filter(|&excess| excess > least.max(self.burst * 1.5))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Traffic {
    last: Option<(f64, Counters)>,
    background: VecDeque<Flow>,
    rx_noise: Noise,
    tx_noise: Noise,
    /// How many requests were open all along, such as long polls, and the newest of them.
    standing: u32,
    newest_standing: u32,
    pub activity: Activity,
    /// As many requests are open as before the action, but one may be a new one.
    pub may_hide_request: bool,
    has_sent: bool,
    gives_up_at: f64,
    /// When the current download last grew, and to what size.
    download: (f64, f64),
}

impl Traffic {
    fn advance(&mut self, t: f64, now: Counters) -> Flow {
        let Some((then, before)) = self.last.replace((t, now)) else { return Flow::default() };
        let tx = now.tx.zip(before.tx).map_or(0.0, |(now, before)| now - before);
        Flow { ms: t - then, rx: (now.rx - before.rx).max(0.0), tx: tx.max(0.0), ..Flow::default() }
    }

    /// A sample from before the action.
    pub fn background(&mut self, t: f64, counters: Counters) {
        let flow = self.advance(t, counters);
        if flow.ms > 0.0 {
            if self.background.len() == BACKGROUND_SAMPLES {
                self.background.pop_front();
            }
            self.background.push_back(flow);
        }
    }

    /// Whether bytes flow that could pass for a request, with too few samples to know their pattern.
    pub fn has_unknown_background(&self) -> bool {
        let has_bytes = |flow: &Flow| flow.rx + flow.tx > 0.0;
        !self.is_counted()
            && self.background.len() < FEWEST_BACKGROUND_SAMPLES
            && self.background.iter().any(has_bytes)
    }

    pub fn start(&mut self) {
        self.rx_noise = Noise::of(&self.background, |flow| flow.rx);
        self.tx_noise = Noise::of(&self.background, |flow| flow.tx);
        let counters = self.last.map(|(_, counters)| counters).unwrap_or_default();
        self.standing = counters.pending.unwrap_or(0);
        self.newest_standing = counters.newest.unwrap_or(0);
        (self.activity, self.has_sent) = (Activity::Idle, false);
    }

    /// Whether requests are counted, and not only inferred from bytes.
    pub fn is_counted(&self) -> bool {
        self.last.is_some_and(|(_, counters)| counters.pending.is_some())
    }

    /// An inferred request is given up after `patience_ms`, as it may have been none.
    pub fn observe(&mut self, t: f64, counters: Counters, patience_ms: f64) -> Flow {
        let before = self.last.map(|(_, counters)| counters).unwrap_or_default();
        let mut flow = self.advance(t, counters);
        self.activity = match counters.pending {
            Some(pending) => self.count(before, pending, counters.newest, &mut flow),
            None => self.infer(t, &mut flow, patience_ms),
        };
        flow
    }

    fn count(
        &mut self,
        before: Counters,
        pending: u32,
        newest: Option<u32>,
        flow: &mut Flow,
    ) -> Activity {
        let was_pending = before.pending.unwrap_or(0);
        self.standing = self.standing.min(pending);
        flow.is_request = pending > was_pending || newest > before.newest;
        flow.is_answer = pending < was_pending || flow.rx > SMALLEST_ANSWER;
        self.has_sent |= flow.is_request || flow.tx > SMALLEST_REQUEST;
        let is_open =
            newest.map_or(pending > self.standing, |newest| newest > self.newest_standing);
        self.may_hide_request = newest.is_none() && !is_open && pending > 0 && self.has_sent;
        if is_open { Activity::Unanswered } else { Activity::Idle }
    }

    fn infer(&mut self, t: f64, flow: &mut Flow, patience_ms: f64) -> Activity {
        let was_busy = self.activity != Activity::Idle;
        let sent = self.tx_noise.excess(flow.tx - flow.rx * ACK_SHARE, flow.ms, SMALLEST_REQUEST);
        flow.is_request = sent.is_some_and(|sent| sent < LARGEST_REQUEST);
        let acks = flow.tx * ACK_SHARE;
        let received = self.rx_noise.excess(flow.rx - acks, flow.ms, SMALLEST_ANSWER);
        if let Some(received) = received {
            let (grew_at, size) = self.download;
            let goes_on = t - flow.ms - grew_at < DOWNLOAD_PAUSE_MS;
            self.download = (t, received + if goes_on { size } else { 0.0 });
        }
        flow.is_answer = received.is_some()
            && (was_busy || flow.is_request || self.download.1 > SMALLEST_DOWNLOAD);
        if flow.is_request {
            // Bytes that came in with it may well have been its answer.
            self.gives_up_at =
                t + if flow.is_answer { patience_ms.min(FOLLOWS_MS) } else { patience_ms };
        }
        match (flow.is_request, flow.is_answer) {
            // With an earlier request open, the bytes in were its answer and not the new one's.
            (true, _) if was_busy || !flow.is_answer => Activity::Unanswered,
            (_, true) => Activity::Receiving,
            _ if self.activity == Activity::Unanswered && t < self.gives_up_at => {
                Activity::Unanswered
            }
            _ => Activity::Idle,
        }
    }
}
