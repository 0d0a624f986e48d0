//! What is known about a step. Times named `_ms`, and those of `Ready`, count from its action.

use serde::{Deserialize, Serialize};

use super::{
    cause::Cause,
    sdk_events::Disagreement,
    verdict::{Summary, Verdict},
    wait_run::Basis,
};
use crate::{
    options::Switches,
    ready::{Ambient, Incidental, OddFrame, Ready},
    rule::{Complete, Plan, WaitPoll},
    settings::{Rule, Settings},
    step::StepId,
    timeline::Timeline,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitReport {
    pub basis: Basis,
    /// `None` where there was no wait.
    pub plan: Option<Plan>,
    /// As set for a what-if, and as measured for recorded polls.
    pub latency_ms: Option<f64>,
    pub polls: Vec<WaitPoll>,
    pub complete: Option<Complete>,
    pub ended_ms: f64,
    pub verdict: Verdict,
    pub summary: Summary,
    /// `None` for `ok`.
    pub cause: Option<Cause>,
    /// How long before the screen was ready it ended, at least.
    pub early_ms: Option<f64>,
    /// How long after the screen was ready it ended, at least.
    pub wasted_ms: Option<f64>,
    pub disagreements: Vec<Disagreement>,
}

impl WaitReport {
    pub fn rule(&self) -> Option<Rule> {
        self.plan.as_ref().map(Plan::rule)
    }

    pub fn checks_screen(&self) -> bool {
        self.plan.as_ref().is_some_and(Plan::screen)
    }

    pub fn checks_network(&self) -> bool {
        self.plan.as_ref().is_some_and(Plan::network)
    }
}

/// What the test is written for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Driver {
    TestDriver { client: Switches },
    Playwright,
}

impl Driver {
    pub(super) fn of(timeline: &Timeline) -> Self {
        match &timeline.producer {
            Some(producer) if producer.to_ascii_lowercase().contains("playwright") => {
                Self::Playwright
            }
            _ => Self::TestDriver { client: Switches::of_client(&timeline.options) },
        }
    }
}

/// Which of a step's two waits is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Viewpoint {
    /// The test as it ran.
    Recorded,
    /// The test as it would run with the given settings.
    WhatIf,
}

impl Viewpoint {
    /// To change any setting is to ask what if.
    pub fn of(settings: &Settings) -> Self {
        if *settings == Settings::default() { Self::Recorded } else { Self::WhatIf }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepReport {
    /// The index of its action.
    pub step: usize,
    pub id: StepId,
    pub t: f64,
    pub driver: Driver,
    pub ready: Ready,
    pub ambient: Vec<Ambient>,
    pub incidental: Vec<Incidental>,
    pub odd_frame: Option<OddFrame>,
    /// How the step ended in the test. A wait that ran unrecorded is simulated, with the test's
    /// own options. `None` where there was no wait and nothing followed.
    pub recorded: Option<WaitReport>,
    pub what_if: WaitReport,
}

impl StepReport {
    /// The wait that counts for this step. `None` where the recording cannot tell how it ended.
    pub fn counted(&self, viewpoint: Viewpoint) -> Option<&WaitReport> {
        match viewpoint {
            Viewpoint::Recorded => self.recorded.as_ref(),
            Viewpoint::WhatIf => Some(&self.what_if),
        }
    }

    /// The wait to show: the one that counts, else the what-if.
    pub fn wait(&self, viewpoint: Viewpoint) -> &WaitReport {
        self.counted(viewpoint).unwrap_or(&self.what_if)
    }

    /// The recorded wait, unless it had to be simulated.
    pub fn actual(&self) -> Option<&WaitReport> {
        self.recorded.as_ref().filter(|wait| wait.basis != Basis::Simulated)
    }

    /// The polls are most of its size, so a list of many reports does without them.
    pub fn without_polls(mut self) -> Self {
        self.recorded
            .iter_mut()
            .chain([&mut self.what_if])
            .for_each(|wait| wait.polls = Vec::new());
        self
    }
}

/// The step that made the test fail, else the worst.
pub fn opening_step<'a>(
    timeline: &Timeline,
    reports: impl IntoIterator<Item = &'a StepReport>,
) -> Option<usize> {
    let reports: Vec<&StepReport> = reports.into_iter().collect();
    let failed = (timeline.passed == Some(false)).then_some(timeline.end);
    if let Some(failed_at) = timeline.failure.as_ref().map(|failure| failure.t).or(failed) {
        // An early return often does its harm a step or two later.
        let mut suspects = reports.iter().rev().filter(|report| report.t <= failed_at).take(3);
        let last = suspects.clone().next();
        let early =
            suspects.find(|report| report.wait(Viewpoint::Recorded).verdict == Verdict::Early);
        if let Some(report) = early.or(last) {
            return Some(report.step);
        }
    }
    let badness = |report: &&&StepReport| {
        let wait = report.wait(Viewpoint::Recorded);
        wait.verdict.badness(wait.early_ms, wait.wasted_ms)
    };
    reports.iter().rev().max_by_key(badness).map(|report| report.step)
}
