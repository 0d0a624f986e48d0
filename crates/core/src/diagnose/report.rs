//! What is known about a step. Times named `_ms`, and those of `Ready`, count from its action.

use serde::{Deserialize, Serialize};

use super::{
    cause::Cause,
    delay::Delay,
    sdk_events::Disagreement,
    verdict::{Summary, Verdict},
    wait_run::Basis,
};
use crate::{
    geometry::Size,
    options::Switches,
    ready::{Ambient, Incidental, OddFrame, Ready},
    rule::{Complete, Plan, WaitPoll},
    settings::{Rule, Settings},
    step::StepId,
    timeline::{ImageId, Timeline},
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
    pub fn of(timeline: &Timeline) -> Self {
        match &timeline.producer {
            Some(producer) if producer.to_ascii_lowercase().contains("playwright") => {
                Self::Playwright
            }
            _ => Self::TestDriver { client: Switches::of_client(&timeline.options) },
        }
    }
}

/// Which of a step's two waits is judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Viewpoint {
    /// The test as it ran.
    #[default]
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
    /// The screen once it was ready, as far as the frames go.
    pub ready_image: Option<ImageId>,
    pub screen: Size,
    pub ambient: Vec<Ambient>,
    pub incidental: Vec<Incidental>,
    pub odd_frame: Option<OddFrame>,
    /// How the step ended in the test. A wait that ran unrecorded is simulated, with the test's
    /// own options. `None` where a TestDriver test had no wait and nothing followed.
    pub recorded: Option<WaitReport>,
    pub what_if: WaitReport,
}

impl StepReport {
    /// The wait that counts for this step. `None` where the recording cannot tell how it ended.
    pub fn counted(&self, viewpoint: Viewpoint) -> Option<&WaitReport> {
        match viewpoint {
            Viewpoint::Recorded => self.recorded.as_ref().filter(|it| it.basis != Basis::TestEnd),
            Viewpoint::WhatIf => Some(&self.what_if),
        }
    }

    /// The wait to show, whether or not it counts.
    pub fn wait(&self, viewpoint: Viewpoint) -> &WaitReport {
        self.counted(viewpoint).or(self.recorded.as_ref()).unwrap_or(&self.what_if)
    }

    /// The clock of one of its waits.
    pub fn delay(&self, wait: &WaitReport) -> Delay {
        Delay::new(self.ready.response_ms(), wait.summary.delay_ms)
    }

    /// For a TestDriver step that did not wait, how a wait would have gone.
    pub fn untaken_wait(&self, viewpoint: Viewpoint) -> Option<&WaitReport> {
        Some(&self.what_if)
            .filter(|_| self.wait(viewpoint).plan.is_none() && self.shows_what_if(viewpoint))
    }

    /// TestDriver's rule means nothing to a Playwright user who has not asked for a what-if.
    pub fn shows_what_if(&self, viewpoint: Viewpoint) -> bool {
        viewpoint == Viewpoint::WhatIf || self.driver != Driver::Playwright
    }

    /// The recorded wait, unless it had to be simulated.
    pub fn actual(&self) -> Option<&WaitReport> {
        self.counted(Viewpoint::Recorded).filter(|wait| wait.basis != Basis::Simulated)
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

/// The last step before the test failed, else the worst.
pub fn opening_step<'a>(
    timeline: &Timeline,
    reports: impl IntoIterator<Item = &'a StepReport>,
) -> Option<usize> {
    let reports: Vec<&StepReport> = reports.into_iter().collect();
    let failed = (timeline.passed == Some(false)).then_some(timeline.end);
    let failed_at = timeline.failure.as_ref().map(|failure| failure.t).or(failed);
    if let Some(last) = failed_at.and_then(|at| reports.iter().rfind(|report| report.t <= at)) {
        return Some(last.step);
    }
    let badness = |report: &&&StepReport| {
        let wait = report.wait(Viewpoint::Recorded);
        wait.verdict.badness(wait.early_ms, wait.wasted_ms)
    };
    reports.iter().rev().max_by_key(badness).map(|report| report.step)
}
