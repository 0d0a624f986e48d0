//! Why a wait timed out, or ended long after the screen was ready.

use super::{
    finder::CauseFinder,
    reason::{Cause, CauseKind as Kind, Reason, UnstablePoll},
};
use crate::{
    frames::Paused,
    measure::{
        Activity,
        history::hull,
        meter::{Meter, PollDiff},
    },
    rule::{Plan, WaitPoll},
    settings::{Rule, TestDriverSettings},
};

impl CauseFinder<'_> {
    pub(super) fn no_change(&self, meter: &mut Meter, plan: &Plan) -> Result<Cause, Paused> {
        let hindsight = self.hindsight;
        if plan.rule() == Rule::Steady && !self.run.complete.is_some_and(|c| c.network_settled) {
            return Ok(self.network(plan));
        }
        if hindsight.odd_frame.is_some() {
            return Ok(self.missing_evidence());
        }
        let Some(mut region) = hull(&hindsight.effects) else {
            let reason = Reason::NothingChanged { timeout_ms: plan.timeout_ms };
            return Ok(Cause::new(Kind::NothingChanged, None, reason));
        };
        let sdk = &plan.settings.testdriver;
        let last = self.run.polls.last().and_then(|poll| poll.image);
        let mut changed_pixels = 0;
        let mut visible_percent = 0.0;
        if let Some((before, after)) = hindsight.footage.baseline.zip(last) {
            let lossy = hindsight.footage.shots.iter().any(|shot| shot.frame.lossy);
            let motion = meter.motion(before, after, lossy, hindsight.screen)?.unwrap_or_default();
            let own = motion.patches.iter().filter(|r| region.intersection(r.bounds).is_some());
            changed_pixels = own.clone().map(|region| region.pixels).sum();
            // One box around a few far-apart changes would point at nothing.
            if own.clone().map(|own| own.bounds.area()).sum::<u64>() * 4 < region.area() {
                region = own.map(|own| own.bounds).next().unwrap_or(region);
            }
            let any_colour = TestDriverSettings { pixel_threshold: 0.0, ..*sdk };
            let poll_diff = PollDiff::new(&any_colour, &plan.settings.ignore, plan.resolution);
            visible_percent = meter.percent(before, after, &poll_diff)?.unwrap_or(0.0);
        }
        let most_seen =
            self.run.polls.iter().map(|poll| poll.status.diff_from_initial).fold(0.0, f64::max);
        let real_diff = changed_pixels as f64 * 100.0 / hindsight.screen.area().max(1) as f64;
        let (line, colour_threshold) = (sdk.change_percent, sdk.pixel_threshold);
        let (kind, reason) = if changed_pixels == 0 && last.is_some() {
            (Kind::MissedChange, Reason::ChangedBack { region, most_seen })
        } else if real_diff > line * 2.0 && visible_percent > line {
            (Kind::FaintChange, Reason::TooFaint { region, colour_threshold, real_diff, most_seen })
        } else {
            (Kind::SmallChange, Reason::TooSmall { region, most_seen, line })
        };
        Ok(Cause::new(kind, Some(region), reason))
    }

    pub(super) fn never_stable(&self, plan: &Plan) -> Cause {
        if let Some(cause) = self.slow_capture(plan) {
            return cause;
        }
        let polls = &self.run.polls;
        let is_moving = |poll: &WaitPoll| poll.status.diff_from_last > 0.0;
        let keeps_moving = polls.len() > 3 && polls[polls.len() - 3..].iter().all(is_moving);
        let endless =
            self.never_stops().filter(|_| keeps_moving || self.hindsight.endless.is_some());
        endless.unwrap_or_else(|| {
            let (timeout_ms, until) = (plan.timeout_ms, self.last_change());
            let reason = Reason::NoTimeToSeeStable { timeout_ms, until };
            Cause::new(Kind::ShortTimeout, hull(&self.hindsight.effects), reason)
        })
    }

    fn never_stops(&self) -> Option<Cause> {
        let end = self.ended_at();
        let endless = self.hindsight.endless.map(|(region, _)| region);
        let moving = endless.or(self.hindsight.changed_between(end - 1000.0, end));
        let region = moving.or(self.largest_ambient())?;
        let unstable = self.run.polls.iter().rfind(|poll| !poll.status.consecutive_frames_stable);
        let poll = self.sdk().map(|(sdk, _)| UnstablePoll {
            diff: unstable.map_or(0.0, |poll| poll.status.diff_from_last),
            z: unstable.and_then(|poll| poll.screen_z).unwrap_or(0.0),
            stable_percent: sdk.stable_percent,
            stable_z: sdk.stable_z,
        });
        let reason = Reason::NeverStops { region, is_ambient: moving.is_none(), poll };
        Some(Cause::new(Kind::NeverStops, Some(region), reason))
    }

    pub(super) fn network(&self, plan: &Plan) -> Cause {
        let polls = &self.run.polls;
        let rx: f64 = polls.iter().map(|poll| poll.status.rx_bytes).sum();
        let tx: f64 = polls.iter().map(|poll| poll.status.tx_bytes).sum();
        let held = polls.iter().rfind(|poll| !poll.status.network_settled);
        let until_ms = held.map_or(self.run.ended_ms, |poll| poll.status.elapsed);
        let has_tx = polls.iter().any(|poll| poll.tx_z.is_some());
        let (kind, reason) = if plan.rule() == Rule::Steady {
            let is_open =
                |poll: &&WaitPoll| poll.steady.is_some_and(|s| s.activity == Activity::Unanswered);
            let is_unanswered = polls.iter().filter(is_open).count() * 2 > polls.len();
            (Kind::BusyNetwork, Reason::HeldByNetwork { is_unanswered, until_ms, rx })
        } else if rx == 0.0 || (tx == 0.0 && has_tx) {
            (Kind::IdleNetwork, Reason::IdleNetwork { rx, tx, polls: polls.len() })
        } else {
            (Kind::BusyNetwork, Reason::BusyNetwork { until_ms, rx, tx })
        };
        Cause::new(kind, None, reason)
    }

    /// Blames what held the wait at the poll before the last.
    pub(super) fn slow(&self, plan: &Plan) -> Cause {
        let polls = &self.run.polls;
        let held = polls.len().checked_sub(2).map(|index| &polls[index]);
        let ready_ms = self.delay().elapsed(self.hindsight.ready.latest.unwrap_or(0.0));
        let after_ready = polls.iter().filter(|poll| poll.status.elapsed > ready_ms).skip(1);
        let restless = after_ready.filter(|poll| match poll.steady {
            Some(steady) => steady.changed.is_some(),
            None => poll.screen_z.is_some() && !poll.status.consecutive_frames_stable,
        });
        let latency_ms = self.run.latency_ms.unwrap_or(0.0);
        let steady = polls.last().and_then(|poll| poll.steady);
        if held.is_some_and(|poll| !poll.status.network_settled) && polls.len() > 3 {
            return self.network(plan);
        }
        if let Some(cause) = self.never_stops().filter(|_| restless.count() > 0) {
            return cause;
        }
        let first_change = polls.iter().find(|poll| poll.status.has_changed_from_initial);
        let late_change =
            first_change.filter(|poll| poll.status.elapsed > ready_ms + latency_ms + 1000.0);
        if let Some((poll, region)) = late_change.zip(self.largest_ambient()) {
            let reason = Reason::OnlyAmbientCounted { region, at_ms: poll.status.elapsed };
            return Cause::new(Kind::AmbientMotion, Some(region), reason);
        }
        let interval_ms = plan.settings.testdriver.interval_ms;
        match steady {
            _ if latency_ms > interval_ms => {
                let reason = Reason::SlowCaptures { latency_ms, polls: polls.len() };
                Cause::new(Kind::SlowCapture, None, reason)
            }
            Some(steady) if steady.placeholder.is_some() => {
                let reason = Reason::LooksLikePlaceholder { held_ms: steady.needed_ms };
                Cause::new(Kind::Placeholder, steady.placeholder, reason)
            }
            Some(steady) => {
                let reason = Reason::QuietTime { quiet_ms: steady.needed_ms, latency_ms };
                Cause::new(Kind::QuietTime, None, reason)
            }
            None => {
                let reason = Reason::PollInterval { apart_ms: interval_ms + latency_ms };
                Cause::new(Kind::PollInterval, None, reason)
            }
        }
    }
}
