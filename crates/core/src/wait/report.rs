//! What is known about a step. Times named `_ms`, and those of `Ready`, count from its action.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    machine::{Complete, WaitPoll},
    settings::Rule,
};
use crate::{geometry::Rect, timeline::Timeline};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Unknown,
    Early,
    NoChange,
    NeverStable,
    NetworkNeverSettled,
    Slow,
    Ok,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Early => "early",
            Self::NoChange => "no-change",
            Self::NeverStable => "never-stable",
            Self::NetworkNeverSettled => "network-never-settled",
            Self::Slow => "slow",
            Self::Ok => "ok",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Unknown => "The frames cannot tell whether it ended before the screen was ready",
            Self::Early => "It ended before the screen was ready",
            Self::NoChange => "It timed out without seeing a change",
            Self::NeverStable => "It timed out with the screen changed but not stable",
            Self::NetworkNeverSettled => "It timed out waiting only for the network",
            Self::Slow => "It ended long after the screen was ready",
            Self::Ok => "It ended soon after the screen was ready",
        }
    }

    /// Higher is worse.
    pub fn severity(self) -> u8 {
        match self {
            Self::Ok => 0,
            Self::Unknown => 1,
            Self::Slow => 2,
            Self::NoChange | Self::NeverStable | Self::NetworkNeverSettled => 3,
            Self::Early => 4,
        }
    }

    pub fn is_finding(self) -> bool {
        !matches!(self, Self::Ok | Self::Unknown)
    }

    pub fn is_timeout(self) -> bool {
        matches!(self, Self::NoChange | Self::NeverStable | Self::NetworkNeverSettled)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CauseKind {
    Spinner,
    SlowedAnimation,
    StillMoving,
    RequestInFlight,
    LateChange,
    AmbientMotion,
    SmallChange,
    FaintChange,
    MissedChange,
    NothingChanged,
    NeverStops,
    IdleNetwork,
    BusyNetwork,
    SlowCapture,
    ShortTimeout,
    PollInterval,
    QuietTime,
    Placeholder,
    LateCommand,
    Unwatched,
    MissingEvidence,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    pub kind: CauseKind,
    pub message: String,
    pub region: Option<Rect>,
}

/// When the screen first showed its final content.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ready {
    /// `None` where the range is wide or open.
    pub at: Option<f64>,
    pub earliest: f64,
    /// `None` where the footage stops too soon to tell.
    pub latest: Option<f64>,
    /// Why it is not exact.
    pub doubt: Option<String>,
    /// Such as "Ready at 1,800 ms".
    pub text: String,
}

/// Something that moves whatever the test does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ambient {
    pub region: Rect,
    /// Such as "caret" or "changes every 1,000 ms".
    pub label: String,
}

/// Where the end of a wait comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// A wait really ran, and its polls or its result were recorded.
    Recorded,
    /// The test did not wait, so the step ended when the next command started.
    NextCommand,
    /// A what-if.
    Simulated,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WaitReport {
    pub basis: Basis,
    /// `None` where there was no wait.
    pub rule: Option<Rule>,
    pub screen: bool,
    pub network: bool,
    /// As set for a what-if, and as measured for recorded polls.
    pub latency_ms: Option<f64>,
    pub polls: Vec<WaitPoll>,
    pub complete: Option<Complete>,
    pub ended_ms: f64,
    pub verdict: Verdict,
    /// One sentence, such as "Returned 800 ms before the screen was ready."
    pub summary: String,
    /// `None` for `ok`.
    pub cause: Option<Cause>,
    /// How long before the screen was ready it ended, at least.
    pub early_ms: Option<f64>,
    /// How long after the screen was ready it ended, at least.
    pub wasted_ms: Option<f64>,
    /// Where the rule, fed the recorded polls, differs from what the SDK reported.
    pub disagreements: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepReport {
    /// The index of its action.
    pub step: usize,
    /// Names it in every run of its test.
    pub key: String,
    pub t: f64,
    pub command: String,
    pub label: Option<String>,
    pub location: Option<String>,
    /// Otherwise the test is taken to use TestDriver.
    pub is_playwright: bool,
    pub ready: Ready,
    pub ambient: Vec<Ambient>,
    /// What really happened, where the recording shows it.
    pub actual: Option<WaitReport>,
    pub what_if: WaitReport,
}

impl StepReport {
    /// What really happened, else the what-if.
    pub fn headline(&self) -> &WaitReport {
        self.actual.as_ref().unwrap_or(&self.what_if)
    }

    /// Such as "click Save button".
    pub fn title(&self) -> String {
        title(&self.command, self.label.as_deref())
    }
}

pub(super) fn title(command: &str, label: Option<&str>) -> String {
    label.map_or(command.into(), |label| format!("{command} {label}"))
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
        let early = suspects.find(|report| report.headline().verdict == Verdict::Early);
        if let Some(report) = early.or(last) {
            return Some(report.step);
        }
    }
    let badness = |report: &&&StepReport| {
        let wait = report.headline();
        (wait.verdict.severity(), wait.early_ms.or(wait.wasted_ms).unwrap_or(0.0) as u64)
    };
    reports.iter().rev().max_by_key(badness).map(|report| report.step)
}
