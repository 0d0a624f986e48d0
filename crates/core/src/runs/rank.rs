//! Ranks steps across many runs, for `stillframe check` and the inspector alike.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{
    diagnose::{Basis, StepReport, Verdict, Viewpoint},
    step::{StepId, pair_steps},
};

/// How one step of one run went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepVerdict {
    #[serde(flatten)]
    pub id: StepId,
    pub verdict: Verdict,
    /// The wait was simulated.
    pub what_if: bool,
    /// False for a what-if about a step that had no wait. It says nothing about this run.
    pub counts: bool,
    pub early_ms: Option<f64>,
    pub wasted_ms: Option<f64>,
}

impl StepVerdict {
    pub fn of(report: &StepReport, viewpoint: Viewpoint) -> Self {
        let wait = report.wait(viewpoint);
        Self {
            id: report.id.clone(),
            verdict: wait.verdict,
            what_if: wait.basis == Basis::Simulated,
            counts: report.counted(viewpoint).is_some(),
            early_ms: wait.early_ms,
            wasted_ms: wait.wasted_ms,
        }
    }

    pub fn is_finding(&self) -> bool {
        self.counts && self.verdict.is_finding()
    }

    fn badness(&self) -> (u8, u64) {
        self.verdict.badness(self.early_ms, self.wasted_ms)
    }
}

/// Indices into what [`rank`] was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occurrence {
    pub run: usize,
    pub step: usize,
}

/// One step of a test, over all its runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RankedStep {
    pub test: String,
    pub title: String,
    pub location: Option<String>,
    pub runs: usize,
    pub early: usize,
    pub timed_out: usize,
    pub slow: usize,
    pub unknown: usize,
    /// How many of the runs are simulated.
    pub what_ifs: usize,
    /// Waited after the screen was ready, in all runs together.
    pub wasted_ms: f64,
    /// One for each run, the worst first.
    pub occurrences: Vec<Occurrence>,
}

impl RankedStep {
    pub fn findings(&self) -> usize {
        self.early + self.timed_out + self.slow
    }

    fn add(&mut self, judged: &StepVerdict, occurrence: Occurrence) {
        self.runs += 1;
        self.early += usize::from(judged.verdict == Verdict::Early);
        self.timed_out += usize::from(judged.verdict.is_timeout());
        self.slow += usize::from(judged.verdict == Verdict::Slow);
        self.unknown += usize::from(judged.verdict == Verdict::Unknown);
        self.what_ifs += usize::from(judged.what_if);
        self.wasted_ms += judged.wasted_ms.unwrap_or(0.0);
        self.occurrences.push(occurrence);
    }
}

/// The steps that ran early most often come first, then those that wasted the most time. Each run
/// is its steps in order, so that a step which repeats is paired with the same repeat elsewhere.
pub fn rank(runs: &[Vec<&StepVerdict>]) -> Vec<RankedStep> {
    let mut ranking: Vec<RankedStep> = Vec::new();
    let mut places = HashMap::new();
    let keys = pair_steps(runs.iter().map(|run| run.iter().map(|judged| &judged.id)));
    for (run, steps) in runs.iter().enumerate() {
        for (step, judged) in steps.iter().enumerate().filter(|(_, judged)| judged.counts) {
            let place = *places.entry(keys[run][step]).or_insert_with(|| {
                let (test, location) = (judged.id.test.clone(), judged.id.location.clone());
                let title = judged.id.title();
                ranking.push(RankedStep { test, title, location, ..RankedStep::default() });
                ranking.len() - 1
            });
            ranking[place].add(judged, Occurrence { run, step });
        }
    }
    for step in &mut ranking {
        step.occurrences.sort_by_key(|at| std::cmp::Reverse(runs[at.run][at.step].badness()));
    }
    ranking.sort_by_key(|step| {
        let early_share = step.early * 1000 / step.runs;
        std::cmp::Reverse((step.early, early_share, step.findings() > 0, step.wasted_ms as u64))
    });
    ranking
}
