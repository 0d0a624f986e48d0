//! Ranks steps across many runs, for `stillframe check` and the inspector alike.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use stillframe_core::{
    timeline::Timeline,
    wait::{Basis, StepReport, Switches, Verdict, WaitReport},
};

/// How one step of one run went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// Empty where the step's location alone pairs it with other runs.
    pub test: String,
    /// Names it in every run of its test.
    pub key: String,
    pub command: String,
    pub label: Option<String>,
    pub location: Option<String>,
    pub verdict: Verdict,
    /// The wait was simulated.
    pub what_if: bool,
    /// False for a what-if about a step that had no wait. It says nothing about this run.
    pub counts: bool,
    pub early_ms: Option<f64>,
    pub wasted_ms: Option<f64>,
}

impl Outcome {
    /// What really happened. A simulated wait stands in only for one that ran unrecorded.
    pub fn of(timeline: &Timeline, report: &StepReport) -> Self {
        let options = &timeline.actions[report.step].options;
        let waited =
            Switches::resolve(&timeline.options, options).waits() || options["settle"].is_object();
        Self {
            counts: waited || report.actual.is_some(),
            ..Self::of_wait(timeline, report, report.headline())
        }
    }

    /// For either wait of the report.
    pub fn of_wait(timeline: &Timeline, report: &StepReport, wait: &WaitReport) -> Self {
        let test = match (&timeline.test, &report.location) {
            (Some(test), _) if test.file.is_empty() => test.name.clone(),
            (Some(test), _) => format!("{} › {}", test.file, test.name),
            (None, Some(_)) => String::new(),
            (None, None) => timeline.name.clone(),
        };
        Self {
            test,
            key: report.key.clone(),
            command: report.command.clone(),
            label: report.label.clone(),
            location: report.location.clone(),
            verdict: wait.verdict,
            what_if: wait.basis == Basis::Simulated,
            counts: true,
            early_ms: wait.early_ms,
            wasted_ms: wait.wasted_ms,
        }
    }

    pub fn is_finding(&self) -> bool {
        self.counts && self.verdict.is_finding()
    }

    /// Such as "click Save button".
    pub fn title(&self) -> String {
        self.label
            .as_ref()
            .map_or(self.command.clone(), |label| format!("{} {label}", self.command))
    }

    fn badness(&self) -> (u8, u64) {
        (self.verdict.severity(), self.early_ms.or(self.wasted_ms).unwrap_or(0.0) as u64)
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

    fn add(&mut self, outcome: &Outcome, occurrence: Occurrence) {
        self.runs += 1;
        self.early += usize::from(outcome.verdict == Verdict::Early);
        self.timed_out += usize::from(outcome.verdict.is_timeout());
        self.slow += usize::from(outcome.verdict == Verdict::Slow);
        self.unknown += usize::from(outcome.verdict == Verdict::Unknown);
        self.what_ifs += usize::from(outcome.what_if);
        self.wasted_ms += outcome.wasted_ms.unwrap_or(0.0);
        self.occurrences.push(occurrence);
    }
}

/// The steps that ran early most often come first, then those that wasted the most time. Each run
/// is its steps in order, so that a step which repeats is paired with the same repeat elsewhere.
pub fn rank(runs: &[Vec<&Outcome>]) -> Vec<RankedStep> {
    let mut ranking: Vec<RankedStep> = Vec::new();
    let mut places = HashMap::new();
    for (run, outcomes) in runs.iter().enumerate() {
        let mut repeats = HashMap::new();
        for (step, outcome) in outcomes.iter().enumerate().filter(|(_, outcome)| outcome.counts) {
            let repeat =
                *repeats.entry(&outcome.key).and_modify(|count| *count += 1).or_insert(0_usize);
            let place = *places.entry((&outcome.test, &outcome.key, repeat)).or_insert_with(|| {
                let (test, location) = (outcome.test.clone(), outcome.location.clone());
                ranking.push(RankedStep {
                    test,
                    title: outcome.title(),
                    location,
                    ..RankedStep::default()
                });
                ranking.len() - 1
            });
            ranking[place].add(outcome, Occurrence { run, step });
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
