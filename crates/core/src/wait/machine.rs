//! One wait, as a state machine that is fed what each look saw.
//!
//! A driver gives it looks from before the action, calls `start`, and then looks whenever `next`
//! says so, until it is done. Replay, the inspector and a user's test all drive it alike.

use serde::{Deserialize, Serialize};

use super::{
    conditions::Condition,
    meter::Meter,
    plan::Plan,
    settings::Rule,
    steady::{Steady, SteadyPoll},
    testdriver::TestDriver,
    traffic::Counters,
};
use crate::{frames::Paused, timeline::ImageId};

/// What one look saw. A part that failed, or was not asked for, is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    /// When it arrived, on the driver's clock.
    pub t: f64,
    pub image: Option<ImageId>,
    pub lossy: bool,
    pub network: Option<Counters>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Next {
    /// Sleep this long, and then ask for the counters and a screenshot.
    Look {
        after_ms: f64,
    },
    Done(Complete),
}

/// The numbers of the SDK's `redraw:status` event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub elapsed: f64,
    pub diff_from_initial: f64,
    pub diff_from_last: f64,
    pub has_changed_from_initial: bool,
    pub consecutive_frames_stable: bool,
    pub rx_bytes: f64,
    pub tx_bytes: f64,
    pub network_settled: bool,
}

/// The SDK's `redraw:complete` event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Complete {
    pub screen_settled: bool,
    pub has_changed_from_initial: bool,
    pub consecutive_frames_stable: bool,
    pub network_settled: bool,
    pub is_timeout: bool,
    pub time_elapsed: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Settled,
    /// `steady` gave up, as the action changed nothing.
    Unchanged,
    TimedOut,
}

impl Complete {
    pub fn ending(&self) -> Ending {
        match (self.screen_settled && self.network_settled, self.is_timeout) {
            (true, _) => Ending::Settled,
            (false, true) => Ending::TimedOut,
            (false, false) => Ending::Unchanged,
        }
    }
}

/// One look of a wait, and what the rule made of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WaitPoll {
    pub t: f64,
    pub status: Status,
    pub image: Option<ImageId>,
    /// What `image` was compared with to see whether the screen is stable.
    pub previous: Option<ImageId>,
    /// What it was compared with to see whether the screen has changed, until it has.
    pub baseline: Option<ImageId>,
    /// The screenshot is missing or broken, or the recording has none for this time.
    pub blind: bool,
    pub screen_z: Option<f64>,
    pub rx_z: Option<f64>,
    pub tx_z: Option<f64>,
    pub steady: Option<SteadyPoll>,
    /// Left empty in a brief report.
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug)]
enum Machine {
    TestDriver(Box<TestDriver>),
    Steady(Box<Steady>),
}

#[derive(Clone, Debug)]
pub struct Wait {
    pub(super) plan: Plan,
    machine: Machine,
    started: f64,
    pub(super) polls: Vec<WaitPoll>,
    next: Next,
}

impl Wait {
    pub fn new(plan: Plan) -> Self {
        let machine = match plan.rule() {
            Rule::TestDriver => Machine::TestDriver(Box::new(TestDriver::new(&plan, None))),
            Rule::Steady => Machine::Steady(Box::default()),
        };
        Self { plan, machine, started: 0.0, polls: Vec::new(), next: Next::Look { after_ms: 0.0 } }
    }

    /// A look from before the action. The last one is the baseline.
    pub(super) fn background(&mut self, meter: &mut Meter, look: Look) -> Result<(), Paused> {
        match &mut self.machine {
            Machine::TestDriver(rule) => rule.baseline = look.image.or(rule.baseline),
            Machine::Steady(rule) => rule.background(meter, &self.plan, look)?,
        }
        Ok(())
    }

    /// The action returned at `t`. A wait that is done can start again, and `steady` then
    /// remembers what moves by itself.
    pub fn start(&mut self, t: f64) {
        match &mut self.machine {
            Machine::TestDriver(rule) => **rule = TestDriver::new(&self.plan, rule.baseline),
            Machine::Steady(rule) => rule.start(&self.plan),
        }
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
    pub(super) fn observe(&mut self, meter: &mut Meter, look: Look) -> Result<Next, Paused> {
        self.observe_after(meter, look, look.t - self.started)
    }

    /// A simulation knows the elapsed time exactly, where a subtraction might round it.
    pub(super) fn observe_after(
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

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn polls(&self) -> &[WaitPoll] {
        &self.polls
    }

    /// The images that later looks may be compared with.
    pub(super) fn images_in_use(&self) -> [Option<ImageId>; 2] {
        match &self.machine {
            Machine::TestDriver(rule) => [rule.baseline, rule.previous],
            Machine::Steady(rule) => [rule.anchor, None],
        }
    }
}

impl Status {
    pub(super) fn is_screen_settled(&self, plan: &Plan) -> bool {
        !plan.screen || (self.has_changed_from_initial && self.consecutive_frames_stable)
    }
}
