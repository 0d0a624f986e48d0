//! Why a step ended before the screen was ready.

use super::{Inquiry, cause};
use crate::{
    frames::Paused,
    geometry::Rect,
    wait::{
        machine::Ending,
        meter::{Lens, Meter},
        movers::{BURST_GAP_MS, Change, hull},
        plan::Plan,
        report::{Cause, CauseKind as Kind},
        words::{a, area, bytes, ms},
    },
};

const LARGEST_SPINNER: u32 = 200;

impl Inquiry<'_> {
    pub(super) fn early(&self, meter: &mut Meter) -> Result<Cause, Paused> {
        let timed_out = self.run.complete.is_some_and(|c| c.ending() == Ending::TimedOut);
        if let Some(plan) = self.run.plan.as_ref().filter(|_| timed_out) {
            return Ok(self.slow_capture(plan).unwrap_or_else(|| self.outlasted_timeout(plan)));
        }
        if let Some(cause) = self.fooled_by_ambient(meter)? {
            return Ok(cause);
        }
        match self.motion_at_end() {
            Some(motion) => Ok(self.still_moving(motion)),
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

    fn still_moving(&self, motion: &[Change]) -> Cause {
        let end = self.ended_at();
        let until = self.until();
        let spinner = spinner(motion, end);
        let nearby = motion.iter().filter(|change| change.to > end - BURST_GAP_MS);
        let region = spinner.or(hull(nearby)).or(hull(motion)).unwrap_or_default();
        let what = match spinner {
            Some(_) => a(&format!("{} px spinner was turning", region.width.max(region.height))),
            None => a(&format!("{} was still moving", area(region))),
        };
        let what = format!("{what}, and the screen changed until {until}.");
        let kind = if spinner.is_some() { Kind::Spinner } else { Kind::StillMoving };
        let Some((sdk, poll)) = self.sdk() else {
            return cause(kind, Some(region), format!("{what}{}", self.why_unseen()));
        };
        let diff = poll.status.diff_from_last;
        let peak = self.run.polls.iter().map(|poll| poll.status.diff_from_last).fold(0.0, f64::max);
        let why = match poll.screen_z.filter(|_| diff >= sdk.stable_percent) {
            Some(z) => format!(
                "The diff only fell from {peak} % to {diff} %, but that put z at {z:.2}, which counts as stable."
            ),
            None if diff == 0.0 && spinner.is_none() => {
                "It was too faint or too fine to count: the last two polls differed by 0 %.".into()
            }
            None => format!(
                "It changed {diff} % of the screen between polls, under the {} % line.",
                sdk.stable_percent
            ),
        };
        let has_slowed = spinner.is_none() && peak > diff;
        cause(
            if has_slowed { Kind::SlowedAnimation } else { kind },
            Some(region),
            format!("{what} {why}"),
        )
    }

    fn why_unseen(&self) -> &'static str {
        match &self.run.plan {
            None => " The test has no wait here.",
            Some(plan) if !plan.screen => " The screen check was off.",
            Some(_) => "",
        }
    }

    fn stood_still(&self, meter: &mut Meter) -> Result<Cause, Paused> {
        let (hindsight, end) = (self.hindsight, self.ended_at());
        let last = hindsight.effects.iter().rfind(|effect| effect.to <= end);
        let next = hindsight.effects.iter().find(|effect| effect.to > end);
        let next_at = next.map_or(hindsight.span.start + hindsight.ready.earliest, |next| next.to);
        let placeholder = hindsight.placeholder_at(meter, end)?;
        let region = hindsight.changed_between(end, f64::INFINITY).or(placeholder);
        let still = match (placeholder, last) {
            (Some(_), Some(last)) => {
                format!("A placeholder stood still from {}", self.when(last.to))
            }
            (None, Some(last)) => format!("The screen stood still from {}", self.when(last.to)),
            (_, None) => "The screen had not yet changed".into(),
        };
        let next_change = next.and_then(|_| hindsight.changed_between(end, next_at));
        let what = next_change.map_or("The screen".into(), |changed| a(&area(changed)));
        let by = if next.is_some_and(|next| next.from < next.to) { "by" } else { "at" };
        let then = format!("{what} changed {by} {}.", self.when(next_at));
        if let Some(busy) = hindsight.busy_at(end) {
            let answer = match busy.rx {
                0.0 => String::new(),
                rx => format!(" ({} in by {})", bytes(rx), self.when(busy.to.min(next_at))),
            };
            let message = format!("{still} while a request was in flight{answer}. {then}");
            return Ok(cause(Kind::RequestInFlight, region, message));
        }
        let request = hindsight.busy.iter().find(|busy| (end..next_at).contains(&busy.from));
        let network = request.map_or(String::new(), |request| {
            format!(", and the next request went out only at {}", self.when(request.from))
        });
        let unwatched = self.run.plan.as_ref().is_some_and(|plan| !plan.screen);
        let kind = if unwatched { Kind::Unwatched } else { Kind::LateChange };
        let unseen = if unwatched { ", with the screen check off" } else { "" };
        Ok(cause(kind, region, format!("{still}{network}{unseen}. {then}")))
    }

    /// The rule's "changed" condition was met, but would not have been without ambient motion.
    fn fooled_by_ambient(&self, meter: &mut Meter) -> Result<Option<Cause>, Paused> {
        let hindsight = self.hindsight;
        let (Some((sdk, _)), Some(plan)) = (self.sdk(), &self.run.plan) else { return Ok(None) };
        let latch = self.run.polls.iter().find(|poll| poll.status.has_changed_from_initial);
        let (Some(latch), Some(region)) = (latch, self.largest_ambient()) else { return Ok(None) };
        let ambient = hindsight.ambient.iter().map(|ambient| ambient.region.grown(4));
        let ignore: Vec<Rect> = ambient.chain(plan.settings.ignore.iter().copied()).collect();
        let lens = Lens::new(sdk, &ignore, plan.resolution);
        for poll in &self.run.polls {
            let Some((before, image)) = hindsight.footage.baseline.zip(poll.image) else {
                continue;
            };
            if meter.percent(before, image, &lens)?.is_none_or(|diff| diff > sdk.change_percent) {
                return Ok(None);
            }
        }
        let message = format!(
            "{} that moves by itself changed {} % of the screen at {}, and was taken for the action's effect. The real effect lasted until {}.",
            a(&area(region)),
            latch.status.diff_from_initial,
            ms(latch.status.elapsed),
            self.until()
        );
        Ok(Some(cause(Kind::AmbientMotion, Some(region), message)))
    }

    fn outlasted_timeout(&self, plan: &Plan) -> Cause {
        let (end, timeout) = (self.ended_at(), ms(plan.timeout_ms));
        let until = self.until();
        let moving = self.hindsight.changed_between(end - 750.0, end);
        let is_unstable = self.run.complete.is_some_and(|c| !c.consecutive_frames_stable);
        match moving.filter(|_| is_unstable && plan.screen) {
            Some(region) => {
                let what = a(&area(region));
                let message =
                    format!("{what} kept changing past the {timeout} timeout, until {until}.");
                cause(Kind::NeverStops, Some(region), message)
            }
            None => cause(
                Kind::ShortTimeout,
                self.hindsight.changed_between(end, f64::INFINITY),
                format!("The timeout is {timeout}, and the screen changed until {until}."),
            ),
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
