//! Says why a wait got its verdict.

use super::{
    hindsight::Hindsight,
    machine::{Ending, WaitPoll},
    meter::{Lens, Meter},
    movers::{BURST_GAP_MS, Change, hull},
    replay::Run,
    report::{Cause, CauseKind as Kind, Verdict},
    settings::{Plan, Rule, TestDriverSettings},
    traffic::Activity,
    words::{a, area, bytes, count, ms},
};
use crate::{frames::Paused, geometry::Rect};

const LARGEST_SPINNER: u32 = 200;

pub(super) struct Inquiry<'a> {
    pub run: &'a Run,
    pub hindsight: &'a Hindsight,
}

fn cause(kind: Kind, region: Option<Rect>, message: String) -> Cause {
    Cause { kind, message, region }
}

impl Inquiry<'_> {
    pub fn explain(&self, meter: &mut Meter, verdict: Verdict) -> Result<Option<Cause>, Paused> {
        Ok(Some(match (verdict, &self.run.plan) {
            (Verdict::Ok, _) => return Ok(None),
            (Verdict::Unknown, _) => self.missing_evidence(),
            (Verdict::Early, _) => self.early(meter)?,
            (_, None) => {
                let message = "The test has no wait here, so it spent that time on something else.";
                cause(Kind::LateCommand, None, message.into())
            }
            (Verdict::NoChange, Some(plan)) => self.no_change(meter, plan)?,
            (Verdict::NeverStable, Some(plan)) => self.never_stable(plan),
            (Verdict::NetworkNeverSettled, Some(plan)) => self.network(plan),
            (Verdict::Slow, Some(plan)) => self.slow(plan),
        }))
    }

    fn ended_at(&self) -> f64 {
        self.hindsight.span.start + self.run.footage_ms
    }

    /// A time of the session, as the time since the action.
    fn when(&self, t: f64) -> String {
        ms((t - self.hindsight.span.start).max(0.0))
    }

    fn sdk(&self) -> Option<(&TestDriverSettings, &WaitPoll)> {
        let plan = self.run.plan.as_ref().filter(|p| p.rule() == Rule::TestDriver && p.screen)?;
        Some((&plan.settings.testdriver, self.run.polls.last()?))
    }

    fn missing_evidence(&self) -> Cause {
        let blind = self.run.polls.iter().find(|poll| poll.blind).map(|poll| {
            format!("There is no usable frame for the poll at {}.", ms(poll.status.elapsed))
        });
        let doubt = self.hindsight.ready.doubt.clone();
        let message = [blind, doubt].into_iter().flatten().collect::<Vec<_>>().join(" ");
        match self.hindsight.endless {
            Some((region, _)) => {
                let message = format!("{message} If it is not a sign of loading, ignore it.");
                cause(Kind::NeverStops, Some(region), message)
            }
            None => cause(Kind::MissingEvidence, None, message),
        }
    }

    fn early(&self, meter: &mut Meter) -> Result<Cause, Paused> {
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
        let until = self.when(self.hindsight.span.start + self.hindsight.ready.earliest);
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
            ms(hindsight.ready.earliest)
        );
        Ok(Some(cause(Kind::AmbientMotion, Some(region), message)))
    }

    fn largest_ambient(&self) -> Option<Rect> {
        self.hindsight
            .ambient
            .iter()
            .map(|ambient| ambient.region)
            .max_by_key(|region| region.area())
    }

    /// Captures took so long that the rule ran out of time before it could have been met.
    fn slow_capture(&self, plan: &Plan) -> Option<Cause> {
        let needed = if plan.rule() == Rule::TestDriver && plan.screen { 3 } else { 2 };
        let polls = self.run.polls.len();
        let latency = self.run.latency_ms.filter(|&latency| latency > 0.0 && polls < needed)?;
        let message = format!(
            "Each capture took {}, so the {} timeout ran out after {}. The rule needs {needed} to settle.",
            ms(latency),
            ms(plan.timeout_ms),
            count(polls, "poll")
        );
        Some(cause(Kind::SlowCapture, None, message))
    }

    fn outlasted_timeout(&self, plan: &Plan) -> Cause {
        let (end, timeout) = (self.ended_at(), ms(plan.timeout_ms));
        let until = ms(self.hindsight.ready.earliest);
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

    fn no_change(&self, meter: &mut Meter, plan: &Plan) -> Result<Cause, Paused> {
        let hindsight = self.hindsight;
        if plan.rule() == Rule::Steady && !self.run.complete.is_some_and(|c| c.network_settled) {
            return Ok(self.network(plan));
        }
        let Some(mut region) = hull(&hindsight.effects) else {
            let timeout = ms(plan.timeout_ms);
            let message = format!(
                "The action changed nothing on the screen, and the rule waits all {timeout} for a change."
            );
            return Ok(cause(Kind::NothingChanged, None, message));
        };
        let sdk = &plan.settings.testdriver;
        let last = self.run.polls.last().and_then(|poll| poll.image);
        let mut changed_pixels = 0;
        let mut visible_percent = 0.0;
        if let Some((before, after)) = hindsight.footage.baseline.zip(last) {
            let lossy = hindsight.footage.shots.iter().any(|shot| shot.frame.lossy);
            let motion = meter.motion(before, after, lossy, hindsight.screen)?.unwrap_or_default();
            let own = motion.regions.iter().filter(|r| region.intersection(r.bounds).is_some());
            changed_pixels = own.clone().map(|region| region.pixels).sum();
            // One box around a few far-apart changes would point at nothing.
            if own.clone().map(|own| own.bounds.area()).sum::<u64>() * 4 < region.area() {
                region = own.map(|own| own.bounds).next().unwrap_or(region);
            }
            let any_colour = TestDriverSettings { pixel_threshold: 0.0, ..*sdk };
            let lens = Lens::new(&any_colour, &plan.settings.ignore, plan.resolution);
            visible_percent = meter.percent(before, after, &lens)?.unwrap_or(0.0);
        }
        let seen =
            self.run.polls.iter().map(|poll| poll.status.diff_from_initial).fold(0.0, f64::max);
        let share = changed_pixels as f64 * 100.0 / hindsight.screen.area().max(1) as f64;
        let (what, line) = (a(&area(region)), sdk.change_percent);
        let (kind, message) = if changed_pixels == 0 && last.is_some() {
            (
                Kind::MissedChange,
                format!("{what} changed and changed back, and no poll saw more than {seen} %."),
            )
        } else if share > line * 2.0 && visible_percent > line {
            let threshold = sdk.pixel_threshold;
            (
                Kind::FaintChange,
                format!(
                    "{what} changed too faintly for the colour threshold of {threshold}. It is {share:.1} % of the screen, and counted as {seen} %."
                ),
            )
        } else {
            (
                Kind::SmallChange,
                format!(
                    "{what} changed, which counted as {seen} % of the screen. A change must be over {line} %."
                ),
            )
        };
        Ok(cause(kind, Some(region), message))
    }

    fn never_stable(&self, plan: &Plan) -> Cause {
        if let Some(cause) = self.slow_capture(plan) {
            return cause;
        }
        let polls = &self.run.polls;
        let is_moving = |poll: &WaitPoll| poll.status.diff_from_last > 0.0;
        let keeps_moving = polls.len() > 3 && polls[polls.len() - 3..].iter().all(is_moving);
        self.never_stops().filter(|_| keeps_moving || self.hindsight.endless.is_some()).unwrap_or_else(|| {
            let message = format!(
                "The screen changed until {}, which left too little of the {} timeout to see it stable.",
                ms(self.hindsight.ready.earliest),
                ms(plan.timeout_ms)
            );
            cause(Kind::ShortTimeout, hull(&self.hindsight.effects), message)
        })
    }

    fn never_stops(&self) -> Option<Cause> {
        let end = self.ended_at();
        let endless = self.hindsight.endless.map(|(region, _)| region);
        let moving = endless.or(self.hindsight.changed_between(end - 1000.0, end));
        let region = moving.or(self.largest_ambient())?;
        let how = if moving.is_some() { "never stops changing" } else { "keeps moving by itself" };
        let why = self.sdk().map_or(String::new(), |(sdk, _)| {
            let unstable = self.run.polls.iter().rfind(|poll| !poll.status.consecutive_frames_stable);
            let (diff, z) = unstable.map_or((0.0, None), |p| (p.status.diff_from_last, p.screen_z));
            format!(
                " Polls differed by {diff} % with z at {:.2}, and stable needs under {} % or z below {}.",
                z.unwrap_or(0.0),
                sdk.stable_percent,
                sdk.stable_z
            )
        });
        Some(cause(Kind::NeverStops, Some(region), format!("{} {how}.{why}", a(&area(region)))))
    }

    fn network(&self, plan: &Plan) -> Cause {
        let polls = &self.run.polls;
        let rx: f64 = polls.iter().map(|poll| poll.status.rx_bytes).sum();
        let tx: f64 = polls.iter().map(|poll| poll.status.tx_bytes).sum();
        let held = polls.iter().rfind(|poll| !poll.status.network_settled);
        let until = ms(held.map_or(self.run.ended_ms, |poll| poll.status.elapsed));
        if plan.rule() == Rule::Steady {
            let is_open =
                |poll: &WaitPoll| poll.steady.is_some_and(|s| s.activity == Activity::Unanswered);
            let what = match polls.iter().filter(|poll| is_open(poll)).count() * 2 > polls.len() {
                true => "A request stayed unanswered",
                false => "Traffic went on",
            };
            return cause(
                Kind::BusyNetwork,
                None,
                format!("{what} until {until}, with {} in.", bytes(rx)),
            );
        }
        let has_tx = polls.iter().any(|poll| poll.tx_z.is_some());
        if rx == 0.0 || (tx == 0.0 && has_tx) {
            let idle = match (rx == 0.0, tx == 0.0) {
                (true, true) => "The network was idle",
                (true, false) => "Nothing was received",
                _ => "Nothing was sent",
            };
            let message = format!(
                "{idle} at all {}, so z stayed at 0. The rule needs z below 0 both ways, which only a drop in traffic gives.",
                count(polls.len(), "poll")
            );
            return cause(Kind::IdleNetwork, None, message);
        }
        let message = format!(
            "Traffic went on until {until}, with {} in and {} out. The rule needs both to be below their average at once.",
            bytes(rx),
            bytes(tx)
        );
        cause(Kind::BusyNetwork, None, message)
    }

    /// Blames what held the wait at the poll before the last.
    fn slow(&self, plan: &Plan) -> Cause {
        let polls = &self.run.polls;
        let held = polls.len().checked_sub(2).map(|index| &polls[index]);
        let ready_ms = self.hindsight.ready.latest.unwrap_or(0.0);
        let after_ready = polls.iter().filter(|poll| poll.status.elapsed > ready_ms).skip(1);
        let restless = after_ready.filter(|poll| match poll.steady {
            Some(steady) => steady.changed.is_some(),
            None => poll.screen_z.is_some() && !poll.status.consecutive_frames_stable,
        });
        let latency = self.run.latency_ms.unwrap_or(0.0);
        let steady = polls.last().and_then(|poll| poll.steady);
        if held.is_some_and(|poll| !poll.status.network_settled) && polls.len() > 3 {
            return self.network(plan);
        }
        if let Some(cause) = self.never_stops().filter(|_| restless.count() > 0) {
            return cause;
        }
        let late_latch = polls.iter().find(|poll| poll.status.has_changed_from_initial);
        let late_latch =
            late_latch.filter(|poll| poll.status.elapsed > ready_ms + latency + 1000.0);
        if let Some((poll, region)) = late_latch.zip(self.largest_ambient()) {
            let message = format!(
                "The action's own effect did not count as a change. {} that moves by itself did, at {}.",
                a(&area(region)),
                ms(poll.status.elapsed)
            );
            return cause(Kind::AmbientMotion, Some(region), message);
        }
        let interval = plan.settings.testdriver.interval_ms;
        let (kind, region, message) = match steady {
            _ if latency > interval => (
                Kind::SlowCapture,
                None,
                format!(
                    "Each capture took {}, and the wait needed {}.",
                    ms(latency),
                    count(polls.len(), "poll")
                ),
            ),
            Some(steady) if steady.placeholder.is_some() => (
                Kind::Placeholder,
                steady.placeholder,
                format!(
                    "The finished screen looks like a placeholder, which holds the wait for {}.",
                    ms(steady.needed_ms)
                ),
            ),
            Some(steady) => (
                Kind::QuietTime,
                None,
                format!(
                    "The rule asked for {} of stillness, and each capture took {}.",
                    ms(steady.needed_ms),
                    ms(latency)
                ),
            ),
            None => (
                Kind::PollInterval,
                None,
                format!(
                    "Polls are {} apart, and the rule needs at least three of them.",
                    ms(interval + latency)
                ),
            ),
        };
        cause(kind, region, message)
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
