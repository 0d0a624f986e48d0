//! Several runs of one test, step by step.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    report::{StepReport, Verdict, WaitReport},
    words::{count, ms, whole},
};

/// How many steps one run may have that the other lacks, in a row.
const MOST_SKIPPED: usize = 64;

/// How one step fared in several real runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Odds {
    pub key: String,
    pub title: String,
    /// The runs that show what really happened, and those of them in which it was early.
    pub runs: usize,
    pub early: usize,
    /// The same for the what-if, on each run's footage.
    pub what_if_runs: usize,
    pub what_if_early: usize,
    pub text: String,
}

/// For each step that is in two or more of the runs, in the order of the test.
pub fn odds(runs: &[&[StepReport]]) -> Vec<Odds> {
    let mut by_key: BTreeMap<&str, Vec<(usize, &StepReport)>> = BTreeMap::new();
    for (run, reports) in runs.iter().enumerate() {
        reports
            .iter()
            .for_each(|report| by_key.entry(&report.key).or_default().push((run, report)));
    }
    let mut steps: Vec<_> = by_key.into_values().collect();
    steps.retain(|reports| reports[0].0 != reports[reports.len() - 1].0);
    steps.sort_by_key(|reports| (reports[0].0, reports[0].1.step));
    steps.iter().map(|reports| odds_of(reports)).collect()
}

fn odds_of(reports: &[(usize, &StepReport)]) -> Odds {
    // A step in a loop counts once a run, by its worst turn.
    let tally = |wait: fn(&StepReport) -> Option<&WaitReport>| {
        let worst = reports.chunk_by(|a, b| a.0 == b.0).filter_map(|run| {
            let verdicts = run.iter().filter_map(|(_, report)| Some(wait(report)?.verdict));
            verdicts.filter(|&verdict| verdict != Verdict::Unknown).max_by_key(|v| v.severity())
        });
        worst.fold((0, 0), |(all, early), verdict| {
            (all + 1, early + usize::from(verdict == Verdict::Early))
        })
    };
    let (runs, early) = tally(|report| report.actual.as_ref());
    let (what_if_runs, what_if_early) = tally(|report| Some(&report.what_if));
    let mut sentences = Vec::new();
    if runs >= 2 {
        sentences.push(format!("Early in {early} of {}.", count(runs, "run")));
    }
    if what_if_runs >= 2 {
        let of = count(what_if_runs, "run");
        sentences
            .push(format!("With these settings it would be early in {what_if_early} of {of}."));
    }
    if sentences.is_empty() {
        sentences.push("Too few runs can be judged to give odds.".into());
    }
    let times = || reports.iter().filter_map(|(_, report)| report.ready.at);
    if let Some((least, most)) = times().reduce(f64::min).zip(times().reduce(f64::max)) {
        let from = if most - least < 1.0 { String::new() } else { format!("{} to ", whole(least)) };
        sentences.push(format!("Ready after {from}{}.", ms(most)));
    }
    let first = reports[0].1;
    let (key, title, text) = (first.key.clone(), first.title(), sentences.join(" "));
    Odds { key, title, runs, early, what_if_runs, what_if_early, text }
}

/// One step in two runs. `first` and `second` are its `step` in each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepPair {
    pub title: String,
    pub first: Option<usize>,
    pub second: Option<usize>,
    /// Add this to the second run's times to lay its tracks over the first's.
    pub offset_ms: Option<f64>,
    /// `None` where the runs agree.
    pub difference: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunComparison {
    pub pairs: Vec<StepPair>,
    /// The index of the first pair that ends differently, else of the first that differs at all.
    pub parting: Option<usize>,
    pub text: String,
}

pub fn compare_runs(mut first: &[StepReport], mut second: &[StepReport]) -> RunComparison {
    let mut aligned = Vec::new();
    while !first.is_empty() || !second.is_empty() {
        let distance = |wanted: &[StepReport], among: &[StepReport]| {
            let key = &wanted.first()?.key;
            among.iter().take(MOST_SKIPPED).position(|report| report.key == *key)
        };
        let (takes_first, takes_second) = match (distance(first, second), distance(second, first)) {
            (Some(0), _) => (true, true),
            (Some(here), there) if there.is_none_or(|there| here < there) => (false, true),
            _ => (!first.is_empty(), first.is_empty()),
        };
        aligned.push((
            takes_first.then(|| first.split_off_first()).flatten(),
            takes_second.then(|| second.split_off_first()).flatten(),
        ));
    }
    let ends_differently = |(a, b): &(Option<&StepReport>, Option<&StepReport>)| {
        a.map(|a| a.headline().verdict) != b.map(|b| b.headline().verdict)
    };
    let pairs: Vec<StepPair> = aligned.iter().map(|&(a, b)| pair(a, b)).collect();
    let differs = pairs.iter().position(|pair| pair.difference.is_some());
    let parting = aligned.iter().position(ends_differently).or(differs);
    let text = match parting.map(|index| &pairs[index]) {
        Some(StepPair { title, difference: Some(difference), .. }) => {
            format!("The runs part at {title}. {difference}")
        }
        _ => format!("The runs agree in all {}.", count(pairs.len(), "step")),
    };
    RunComparison { pairs, parting, text }
}

fn pair(first: Option<&StepReport>, second: Option<&StepReport>) -> StepPair {
    let difference = match (first, second) {
        (Some(a), Some(b)) => difference(a, b),
        (Some(_), None) => Some("Only the first run has it.".into()),
        (None, _) => Some("Only the second run has it.".into()),
    };
    StepPair {
        title: first.or(second).map(StepReport::title).unwrap_or_default(),
        first: first.map(|report| report.step),
        second: second.map(|report| report.step),
        offset_ms: first.zip(second).map(|(a, b)| a.t - b.t),
        difference,
    }
}

fn difference(a: &StepReport, b: &StepReport) -> Option<String> {
    let (one, other) = (a.headline().verdict, b.headline().verdict);
    let verdicts =
        (one != other).then(|| format!("It is {one} in the first run, and {other} in the second."));
    let is_apart = |&(a, b): &(f64, f64)| (a - b).abs() > (a.min(b) * 0.25).max(250.0);
    let times = a.ready.at.zip(b.ready.at).filter(is_apart).map(|(a, b)| {
        format!(
            "The screen was ready at {} in the first run, and at {} in the second.",
            ms(a),
            ms(b)
        )
    });
    [verdicts, times].into_iter().flatten().reduce(|a, b| format!("{a} {b}"))
}
