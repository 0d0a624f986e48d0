//! Tells from network samples whether the page is waiting for an answer.
//!
//! Where requests in flight are counted, that is the answer. Byte counters need inference: a
//! request is more bytes out than acknowledgements and background traffic explain, and its answer
//! is more bytes in than background traffic explains.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::stats::median;
use crate::timeline::NetworkSample;

/// An HTTP request with its headers is larger, and a heartbeat smaller.
const SMALLEST_REQUEST: f64 = 350.0;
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
}

impl From<&NetworkSample> for Counters {
    fn from(sample: &NetworkSample) -> Self {
        Self { rx: sample.rx, tx: sample.tx, pending: sample.pending }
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

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Delta {
    ms: f64,
    pub rx: f64,
    pub tx: f64,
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
    fn of(deltas: &VecDeque<Delta>, bytes: fn(&Delta) -> f64) -> Self {
        let bytes_per_ms = median(deltas.iter().map(|d| bytes(d) / d.ms)).unwrap_or(0.0);
        let bursts = deltas.iter().map(|delta| bytes(delta) - bytes_per_ms * delta.ms);
        let burst = bursts.filter(|&burst| burst < LARGEST_BACKGROUND_BURST).fold(0.0, f64::max);
        Self { bytes_per_ms, burst, sample_ms: median(deltas.iter().map(|d| d.ms)).unwrap_or(0.0) }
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
    background: VecDeque<Delta>,
    rx_noise: Noise,
    tx_noise: Noise,
    /// Requests that were open all along, such as long polls.
    standing: Option<u32>,
    activity: Activity,
    busy_since: f64,
    requested_at: f64,
    /// When the current download last grew, and to what size.
    download: (f64, f64),
    /// The counters have proved too restless to read.
    is_muted: bool,
    /// How many times requests went out since the action.
    pub rounds: u32,
}

impl Traffic {
    fn advance(&mut self, t: f64, now: Counters) -> Delta {
        let Some((then, before)) = self.last.replace((t, now)) else { return Delta::default() };
        let tx = now.tx.zip(before.tx).map_or(0.0, |(now, before)| now - before);
        Delta { ms: t - then, rx: (now.rx - before.rx).max(0.0), tx: tx.max(0.0) }
    }

    /// A sample from before the action.
    pub fn background(&mut self, t: f64, counters: Counters) {
        let delta = self.advance(t, counters);
        if delta.ms > 0.0 {
            if self.background.len() == BACKGROUND_SAMPLES {
                self.background.pop_front();
            }
            self.background.push_back(delta);
        }
    }

    /// Whether bytes flow that could pass for a request, with too few samples to know their pattern.
    pub fn has_unknown_background(&self) -> bool {
        let is_inferred = self.last.is_some_and(|(_, counters)| counters.pending.is_none());
        let flows = |delta: &Delta| delta.rx + delta.tx > 0.0;
        is_inferred
            && self.background.len() < FEWEST_BACKGROUND_SAMPLES
            && self.background.iter().any(flows)
    }

    pub fn start(&mut self) {
        self.rx_noise = Noise::of(&self.background, |delta| delta.rx);
        self.tx_noise = Noise::of(&self.background, |delta| delta.tx);
        self.standing = self.last.and_then(|(_, counters)| counters.pending);
        (self.activity, self.rounds, self.is_muted) = (Activity::Idle, 0, false);
    }

    /// An inferred request is given up after `patience_ms`, as it may have been none.
    pub fn observe(&mut self, t: f64, counters: Counters, patience_ms: f64) -> (Activity, Delta) {
        let delta = self.advance(t, counters);
        self.activity = match counters.pending {
            Some(pending) => self.count(pending),
            None => self.infer(t, delta, patience_ms),
        };
        (self.activity, delta)
    }

    fn count(&mut self, pending: u32) -> Activity {
        let standing = self.standing.unwrap_or(0).min(pending);
        self.standing = Some(standing);
        if pending == standing {
            return Activity::Idle;
        }
        self.rounds += u32::from(self.activity == Activity::Idle);
        Activity::Unanswered
    }

    fn infer(&mut self, t: f64, delta: Delta, patience_ms: f64) -> Activity {
        let was_busy = self.activity != Activity::Idle;
        let sent =
            self.tx_noise.excess(delta.tx - delta.rx * ACK_SHARE, delta.ms, SMALLEST_REQUEST);
        let is_request = sent.is_some_and(|sent| sent < LARGEST_REQUEST);
        let received = self.rx_noise.excess(delta.rx, delta.ms, SMALLEST_ANSWER);
        if let Some(received) = received {
            let (grew_at, size) = self.download;
            let goes_on = t - delta.ms - grew_at < DOWNLOAD_PAUSE_MS;
            self.download = (t, received + if goes_on { size } else { 0.0 });
        }
        let is_answer =
            received.is_some() && (was_busy || is_request || self.download.1 > SMALLEST_DOWNLOAD);
        if !was_busy {
            self.busy_since = t;
        }
        // Only a real download may go on for longer.
        self.is_muted |= t - self.busy_since > patience_ms
            && received.is_none_or(|received| received < SMALLEST_DOWNLOAD)
            && (self.rounds > 4 || self.activity == Activity::Receiving);
        self.rounds += u32::from(is_request);
        match (is_request, is_answer) {
            _ if self.is_muted => Activity::Idle,
            // With an earlier request open, the bytes in were its answer and not the new one's.
            (true, _) if was_busy || !is_answer => {
                self.requested_at = t;
                Activity::Unanswered
            }
            (_, true) => Activity::Receiving,
            _ if self.activity == Activity::Unanswered && t - self.requested_at < patience_ms => {
                Activity::Unanswered
            }
            _ => Activity::Idle,
        }
    }
}
