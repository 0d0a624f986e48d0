//! How a step ended, before it is judged.

use serde::{Deserialize, Serialize};

use super::sdk_events::Disagreement;
use crate::{
    measure::footage::Span,
    rule::{Complete, Plan, WaitPoll},
};

/// Where the end of a wait comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// A wait really ran, and its polls or its result were recorded.
    Recorded,
    /// The test did not wait, so the step ended when the next command started.
    NextCommand,
    /// A Playwright test did not wait, and no later step took the screen for final.
    TestEnd,
    /// The rule was run on the footage.
    Simulated,
}

#[derive(Clone)]
pub(crate) struct WaitRun {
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
    pub disagreements: Vec<Disagreement>,
}

impl WaitRun {
    /// The recording stops before the wait did: it is still running, or the test was killed in it.
    pub fn is_cut_off(&self, span: Span) -> bool {
        self.basis == Basis::Recorded && self.complete.is_none() && !span.has_next
    }
}
