//! Holds the end of a wait against the time at which the screen was ready.

use serde::{Deserialize, Serialize};

use super::wait_run::{Basis, WaitRun};
use crate::{
    ready::Hindsight,
    rule::{Complete, Ending},
    settings::Settings,
};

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

    /// Orders waits by their verdict, and then by how far they were off.
    pub(crate) fn badness(self, early_ms: Option<f64>, wasted_ms: Option<f64>) -> (u8, u64) {
        (self.severity(), early_ms.or(wasted_ms).unwrap_or(0.0) as u64)
    }

    pub fn is_finding(self) -> bool {
        !matches!(self, Self::Ok | Self::Unknown)
    }

    pub fn is_timeout(self) -> bool {
        matches!(self, Self::NoChange | Self::NeverStable | Self::NetworkNeverSettled)
    }
}

/// How a step ended, in the few facts that one sentence can hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub basis: Basis,
    pub timed_out: bool,
    pub ended_ms: f64,
    /// How much slower the app's response was made.
    pub delay_ms: f64,
    pub timing: Timing,
}

/// The end of a step against its ready time. A time that is not exact is a lower bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Timing {
    StillWaiting,
    Before {
        ms: f64,
        is_exact: bool,
    },
    After {
        ms: f64,
        is_exact: bool,
    },
    /// Nothing changed, or something never stopped.
    NoReadyTime,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub early_ms: Option<f64>,
    pub wasted_ms: Option<f64>,
}

pub(crate) fn judge(run: &WaitRun, hindsight: &Hindsight, settings: &Settings) -> Judgement {
    let (span, ended) = (hindsight.span, run.footage_ms);
    let unknown = Judgement { verdict: Verdict::Unknown, early_ms: None, wasted_ms: None };
    let early =
        |by: f64| Judgement { verdict: Verdict::Early, early_ms: Some(by), wasted_ms: None };
    let timed_out = run.complete.filter(|complete| complete.ending() == Ending::TimedOut);
    let is_blind = run.polls.iter().any(|poll| poll.blind);
    let is_simulated = run.basis == Basis::Simulated;
    if (is_simulated && is_blind) || run.is_cut_off(span) {
        return unknown;
    }

    let (mut earliest, mut latest) = (hindsight.ready.earliest, hindsight.ready.latest);
    if let Some((region, rest_over)) = hindsight.endless {
        // It may be a stuck spinner or a video. Only an open request, or the user, can say which.
        let is_loading = hindsight.busy_at(span.start + ended).is_some();
        if timed_out.is_some() || !is_loading {
            earliest = (rest_over - span.start).max(0.0);
        }
        if timed_out.is_some() || region.is_covered_by(&settings.ignore) {
            latest = Some(earliest);
        }
    }
    let is_past_footage = is_simulated && span.start + ended > span.horizon;
    if ended < earliest && !is_past_footage {
        return early(earliest + run.delay_ms - run.ended_ms);
    }
    let Some(latest) = latest.filter(|&latest| ended >= latest) else {
        return if saw_older_screen(run, hindsight) { early(0.0) } else { unknown };
    };
    let verdict = match timed_out {
        // A screenshot that cannot be read is no evidence that nothing changed.
        Some(_) if is_blind => return unknown,
        Some(complete) => timeout_verdict(complete),
        None if ended - latest > settings.slow_ms && run.basis != Basis::TestEnd => Verdict::Slow,
        None => Verdict::Ok,
    };
    Judgement { verdict, early_ms: None, wasted_ms: Some(ended - latest) }
}

/// With sparse frames, the last screenshot of a real wait still tells which side of the last
/// change it was on.
fn saw_older_screen(run: &WaitRun, hindsight: &Hindsight) -> bool {
    let Some(last) = hindsight.effects.last().filter(|_| hindsight.endless.is_none()) else {
        return false;
    };
    let ended_at = hindsight.span.start + run.footage_ms;
    let older = hindsight.footage.at(last.from).map(|shot| shot.frame.image);
    let seen =
        run.polls.last().and_then(|poll| poll.image).filter(|_| run.basis == Basis::Recorded);
    last.from < last.to
        && ended_at < last.to
        && (ended_at <= last.from || (seen.is_some() && seen == older))
}

fn timeout_verdict(complete: Complete) -> Verdict {
    let is_only_network = complete.screen_settled || complete.consecutive_frames_stable;
    match complete {
        Complete { screen_settled: false, has_changed_from_initial: false, .. } => {
            Verdict::NoChange
        }
        _ if is_only_network => Verdict::NetworkNeverSettled,
        _ => Verdict::NeverStable,
    }
}

impl Judgement {
    pub fn summary(&self, run: &WaitRun, hindsight: &Hindsight) -> Summary {
        let is_exact = hindsight.ready.doubt.is_none();
        let timing = match (self.early_ms, self.wasted_ms) {
            _ if run.is_cut_off(hindsight.span) => Timing::StillWaiting,
            (Some(ms), _) => Timing::Before { ms, is_exact },
            (_, Some(_)) if hindsight.endless.is_some() || hindsight.effects.is_empty() => {
                Timing::NoReadyTime
            }
            (_, Some(ms)) => Timing::After { ms, is_exact },
            _ => Timing::Unknown,
        };
        let timed_out = run.complete.is_some_and(|complete| complete.ending() == Ending::TimedOut);
        Summary {
            basis: run.basis,
            timed_out,
            ended_ms: run.ended_ms,
            delay_ms: run.delay_ms,
            timing,
        }
    }
}
