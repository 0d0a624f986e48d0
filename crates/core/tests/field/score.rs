//! Holds replays against the truth of each step.

use std::fmt::{Display, Formatter, Result};

use stillframe_core::{
    diagnose::{StepReport, Verdict, WaitReport},
    settings::{Rule, Settings},
};

use crate::pack::{Run, Step};

pub const LATENCIES_MS: [f64; 3] = [0.0, 100.0, 250.0];
/// A ready time or the end of a wait may be this far from the truth.
const SLACK_MS: f64 = 200.0;
pub const RULES: [(&str, Rule, bool); 5] = [
    ("testdriver, screen", Rule::TestDriver, false),
    ("testdriver, bytes", Rule::TestDriver, true),
    ("steady, screen", Rule::Steady, false),
    ("steady, bytes", Rule::Steady, true),
    ("steady, requests", Rule::Steady, true),
];

#[derive(Clone, Copy, Default)]
pub struct Share {
    part: u32,
    whole: u32,
}

impl Share {
    fn add(&mut self, is_part: bool) {
        (self.part, self.whole) = (self.part + u32::from(is_part), self.whole + 1);
    }

    pub fn percent(self) -> f64 {
        f64::from(self.part) * 100.0 / f64::from(self.whole.max(1))
    }
}

impl Display for Share {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{} of {} ({:.1} %)", self.part, self.whole, self.percent())
    }
}

#[derive(Clone, Copy, Default)]
pub struct Waits {
    pub early: Share,
    pub timeouts: Share,
    excess_ms: f64,
}

impl Waits {
    pub fn add(&mut self, wait: &WaitReport, truth: &Step) {
        self.early.add(wait.ended_ms < truth.ready_at);
        self.timeouts.add(wait.complete.unwrap().is_timeout);
        self.excess_ms += (wait.ended_ms - truth.ready_at).max(0.0);
    }

    pub fn mean_excess(self) -> f64 {
        self.excess_ms / f64::from(self.early.whole - self.early.part)
    }
}

#[derive(Default)]
pub struct Score {
    /// One for each of [`RULES`].
    pub waits: [Waits; 5],
    /// Of the verdicts on the first of them.
    pub ready_right: Share,
    pub false_alarms: Share,
    pub missed: Share,
    pub unknown: Share,
    pub misses: Vec<String>,
}

impl Score {
    pub fn add(&mut self, program: &str, runs: &[Run]) {
        for run in runs {
            let (mut of_bytes, mut of_requests) = (run.analyser(), run.analyser());
            for (step, truth) in run.steps.iter().enumerate() {
                for latency_ms in LATENCIES_MS.map(Some) {
                    for (index, (name, rule, network)) in RULES.into_iter().enumerate() {
                        let settings = Settings {
                            rule,
                            network: Some(network),
                            latency_ms,
                            ..Settings::default()
                        };
                        let report = match name.ends_with("requests") {
                            true => of_requests.report(&run.requests, step, &settings).unwrap(),
                            false => of_bytes.report(&run.bytes, step, &settings).unwrap(),
                        };
                        self.waits[index].add(&report.what_if, truth);
                        if index == 0 && !self.add_diagnosis(&report, truth) {
                            let (label, ready, wait) = (&truth.label, report.ready, report.what_if);
                            self.misses.push(format!(
                                "{program} {}, {label}: {ready}, and {:?} at {}; the truth is {} to {}",
                                run.name, wait.verdict, wait.ended_ms, truth.ready_at, truth.still_at
                            ));
                        }
                    }
                }
            }
        }
    }

    /// Whether it is right.
    fn add_diagnosis(&mut self, report: &StepReport, truth: &Step) -> bool {
        let wait = &report.what_if;
        let allowed = truth.ready_at - SLACK_MS..=truth.still_at + SLACK_MS;
        let is_ready_right = report.ready.at.is_some_and(|at| allowed.contains(&at));
        if wait.latency_ms == Some(0.0) {
            self.ready_right.add(is_ready_right);
        }
        self.unknown.add(wait.verdict == Verdict::Unknown);
        let (says_early, past_ms) =
            (wait.verdict == Verdict::Early, wait.ended_ms - truth.ready_at);
        if past_ms < -SLACK_MS {
            self.missed.add(!says_early);
        } else if past_ms > SLACK_MS {
            self.false_alarms.add(says_early);
        }
        is_ready_right && (past_ms.abs() <= SLACK_MS || says_early == (past_ms < 0.0))
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "ready time right {}, unknown {}", self.ready_right, self.unknown)?;
        writeln!(f, "fine called early {}, early missed {}", self.false_alarms, self.missed)?;
        RULES
            .iter()
            .zip(self.waits)
            .try_for_each(|((name, ..), waits)| writeln!(f, "{name:18} {waits}"))
    }
}

impl Display for Waits {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let (early, excess, timeouts) = (self.early, self.mean_excess(), self.timeouts);
        write!(f, "early {early}, excess {excess:.0} ms, timeouts {timeouts}")
    }
}
