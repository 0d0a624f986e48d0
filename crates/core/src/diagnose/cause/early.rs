//! Why a step ended before the screen was ready.

use super::{
    finder::CauseFinder,
    reason::{Cause, CauseKind as Kind, Meanwhile, Missed, NextChange, Reason, Stillness},
};
use crate::{
    frames::Paused,
    geometry::Rect,
    measure::{
        history::{BURST_GAP_MS, Change, hull},
        meter::{Meter, PollDiff},
    },
    rule::{Ending, Plan},
};

/// In pixels. Twice the largest that component libraries offer.
const LARGEST_SPINNER: u32 = 200;
/// Between two polls. Each costs a diff.
const MOST_FRAMES_TRIED: usize = 4;

impl CauseFinder<'_> {
    pub(super) fn early(&self, meter: &mut Meter) -> Result<Cause, Paused> {
        let timed_out = self.run.complete.is_some_and(|c| c.ending() == Ending::TimedOut);
        if let Some(plan) = self.run.plan.as_ref().filter(|_| timed_out) {
            return Ok(self.slow_capture(plan).unwrap_or_else(|| self.outlasted_timeout(plan)));
        }
        if let Some(cause) = self.fooled_by_ambient(meter)? {
            return Ok(cause);
        }
        match self.motion_at_end() {
            Some(motion) => self.still_moving(meter, motion),
            None => self.stood_still(meter),
        }
    }

    /// The effects of the last moments, if they were a piece of motion that went on.
    fn motion_at_end(&self) -> Option<&[Change]> {
        let end = self.ended_at().min(self.hindsight.span.horizon);
        let mut bursts = self.hindsight.effects.chunk_by(|a, b| b.from - a.to <= BURST_GAP_MS);
        let is_cut_off =
            |last: f64| self.hindsight.ready.latest.is_none() && end - last <= BURST_GAP_MS;
        bursts.find(|burst| {
            let (first, last) = (burst[0].to, burst[burst.len() - 1].to);
            let frames = burst.chunk_by(|a, b| a.to == b.to).count();
            first <= end && (last > end || is_cut_off(last)) && frames >= 3
        })
    }

    fn still_moving(&self, meter: &mut Meter, motion: &[Change]) -> Result<Cause, Paused> {
        let end = self.ended_at();
        let spinner = spinner(motion, end);
        let nearby = motion.iter().filter(|change| change.to > end - BURST_GAP_MS);
        let region = spinner.or(hull(nearby)).or(hull(motion)).unwrap_or_default();
        let is_spinner = spinner.is_some();
        let peak = self.run.polls.iter().map(|poll| poll.status.diff_from_last).fold(0.0, f64::max);
        let kind = match self.sdk() {
            _ if is_spinner => Kind::Spinner,
            Some((_, last)) if peak > last.status.diff_from_last => Kind::SlowedAnimation,
            _ => Kind::StillMoving,
        };
        let (until, missed) = (self.last_change(), self.why_missed(peak, is_spinner));
        let missed = self.polled_in_step(meter)?.or(missed);
        Ok(Cause::new(
            kind,
            Some(region),
            Reason::StillMoving { region, is_spinner, until, missed },
        ))
    }

    /// A frame between the last two polls would have counted as unstable, and the last did not.
    fn polled_in_step(&self, meter: &mut Meter) -> Result<Option<Missed>, Paused> {
        let (Some((sdk, _)), Some(plan), [.., earlier, last]) =
            (self.sdk(), &self.run.plan, &self.run.polls[..])
        else {
            return Ok(None);
        };
        let Some(seen) = earlier.image.filter(|_| last.status.diff_from_last < sdk.stable_percent)
        else {
            return Ok(None);
        };
        let poll_diff = PollDiff::new(sdk, &plan.settings.ignore, plan.resolution);
        let shots = &self.hindsight.footage.shots;
        let between = &shots[shots.partition_point(|it| it.frame.t <= earlier.t)
            ..shots.partition_point(|it| it.frame.t <= last.t)];
        for shot in between.iter().step_by(between.len().div_ceil(MOST_FRAMES_TRIED).max(1)) {
            if meter
                .percent(seen, shot.frame.image, &poll_diff)?
                .is_some_and(|diff| diff >= sdk.stable_percent * 2.0)
            {
                return Ok(Some(Missed::InStep {
                    apart_ms: last.status.elapsed - earlier.status.elapsed,
                }));
            }
        }
        Ok(None)
    }

    /// `peak` is the largest diff between two polls.
    fn why_missed(&self, peak: f64, is_spinner: bool) -> Option<Missed> {
        let Some((sdk, poll)) = self.sdk() else {
            let Some(plan) = &self.run.plan else { return Some(Missed::NoWait) };
            return (!plan.screen).then_some(Missed::ScreenCheckOff);
        };
        let diff = poll.status.diff_from_last;
        Some(match poll.screen_z.filter(|_| diff >= sdk.stable_percent) {
            Some(z) => Missed::LowZ { peak, diff, z },
            None if diff == 0.0 && !is_spinner => Missed::NoDiff,
            None => Missed::UnderLine { diff, line: sdk.stable_percent },
        })
    }

    fn stood_still(&self, meter: &mut Meter) -> Result<Cause, Paused> {
        let (hindsight, end) = (self.hindsight, self.ended_at());
        let last = hindsight.effects.iter().rfind(|effect| effect.to <= end);
        let next = hindsight.effects.iter().find(|effect| effect.to > end);
        let next_at = next.map_or(hindsight.span.start + hindsight.ready.earliest, |next| next.to);
        let placeholder = hindsight.placeholder_at(meter, end)?;
        let still = match last.map(|last| self.since_action(last.to)) {
            Some(from_ms) if placeholder.is_some() => Stillness::Placeholder { from_ms },
            Some(from_ms) => Stillness::Screen { from_ms },
            None => Stillness::NoChangeYet,
        };
        let then = NextChange {
            region: next.and_then(|_| hindsight.changed_between(end, next_at)),
            at_ms: self.since_action(next_at),
            is_exact: next.is_none_or(|next| next.from == next.to),
        };
        let (kind, meanwhile) = match hindsight.busy_at(end) {
            Some(busy) => {
                let by_ms = self.since_action(busy.to.min(next_at));
                (Kind::RequestInFlight, Meanwhile::RequestInFlight { rx: busy.rx, by_ms })
            }
            None => {
                let request =
                    hindsight.busy.iter().find(|busy| (end..next_at).contains(&busy.from));
                let next_request_ms = request.map(|request| self.since_action(request.from));
                let is_screen_check_off = self.run.plan.as_ref().is_some_and(|plan| !plan.screen);
                let kind = if is_screen_check_off { Kind::Unwatched } else { Kind::LateChange };
                (kind, Meanwhile::Idle { next_request_ms, is_screen_check_off })
            }
        };
        let region = hindsight.changed_between(end, f64::INFINITY).or(placeholder);
        Ok(Cause::new(kind, region, Reason::StoodStill { still, meanwhile, then }))
    }

    /// The rule's "changed" condition was met, but would not have been without ambient motion.
    fn fooled_by_ambient(&self, meter: &mut Meter) -> Result<Option<Cause>, Paused> {
        let hindsight = self.hindsight;
        let (Some((sdk, _)), Some(plan)) = (self.sdk(), &self.run.plan) else { return Ok(None) };
        let first_change = self.run.polls.iter().find(|poll| poll.status.has_changed_from_initial);
        let (Some(first_change), Some(region)) = (first_change, self.largest_ambient()) else {
            return Ok(None);
        };
        let ambient = hindsight.ambient.iter().map(|ambient| ambient.region.grown(4));
        let ignore: Vec<Rect> = ambient.chain(plan.settings.ignore.iter().copied()).collect();
        let poll_diff = PollDiff::new(sdk, &ignore, plan.resolution);
        for poll in &self.run.polls {
            let Some((before, image)) = hindsight.footage.baseline.zip(poll.image) else {
                continue;
            };
            if meter
                .percent(before, image, &poll_diff)?
                .is_none_or(|diff| diff > sdk.change_percent)
            {
                return Ok(None);
            }
        }
        let (diff, at_ms) = (first_change.status.diff_from_initial, first_change.status.elapsed);
        let reason =
            Reason::AmbientTakenForEffect { region, diff, at_ms, until: self.last_change() };
        Ok(Some(Cause::new(Kind::AmbientMotion, Some(region), reason)))
    }

    fn outlasted_timeout(&self, plan: &Plan) -> Cause {
        let (end, timeout_ms, until) = (self.ended_at(), plan.timeout_ms, self.last_change());
        let moving = self.hindsight.changed_between(end - 750.0, end);
        let is_unstable = self.run.complete.is_some_and(|c| !c.consecutive_frames_stable);
        match moving.filter(|_| is_unstable && plan.screen) {
            Some(region) => {
                let reason = Reason::ChangingPastTimeout { region, timeout_ms, until };
                Cause::new(Kind::NeverStops, Some(region), reason)
            }
            None => {
                let later = self.hindsight.changed_between(end, f64::INFINITY);
                Cause::new(Kind::ShortTimeout, later, Reason::TimeoutTooShort { timeout_ms, until })
            }
        }
    }
}

/// The box of a small, roundish thing that was the only motion for several frames around `t`.
fn spinner(motion: &[Change], t: f64) -> Option<Rect> {
    let frames: Vec<(f64, Rect)> = (motion.chunk_by(|a, b| a.to == b.to))
        .filter_map(|frame| Some((frame[0].to, hull(frame)?)))
        .collect();
    let is_small = |bounds: Rect| bounds.width.max(bounds.height) <= LARGEST_SPINNER;
    let runs = frames.chunk_by(|a, b| is_small(a.1.union(b.1)));
    let run = runs
        .filter(|run| run.len() >= 3)
        .find(|run| run[0].0 - BURST_GAP_MS <= t && t <= run[run.len() - 1].0 + BURST_GAP_MS)?;
    // The first and the last frame may be those in which it came and went.
    let turning = &run[1..run.len() - usize::from(run.len() > 3)];
    let bounds = turning.iter().map(|frame| frame.1).reduce(Rect::union)?;
    let is_round = bounds.width.max(bounds.height) * 2 <= bounds.width.min(bounds.height) * 3;
    (is_small(bounds) && is_round).then_some(bounds)
}
