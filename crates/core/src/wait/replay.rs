//! Runs a rule on a recording: on the polls that really happened, or as a what-if.

use serde::Deserialize;
use serde_json::Value;

use super::{
    footage::{Span, input_time},
    hindsight::Hindsight,
    machine::{Complete, Look, Next, Wait, WaitPoll},
    meter::Meter,
    options::Switches,
    plan::{Plan, measured_latency},
    report::Basis,
    settings::{Rule, Settings},
    steady::{BACKGROUND_INTERVAL_MS, BACKGROUND_MS},
    traffic::Counters,
    words::{count, ms},
};
use crate::{
    frames::Paused,
    timeline::{Action, Timeline},
};

/// How a step ended, before it is judged.
pub(super) struct Run {
    pub basis: Basis,
    /// `None` where there was no wait.
    pub plan: Option<Plan>,
    pub latency_ms: Option<f64>,
    pub polls: Vec<WaitPoll>,
    pub complete: Option<Complete>,
    pub ended_ms: f64,
    /// The same moment of the footage, which differs where the response was delayed.
    pub footage_ms: f64,
    pub delay_ms: f64,
    pub disagreements: Vec<String>,
}

impl Run {
    /// The recording stops before the wait did: it is still running, or the test was killed in it.
    pub fn is_cut_off(&self, span: Span) -> bool {
        self.basis == Basis::Recorded && self.complete.is_none() && !span.has_next
    }
}

/// One step, with what is known about it.
pub(super) struct Stage<'a> {
    pub timeline: &'a Timeline,
    pub step: usize,
    pub hindsight: &'a Hindsight,
    /// From when a waiter would have been looking in the background.
    pub idle_from: f64,
}

