//! Runs a rule on a recording: on the polls that really happened, or as a what-if.

use super::{
    delay::Delay,
    report::Driver,
    sdk_events::{disagreements, reported_end},
    wait_run::{Basis, WaitRun},
};
use crate::{
    frames::Paused,
    measure::{Counters, Meter, footage::first_after},
    ready::Hindsight,
    rule::{
        Complete, Look, MOST_LOOKS_BEFORE, Next, PAUSE_BEFORE_MS, Plan, Wait, WaitPoll,
        measured_latency,
    },
    settings::Rule,
    timeline::{Action, Call, Timeline},
};

/// One step, with what is known about it.
pub(crate) struct StepReplay<'a> {
    pub timeline: &'a Timeline,
    pub step: usize,
    pub hindsight: &'a Hindsight,
    /// When the step before was over. A waiter looks before its action no sooner than that.
    pub idle_from: f64,
}

impl StepReplay<'_> {
    fn action(&self) -> &Action {
        &self.timeline.actions[self.step]
    }

    fn look_at(&self, t: f64) -> Look {
        let shot = self.hindsight.footage.at(t);
        Look {
            t,
            image: shot.map(|shot| shot.frame.image),
            lossy: shot.is_some_and(|shot| shot.frame.lossy),
            network: self.timeline.network_at(t).map(Counters::from),
        }
    }

    /// A wait that has had the looks it asks for before the action, and has started. It has no
    /// memory of earlier steps, like the first `settle` on a screen.
    fn begin(&self, meter: &mut Meter, plan: Plan) -> Result<Wait, Paused> {
        // The action cannot be put off, so a waiter that wants more looks must have begun sooner.
        let fewest = if plan.memory.is_some() { 1 } else { 2 };
        let (mut wait, mut wants_more) = self.look_before(meter, plan, fewest)?;
        if wants_more && fewest == 1 {
            (wait, wants_more) = self.look_before(meter, wait.plan, 2)?;
        }
        if wants_more {
            (wait, _) = self.look_before(meter, wait.plan, MOST_LOOKS_BEFORE)?;
        }
        wait.start(self.hindsight.span.start);
        Ok(wait)
    }

    /// Gives a new wait up to `looks` looks, the last just before the input.
    fn look_before(
        &self,
        meter: &mut Meter,
        plan: Plan,
        looks: u32,
    ) -> Result<(Wait, bool), Paused> {
        let baseline_at = self.hindsight.span.input.next_down();
        let spacing = PAUSE_BEFORE_MS + plan.latency_ms;
        let room = ((baseline_at - self.idle_from) / spacing) as u32;
        let (screen, mut wait, mut pause) = (plan.screen, Wait::new(plan), None);
        for earlier in (0..=room.min(looks - 1)).rev() {
            let look = self.look_at(baseline_at - f64::from(earlier) * spacing);
            let image = if earlier == 0 { self.hindsight.footage.baseline } else { look.image };
            pause = wait.look_before(meter, Look { image: image.filter(|_| screen), ..look })?;
        }
        Ok((wait, pause.is_some()))
    }

    fn delay(&self, delay_ms: f64) -> Delay {
        Delay::new(self.hindsight.ready.response_ms(), delay_ms)
    }

    /// A recorded step as it would have gone with the app's response slower.
    pub fn delayed(
        &self,
        meter: &mut Meter,
        run: &WaitRun,
        delay_ms: f64,
    ) -> Result<WaitRun, Paused> {
        if let Some(plan) = &run.plan {
            return self.simulate(meter, plan.at(plan.latency_ms, delay_ms));
        }
        let delay = self.delay(delay_ms);
        let footage_ms = delay.on_footage(run.ended_ms);
        Ok(WaitRun { delay_ms: delay.by_ms, footage_ms, ..run.clone() })
    }

    pub fn simulate(&self, meter: &mut Meter, plan: Plan) -> Result<WaitRun, Paused> {
        let (span, footage) = (self.hindsight.span, &self.hindsight.footage);
        let delay = self.delay(plan.settings.delay_ms);
        let latency_ms = plan.latency_ms;
        let mut wait = self.begin(meter, plan)?;
        let (mut elapsed, mut seen_at, mut next) = (0.0, span.start, wait.next());
        while let Next::Look { after_ms } = next {
            elapsed += after_ms + latency_ms;
            // Had this wait gone on, the next action would not have happened.
            seen_at = (span.start + delay.on_footage(elapsed)).min(span.horizon.next_down());
            let look = Look { t: span.start + elapsed, ..self.look_at(seen_at) };
            next = wait.observe_after(meter, look, elapsed)?;
            let is_blind = wait.plan.screen && footage.is_blind_at(seen_at, span.to);
            if let Some(poll) = wait.polls.last_mut() {
                poll.blind |= is_blind;
                poll.t = span.start + delay.on_footage(elapsed);
            }
        }
        if let Some(last) = still_since(&wait.polls)
            .filter(|&since| footage.is_one_look(since, seen_at))
            .and(wait.polls.last_mut())
        {
            last.blind = true;
        }
        Ok(WaitRun {
            basis: Basis::Simulated,
            latency_ms: Some(latency_ms),
            complete: wait.complete().filter(|_| !wait.polls.is_empty()),
            ended_ms: elapsed,
            footage_ms: delay.on_footage(elapsed),
            delay_ms: delay.by_ms,
            disagreements: Vec::new(),
            polls: wait.polls,
            plan: Some(wait.plan),
        })
    }

    /// How the step ended in the test. `latency_ms` is for a wait that has to be simulated.
    pub fn recorded(
        &self,
        meter: &mut Meter,
        latency_ms: Option<f64>,
    ) -> Result<Option<WaitRun>, Paused> {
        let action = self.action();
        let plan = Plan::as_recorded(self.timeline, self.step);
        if !action.polls.is_empty() || reported_end(action).is_some() {
            let run = self.on_recorded_polls(meter, plan.clone())?;
            if !self.was_interrupted(&run) {
                return Ok(Some(run));
            }
        }
        if self.timeline.has_wait(action) {
            self.simulate(meter, plan.at(latency_ms.unwrap_or(plan.latency_ms), 0.0)).map(Some)
        } else {
            Ok(self.until_next_command())
        }
    }

    /// On a live screen, the user's next input does not wait for the rule. Such a wait has no end
    /// of its own.
    fn was_interrupted(&self, run: &WaitRun) -> bool {
        let action = self.action();
        let is_ours = action.events.is_empty() && action.options.settle.is_none();
        is_ours
            && run.complete.is_none()
            && self.hindsight.span.has_next
            && self.timeline.has_wait(action)
    }

    fn until_next_command(&self) -> Option<WaitRun> {
        let (timeline, action) = (self.timeline, self.action());
        let next = first_after(timeline, self.step, Call::read_at);
        let until = next.unwrap_or(f64::INFINITY);
        let calls = timeline.calls_between(action.t, until);
        let lookups = &timeline.lookups[timeline.lookups.partition_point(|it| it.t < action.t)..];
        // A lookup that is part of an explicit wait is the waiting itself.
        let mut lookups = lookups.iter().map(|lookup| lookup.t).take_while(|&t| t < until);
        let next = lookups.find(|&t| !calls.iter().any(|call| call.waits_at(t))).or(next);
        let is_playwright = Driver::of(timeline) == Driver::Playwright;
        let last_call = calls.iter().filter_map(|call| call.end).reduce(f64::max);
        let test_end = is_playwright.then(|| (Basis::TestEnd, last_call.unwrap_or(timeline.end)));
        next.map(|next| (Basis::NextCommand, next)).or(test_end).map(|(basis, next)| WaitRun {
            basis,
            plan: None,
            latency_ms: None,
            polls: Vec::new(),
            complete: None,
            ended_ms: (next - action.t).max(0.0),
            footage_ms: (next - action.t).max(0.0),
            delay_ms: 0.0,
            disagreements: Vec::new(),
        })
    }

    fn on_recorded_polls(&self, meter: &mut Meter, plan: Plan) -> Result<WaitRun, Paused> {
        let (action, reported) = (self.action(), reported_end(self.action()));
        let mut wait = self.begin(meter, plan)?;
        for poll in &action.polls {
            let sampled = self.look_at(poll.t);
            let requests = sampled.network.unwrap_or_default();
            let network = poll.rx.map(|rx| Counters { rx, tx: poll.tx, ..requests });
            let network = network.or(sampled.network.filter(|_| wait.plan.rule() == Rule::Steady));
            wait.observe(meter, Look { image: poll.image, network, ..sampled })?;
        }
        // A replay lacks what `settle` knew from earlier waits, and may want more looks than it
        // took. In a test that went on or passed, it had ended all the same.
        let went_on = self
            .timeline
            .calls
            .last()
            .zip(action.polls.last())
            .is_some_and(|(call, poll)| call.t >= poll.t);
        let had_ended =
            wait.plan.rule() == Rule::Steady && (went_on || self.timeline.passed == Some(true));
        let ours = wait.complete().or(wait.polls.last().filter(|_| had_ended).map(settled_at));
        let last_poll_ms = action.polls.last().map(|poll| poll.t - action.t);
        let ended_ms = last_poll_ms.or(reported.map(|c| c.time_elapsed)).unwrap_or(0.0);
        let has_sdk_polls = wait.plan.rule() == Rule::TestDriver && !action.polls.is_empty();
        Ok(WaitRun {
            basis: Basis::Recorded,
            latency_ms: measured_latency(action),
            complete: reported.or(ours),
            ended_ms,
            footage_ms: ended_ms,
            delay_ms: 0.0,
            disagreements: if has_sdk_polls { disagreements(&wait, action) } else { Vec::new() },
            polls: wait.polls,
            plan: Some(wait.plan),
        })
    }
}

/// The time of the poll from which a wait that ended took the screen to be still.
fn still_since(polls: &[WaitPoll]) -> Option<f64> {
    let (last, earlier) = polls.split_last()?;
    let is_start = |poll: &&WaitPoll| poll.steady.is_none_or(|steady| steady.changed.is_some());
    earlier
        .iter()
        .rfind(is_start)
        .map(|poll| poll.t)
        .filter(|_| last.status.consecutive_frames_stable)
}

fn settled_at(poll: &WaitPoll) -> Complete {
    Complete {
        screen_settled: poll.status.has_changed_from_initial,
        has_changed_from_initial: poll.status.has_changed_from_initial,
        consecutive_frames_stable: true,
        network_settled: true,
        is_timeout: false,
        time_elapsed: poll.status.elapsed,
    }
}
