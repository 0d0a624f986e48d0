//! One wait, as a state machine that is fed what each look saw.
//!
//! A driver looks before the action for as long as it is asked to, calls `start`, and then looks
//! whenever `next` says so. Replay, the inspector and a user's test all drive it alike.

use super::{
    plan::Plan,
    poll::{Complete, Look, Next, WaitPoll},
    steady::Steady,
    testdriver::TestDriver,
};
use crate::{frames::Paused, measure::Meter, memory::Lesson, settings::Rule, timeline::ImageId};

/// The pause between looks before an action. A spinner or a video moves in it, and no round period
/// divides it.
pub const PAUSE_BEFORE_MS: f64 = 149.0;
/// A screen that moves is looked at this often before an action: for longer than the second in
/// which transitions end, so that what still moves then moves by itself.
pub const MOST_LOOKS_BEFORE: u32 = 10;

#[derive(Clone, Debug)]
enum Machine {
    TestDriver(Box<TestDriver>),
    Steady(Box<Steady>),
}

#[derive(Clone, Debug)]
pub struct Wait {
    pub(crate) plan: Plan,
    machine: Machine,
    /// How many looks it has had, and wants, before the coming action.
    looks_before: u32,
    wanted_before: u32,
    started: f64,
    pub(crate) polls: Vec<WaitPoll>,
    next: Next,
}

impl Wait {
    pub fn new(plan: Plan) -> Self {
        let machine = match plan.rule() {
            Rule::TestDriver => Machine::TestDriver(Box::new(TestDriver::new(&plan, None))),
            Rule::Steady => Machine::Steady(Box::default()),
        };
        let (polls, next) = (Vec::new(), Next::Look { after_ms: 0.0 });
        Self { plan, machine, looks_before: 0, wanted_before: 0, started: 0.0, polls, next }
    }

    /// A look from before the action. Gives the pause until the next, or `None` if this one can be
    /// the baseline. The SDK's rule takes one look. `steady` takes two, and more if something
    /// that it does not know moves between them, or one of a screen that it has learned.
    pub(crate) fn look_before(
        &mut self,
        meter: &mut Meter,
        look: Look,
    ) -> Result<Option<f64>, Paused> {
        match &mut self.machine {
            Machine::TestDriver(rule) => rule.baseline = look.image.or(rule.baseline),
            Machine::Steady(rule) => {
                rule.background(meter, &self.plan, look, self.looks_before == 0)?;
                self.looks_before += 1;
                self.wanted_before = match self.looks_before {
                    1 if rule.knows_screen(&self.plan) => 1,
                    1 => 2,
                    2 if rule.needs_background(&self.plan) => MOST_LOOKS_BEFORE,
                    _ => self.wanted_before,
                };
            }
        }
        Ok((self.looks_before < self.wanted_before).then_some(PAUSE_BEFORE_MS))
    }

    /// Forgets the looks before an action that then did not run.
    pub(crate) fn reset_looks_before(&mut self) {
        (self.looks_before, self.wanted_before) = (0, 0);
    }

    /// The action returned at `t`. A wait that is done can start again, and `steady` then
    /// remembers what moves by itself.
    pub fn start(&mut self, t: f64) {
        match &mut self.machine {
            Machine::TestDriver(rule) => **rule = TestDriver::new(&self.plan, rule.baseline),
            Machine::Steady(rule) => rule.start(&self.plan),
        }
        self.reset_looks_before();
        self.started = t;
        self.polls.clear();
        let nothing_to_check =
            Complete { screen_settled: true, network_settled: true, ..Complete::default() };
        self.next = if self.plan.screen || self.plan.network {
            Next::Look { after_ms: 0.0 }
        } else {
            Next::Done(nothing_to_check)
        };
    }

    /// After a pause nothing has changed, and the same look can be given again.
    pub(crate) fn observe(&mut self, meter: &mut Meter, look: Look) -> Result<Next, Paused> {
        self.observe_after(meter, look, look.t - self.started)
    }

    /// A simulation knows the elapsed time exactly, where a subtraction might round it.
    pub(crate) fn observe_after(
        &mut self,
        meter: &mut Meter,
        look: Look,
        elapsed: f64,
    ) -> Result<Next, Paused> {
        if let Next::Done(_) = self.next {
            return Ok(self.next);
        }
        let plan = &self.plan;
        let look = Look {
            image: look.image.filter(|_| plan.screen),
            network: look.network.filter(|_| plan.network),
            ..look
        };
        let (poll, look_again_after) = match &mut self.machine {
            Machine::TestDriver(rule) => rule.observe(meter, plan, look, elapsed)?,
            Machine::Steady(rule) => rule.observe(meter, plan, look, elapsed)?,
        };
        let status = poll.status;
        self.next = look_again_after.map_or(
            Next::Done(Complete {
                screen_settled: status.is_screen_settled(plan),
                has_changed_from_initial: status.has_changed_from_initial,
                consecutive_frames_stable: status.consecutive_frames_stable,
                network_settled: status.network_settled,
                is_timeout: poll
                    .steady
                    .map_or(elapsed > plan.timeout_ms, |steady| steady.timed_out),
                time_elapsed: elapsed,
            }),
            |after_ms| Next::Look { after_ms },
        );
        self.polls.push(poll);
        Ok(self.next)
    }

    pub fn next(&self) -> Next {
        self.next
    }

    /// `None` until it is done.
    pub fn complete(&self) -> Option<Complete> {
        match self.next {
            Next::Done(complete) => Some(complete),
            Next::Look { .. } => None,
        }
    }

    /// What it has recalled of the step, once it has started.
    pub fn lesson(&self) -> Option<&Lesson> {
        let Machine::Steady(rule) = &self.machine else { return None };
        rule.recall.as_ref().map(|recall| &*recall.lesson)
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn polls(&self) -> &[WaitPoll] {
        &self.polls
    }

    /// The images that later looks may be compared with.
    pub(crate) fn images_in_use(&self) -> [Option<ImageId>; 2] {
        match &self.machine {
            Machine::TestDriver(rule) => [rule.baseline, rule.previous],
            Machine::Steady(rule) => [rule.screen.anchor, None],
        }
    }
}
