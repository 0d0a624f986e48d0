//! Why a wait timed out, or ended long after the screen was ready.

use super::{Inquiry, cause};
use crate::{
    frames::Paused,
    wait::{
        machine::WaitPoll,
        meter::{Lens, Meter},
        movers::hull,
        plan::Plan,
        report::{Cause, CauseKind as Kind},
        settings::{Rule, TestDriverSettings},
        traffic::Activity,
        words::{a, area, bytes, count, ms},
    },
};

impl Inquiry<'_> {
    pub(super) fn no_change(&self, meter: &mut Meter, plan: &Plan) -> Result<Cause, Paused> {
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

    pub(super) fn never_stable(&self, plan: &Plan) -> Cause {
        if let Some(cause) = self.slow_capture(plan) {
            return cause;
        }
        let polls = &self.run.polls;
        let is_moving = |poll: &WaitPoll| poll.status.diff_from_last > 0.0;
        let keeps_moving = polls.len() > 3 && polls[polls.len() - 3..].iter().all(is_moving);
        self.never_stops().filter(|_| keeps_moving || self.hindsight.endless.is_some()).unwrap_or_else(|| {
            let message = format!(
                "The screen changed until {}, which left too little of the {} timeout to see it stable.",
                self.until(),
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

    pub(super) fn network(&self, plan: &Plan) -> Cause {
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
    pub(super) fn slow(&self, plan: &Plan) -> Cause {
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
