//! The TestDriver SDK's redraw rule, oddities included.

use serde_json::{Value, json};

use super::{
    plan::Plan,
    poll::{Look, Status, WaitPoll},
};
use crate::{
    frames::Paused,
    measure::{
        Counters, Meter,
        meter::PollDiff,
        stats::{ZWindow, to_fixed},
    },
    timeline::ImageId,
};

#[derive(Clone, Debug)]
pub(crate) struct TestDriver {
    poll_diff: PollDiff,
    pub baseline: Option<ImageId>,
    pub previous: Option<ImageId>,
    counters: Option<Counters>,
    diffs: ZWindow,
    rx: ZWindow,
    tx: ZWindow,
    /// A look that fails leaves its part of this as it was.
    status: Status,
}

impl TestDriver {
    pub fn new(plan: &Plan, baseline: Option<ImageId>) -> Self {
        let sdk = &plan.settings.testdriver;
        Self {
            poll_diff: PollDiff::new(sdk, &plan.settings.ignore, plan.resolution),
            baseline,
            previous: None,
            counters: None,
            diffs: ZWindow::new(sdk.screen_window),
            rx: ZWindow::new(sdk.network_window),
            tx: ZWindow::new(sdk.network_window),
            status: Status { network_settled: true, ..Status::default() },
        }
    }

    /// Gives the poll, and the time to the next unless this was the last.
    pub fn observe(
        &mut self,
        meter: &mut Meter,
        plan: &Plan,
        look: Look,
        elapsed: f64,
    ) -> Result<(WaitPoll, Option<f64>), Paused> {
        let sdk = &plan.settings.testdriver;
        let mut poll = WaitPoll { t: look.t, image: look.image, ..WaitPoll::default() };
        let mut status =
            Status { elapsed, diff_from_initial: 0.0, diff_from_last: 0.0, ..self.status };
        poll.blind = plan.screen && (look.image.is_none() || self.baseline.is_none());
        if let Some(image) = look.image {
            poll.baseline = self.baseline.filter(|_| !status.has_changed_from_initial);
            poll.previous = self.previous;
            // To the SDK, a comparison that fails is a diff of 0.
            let mut diff_from = |earlier: Option<ImageId>| {
                let Some(earlier) = earlier else { return Ok(0.0) };
                let percent = meter.percent(earlier, image, &self.poll_diff)?;
                poll.blind |= percent.is_none();
                Ok(percent.unwrap_or(0.0))
            };
            status.diff_from_initial = diff_from(poll.baseline)?;
            status.diff_from_last = diff_from(poll.previous)?;
            status.has_changed_from_initial |= status.diff_from_initial > sdk.change_percent;
            if self.previous.replace(image).is_some() {
                let z = self.diffs.push(status.diff_from_last);
                poll.screen_z = Some(z).filter(|_| self.diffs.count() >= 2);
                status.consecutive_frames_stable = poll.screen_z.is_some()
                    && (status.diff_from_last < sdk.stable_percent || z < sdk.stable_z);
            }
        }
        if let Some(now) = look.network {
            let before = self.counters.replace(now).unwrap_or(now);
            status.rx_bytes = now.rx - before.rx;
            status.tx_bytes = now.tx.zip(before.tx).map_or(0.0, |(now, before)| now - before);
            poll.rx_z = Some(self.rx.push(status.rx_bytes));
            // The SDK always has TX. A recording without it is judged by RX alone.
            poll.tx_z = now.tx.map(|_| self.tx.push(status.tx_bytes));
            status.network_settled =
                [poll.rx_z, poll.tx_z].into_iter().flatten().all(|z| z < sdk.network_z);
        }
        (self.status, poll.status) = (status, status);
        let is_settled = status.is_screen_settled(plan) && status.network_settled;
        let is_over = is_settled || elapsed > plan.timeout_ms;
        Ok((poll, (!is_over).then_some(sdk.interval_ms)))
    }
}

impl Status {
    /// The payload of the SDK's `redraw:status` event, without the colour codes in its texts.
    pub fn to_event(&self, plan: &Plan) -> Value {
        let screen_settled = self.is_screen_settled(plan);
        let is_timeout = self.elapsed > plan.timeout_ms;
        let text = |enabled: bool, met: bool, otherwise: String| match (enabled, met) {
            (false, _) => "disabled".into(),
            (true, true) => "y".into(),
            (true, false) => otherwise,
        };
        let changed = if self.has_changed_from_initial { '✓' } else { '?' };
        let stable = match self.consecutive_frames_stable {
            true => "✓".into(),
            false => to_fixed(self.diff_from_last, 1),
        };
        // The SDK takes its polls to be 250 ms apart.
        let speed = ((self.rx_bytes + self.tx_bytes) * 4.0) as i64;
        let clock = format!("{}/{}s", (self.elapsed / 1000.0).floor(), plan.timeout_ms / 1000.0);
        json!({
            "redraw": {
                "enabled": plan.screen,
                "settled": screen_settled,
                "hasChangedFromInitial": self.has_changed_from_initial,
                "consecutiveFramesStable": self.consecutive_frames_stable,
                "diffFromInitial": self.diff_from_initial,
                "diffFromLast": self.diff_from_last,
                "text": text(plan.screen, screen_settled, format!("{changed}→{stable}%")),
            },
            "network": {
                "enabled": plan.network,
                "settled": self.network_settled,
                "rxBytes": self.rx_bytes,
                "txBytes": self.tx_bytes,
                "text": text(plan.network, self.network_settled, format!("{speed}b/s")),
            },
            "timeout": {
                "isTimeout": is_timeout,
                "elapsed": self.elapsed,
                "max": plan.timeout_ms,
                "text": text(true, is_timeout, clock),
            },
        })
    }
}
