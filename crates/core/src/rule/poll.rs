//! What a rule is given at each look, and what it makes of it.

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use crate::{
    geometry::Rect,
    measure::{Activity, Counters},
    memory::Likeness,
    timeline::ImageId,
};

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
    pub learned: Option<LearnedPoll>,
}

/// How a poll's screen compared with the ready one of passing runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LearnedPoll {
    pub likeness: Likeness,
    /// The parts that did not match yet.
    pub unready: Vec<Rect>,
    /// The longest that the step took in those runs, rounded up, and how long it is waited for.
    pub slowest_ms: f64,
    pub patience_ms: f64,
}

/// What `steady` knew at one poll.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SteadyPoll {
    /// What changed since the last look, ambient motion aside.
    pub changed: Option<Rect>,
    pub changed_pixels: u64,
    /// What changed and did not count.
    pub ambient_pixels: u64,
    pub quiet_ms: f64,
    pub needed_ms: f64,
    /// A skeleton or an empty page that the action brought.
    pub placeholder: Option<Rect>,
    /// What changes has only repeated itself for so long that it no longer holds the wait.
    pub is_loop: bool,
    pub activity: Activity,
    pub timed_out: bool,
}

impl Status {
    pub(crate) fn is_screen_settled(&self, plan: &Plan) -> bool {
        !plan.screen || (self.has_changed_from_initial && self.consecutive_frames_stable)
    }
}
