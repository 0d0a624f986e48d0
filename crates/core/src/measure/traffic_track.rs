//! Rates of traffic, for the timeline's charts.

use serde::{Deserialize, Serialize};

use super::stats::{ZWindow, median};
use crate::{
    settings::Settings,
    timeline::{NetworkSample, Timeline},
};

/// The traffic from `from` until `t`. There was none between the previous point and `from`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrafficPoint {
    pub from: f64,
    pub t: f64,
    /// Bytes a second.
    pub rx: f64,
    pub tx: Option<f64>,
    pub rx_z: f64,
    pub tx_z: Option<f64>,
    pub pending: Option<u32>,
}

/// How long the bytes of one sample usually took.
fn sampling_interval(samples: &[NetworkSample]) -> f64 {
    // Pushed traffic has no interval, so it is drawn about three display frames wide.
    const MOMENT_MS: f64 = 50.0;
    let gaps = samples.windows(2).map(|pair| pair[1].t - pair[0].t);
    let usual = median(gaps.filter(|&gap| gap > 0.0)).unwrap_or(0.0);
    // A source that follows requests and seldom repeats itself reports each change as it comes.
    let state = |sample: &NetworkSample| (sample.rx, sample.tx, sample.pending);
    let repeats = samples.windows(2).filter(|pair| state(&pair[0]) == state(&pair[1])).count();
    let is_pushed =
        samples.iter().all(|sample| sample.pending.is_some()) && repeats * 4 < samples.len();
    if is_pushed { usual.min(MOMENT_MS) } else { usual }
}

/// A point for each moment that has a network sample.
pub fn traffic_track(timeline: &Timeline, settings: &Settings) -> Vec<TrafficPoint> {
    let window = || ZWindow::new(settings.testdriver.network_window);
    let (mut rx_window, mut tx_window) = (window(), window());
    let mut points = Vec::with_capacity(timeline.network.len());
    let Some(mut before) = timeline.network.first() else { return points };
    let usual_gap = sampling_interval(&timeline.network);
    // Of the samples of one moment, the last is the one that holds.
    for now in timeline.network.chunk_by(|a, b| a.t == b.t).filter_map(<[_]>::last) {
        // Totals hold until the next sample, so bytes after a long silence came just now.
        let from = if now.t - before.t > usual_gap * 3.0 { now.t - usual_gap } else { before.t };
        let rate = |bytes: f64| bytes.max(0.0) * 1000.0 / (now.t - from).max(1.0);
        let rx = rate(now.rx - before.rx);
        let tx = now.tx.map(|tx| rate(tx - before.tx.unwrap_or(tx)));
        let (rx_z, tx_z) = (rx_window.push(rx), tx.map(|tx| tx_window.push(tx)));
        points.push(TrafficPoint { from, t: now.t, rx, tx, rx_z, tx_z, pending: now.pending });
        before = now;
    }
    points
}