impl Stage<'_> {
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

    /// A wait that has been shown the time before the action, and has started.
    pub fn begin(&self, meter: &mut Meter, plan: Plan) -> Result<Wait, Paused> {
        let span = self.hindsight.span;
        let baseline_at = span.input.next_down();
        let spacing = BACKGROUND_INTERVAL_MS + plan.latency_ms;
        let watched = match plan.rule() {
            Rule::Steady => (baseline_at - self.idle_from).clamp(0.0, BACKGROUND_MS),
            Rule::TestDriver => 0.0,
        };
        let (screen, mut wait) = (plan.screen, Wait::new(plan));
        for earlier in (0..=(watched / spacing) as u32).rev() {
            let look = self.look_at(baseline_at - f64::from(earlier) * spacing);
            let image = if earlier == 0 { self.hindsight.footage.baseline } else { look.image };
            wait.background(meter, Look { image: image.filter(|_| screen), ..look })?;
        }
        wait.start(span.start);
        Ok(wait)
    }

    /// A delay stretches the app's whole response, so a spinner keeps turning through it.
    pub fn simulate(&self, meter: &mut Meter, plan: Plan) -> Result<Run, Paused> {
        let (span, footage) = (self.hindsight.span, &self.hindsight.footage);
        let response_ms = self.hindsight.response_ms();
        let delay_ms =
            if response_ms > 0.0 { plan.settings.delay_ms.max(-response_ms) } else { 0.0 };
        let on_footage = |elapsed: f64| match elapsed {
            _ if delay_ms == 0.0 => elapsed,
            _ if elapsed >= response_ms + delay_ms => elapsed - delay_ms,
            _ => elapsed * response_ms / (response_ms + delay_ms),
        };
        let latency_ms = plan.latency_ms;
        let mut wait = self.begin(meter, plan)?;
        let (mut elapsed, mut seen_at, mut next) = (0.0, span.start, wait.next());
        while let Next::Look { after_ms } = next {
            elapsed += after_ms + latency_ms;
            // Had this wait gone on, the next action would not have happened.
            seen_at = (span.start + on_footage(elapsed)).min(span.horizon.next_down());
            let look = Look { t: span.start + elapsed, ..self.look_at(seen_at) };
            next = wait.observe_after(meter, look, elapsed)?;
            let is_blind = wait.plan.screen && footage.is_blind_at(seen_at, span.to);
            if let Some(poll) = wait.polls.last_mut() {
                poll.blind |= is_blind;
                poll.t = span.start + on_footage(elapsed);
            }
        }
        if let Some(last) = still_since(&wait.polls)
            .filter(|&since| footage.is_one_look(since, seen_at))
            .and(wait.polls.last_mut())
        {
            last.blind = true;
        }
        Ok(Run {
            basis: Basis::Simulated,
            latency_ms: Some(latency_ms),
            complete: wait.complete().filter(|_| !wait.polls.is_empty()),
            ended_ms: elapsed,
            footage_ms: on_footage(elapsed),
            delay_ms,
            disagreements: Vec::new(),
            polls: wait.polls,
            plan: Some(wait.plan),
        })
    }

    /// What really happened, where the recording shows it.
    pub fn actual(&self, meter: &mut Meter) -> Result<Option<Run>, Paused> {
        let action = self.action();
        let event = action.events.iter().find(|event| event.event == "redraw:complete");
        let reported = event.and_then(|event| Complete::deserialize(&event.data).ok());
        if !action.polls.is_empty() || reported.is_some() {
            return self.recorded(meter, reported);
        }
        let waits = Switches::resolve(&self.timeline.options, &action.options).waits();
        if waits || action.options["settle"].is_object() {
            return Ok(None);
        }
        let lookups = &self.timeline.lookups;
        let lookup = lookups.get(lookups.partition_point(|lookup| lookup.t < action.t));
        let has_next = self.step + 1 < self.timeline.actions.len();
        let next_action = has_next.then(|| input_time(self.timeline, self.step + 1));
        let next = lookup.map(|lookup| lookup.t).into_iter().chain(next_action).reduce(f64::min);
        Ok(next.map(|next| Run {
            basis: Basis::NextCommand,
            plan: None,
            latency_ms: None,
            polls: Vec::new(),
            complete: None,
            ended_ms: (next - action.t).max(0.0),
            footage_ms: (next - action.t).max(0.0),
            delay_ms: 0.0,
            disagreements: Vec::new(),
        }))
    }

    fn recorded_plan(&self) -> Plan {
        let action = self.action();
        let settle = Some(&action.options["settle"]).filter(|options| options.is_object());
        let mut settings = settle.and_then(|s| Settings::for_settle(s).ok()).unwrap_or_default();
        let switches = Switches::resolve(&self.timeline.options, &action.options);
        if settle.is_none() && !switches.waits() && !action.polls.is_empty() {
            settings.screen = Some(action.polls.iter().any(|poll| poll.image.is_some()));
            settings.network = Some(action.polls.iter().any(|poll| poll.rx.is_some()));
        }
        Plan::for_step(&settings, self.timeline, self.step)
    }

    fn recorded(
        &self,
        meter: &mut Meter,
        reported: Option<Complete>,
    ) -> Result<Option<Run>, Paused> {
        let action = self.action();
        let mut wait = self.begin(meter, self.recorded_plan())?;
        for poll in &action.polls {
            let sampled = self.look_at(poll.t);
            let pending = sampled.network.and_then(|counters| counters.pending);
            let network = poll.rx.map(|rx| Counters { rx, tx: poll.tx, pending });
            let network = network.or(sampled.network.filter(|_| wait.plan.rule() == Rule::Steady));
            wait.observe(meter, Look { image: poll.image, network, ..sampled })?;
        }
        let ours = wait.complete();
        let last_poll_ms = action.polls.last().map(|poll| poll.t - action.t);
        let ended_ms = last_poll_ms.or(reported.map(|c| c.time_elapsed)).unwrap_or(0.0);
        let mut disagreements = Vec::new();
        if wait.plan.rule() == Rule::TestDriver && !action.polls.is_empty() {
            disagreements = compare_with_sdk(&wait, action, reported);
        }
        Ok(Some(Run {
            basis: Basis::Recorded,
            latency_ms: measured_latency(action),
            complete: reported.or(ours),
            ended_ms,
            footage_ms: ended_ms,
            delay_ms: 0.0,
            disagreements,
            polls: wait.polls,
            plan: Some(wait.plan),
        }))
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

fn compare_with_sdk(wait: &Wait, action: &Action, reported: Option<Complete>) -> Vec<String> {
    const SCREEN: [&str; 4] =
        ["diffFromInitial", "diffFromLast", "hasChangedFromInitial", "consecutiveFramesStable"];
    const NETWORK: [&str; 3] = ["rxBytes", "txBytes", "settled"];
    let mut found = Vec::new();
    let statuses = action.events.iter().filter(|event| event.event == "redraw:status");
    for (number, (poll, theirs)) in (1..).zip(wait.polls.iter().zip(statuses)) {
        let ours = poll.status.to_event(&wait.plan);
        // With its network check off, the SDK repeats the bytes of the last wait that had it on.
        let network = NETWORK.iter().filter(|_| poll.rx_z.is_some()).map(|name| ("network", name));
        for (part, name) in SCREEN.iter().map(|name| ("redraw", name)).chain(network) {
            let (ours, theirs) = (plain(&ours[part][name]), plain(&theirs.data[part][name]));
            if let Some((ours, theirs)) = ours.zip(theirs).filter(|(ours, theirs)| ours != theirs) {
                found.push(format!(
                    "Poll {number}: the SDK reported {part}.{name} as {theirs}, and replay gives {ours}."
                ));
            }
        }
    }
    let recorded = count(action.polls.len(), "poll");
    match (wait.complete(), reported) {
        (Some(ours), _) if wait.polls.len() < action.polls.len() => found.push(format!(
            "The SDK made {recorded}, and replay ends after {}, at {}.",
            wait.polls.len(),
            ms(ours.time_elapsed)
        )),
        (None, Some(_)) => {
            found.push(format!("The SDK ended after {recorded}, and replay goes on."))
        }
        (Some(ours), Some(theirs)) if ours.ending() != theirs.ending() => {
            found
                .push("The SDK and replay differ on whether the wait settled or timed out.".into());
        }
        _ => {}
    }
    found
}

/// A number or a boolean as text, so that 0 and 0.0 are equal.
fn plain(value: &Value) -> Option<String> {
    value.as_f64().map(|number| number.to_string()).or(value.as_bool().map(|flag| flag.to_string()))
}
