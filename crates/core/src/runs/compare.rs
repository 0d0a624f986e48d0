//! Two runs side by side, and where they part.

use serde::{Deserialize, Serialize};

use crate::{
    diagnose::{StepReport, Verdict, Viewpoint},
    step::{StepId, pair_steps},
};

/// How many steps one run may have that the other lacks, in a row. It bounds the search.
const MOST_SKIPPED: usize = 64;
/// Ready times differ if they are a quarter apart, and further than sampling alone can put them.
const LEAST_DIFFERENCE_MS: f64 = 250.0;

/// One step in two runs. `first` and `second` are its `step` in each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepPair {
    pub id: StepId,
    pub first: Option<usize>,
    pub second: Option<usize>,
    /// Add this to the second run's times to lay its tracks over the first's.
    pub offset_ms: Option<f64>,
    /// `None` where the runs agree.
    pub difference: Option<Difference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Difference {
    OnlyInFirst,
    OnlyInSecond,
    /// Each is set where it differs, and holds the first run's value and the second's.
    InBoth {
        verdicts: Option<(Verdict, Verdict)>,
        ready_ms: Option<(f64, f64)>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunComparison {
    pub pairs: Vec<StepPair>,
    /// The index of the first pair that ends differently, else of the first that differs at all.
    pub parting: Option<usize>,
}

/// To be asked to compare two runs is to be told that they are of one test, whatever their names.
pub fn compare_runs(first: &[StepReport], second: &[StepReport]) -> RunComparison {
    let of_any_test = |report: &StepReport| StepId { test: String::new(), ..report.id.clone() };
    let ids = [first, second].map(|run| run.iter().map(of_any_test).collect::<Vec<_>>());
    let calls: Vec<Vec<usize>> =
        pair_steps(&ids).iter().map(|keys| keys.iter().map(|key| key.call).collect()).collect();
    let aligned = align(&calls[0], &calls[1]).into_iter();
    let pairs: Vec<_> =
        aligned.map(|(a, b)| pair(a.map(|a| &first[a]), b.map(|b| &second[b]))).collect();
    let ends_differently = |pair: &StepPair| {
        !matches!(pair.difference, None | Some(Difference::InBoth { verdicts: None, .. }))
    };
    let differs = pairs.iter().position(|pair| pair.difference.is_some());
    RunComparison { parting: pairs.iter().position(ends_differently).or(differs), pairs }
}

/// The indices of both lists in one order, with equal calls side by side.
fn align(first: &[usize], second: &[usize]) -> Vec<(Option<usize>, Option<usize>)> {
    let distance = |wanted: &[usize], among: &[usize]| {
        let call = wanted.first()?;
        among.iter().take(MOST_SKIPPED).position(|other| other == call)
    };
    let (mut a, mut b, mut aligned) = (0, 0, Vec::new());
    while a < first.len() || b < second.len() {
        let (left, right) = (&first[a..], &second[b..]);
        let (takes_first, takes_second) = match (distance(left, right), distance(right, left)) {
            (Some(0), _) => (true, true),
            (Some(here), there) if there.is_none_or(|there| here < there) => (false, true),
            _ => (!left.is_empty(), left.is_empty()),
        };
        aligned.push((takes_first.then_some(a), takes_second.then_some(b)));
        (a, b) = (a + usize::from(takes_first), b + usize::from(takes_second));
    }
    aligned
}

fn pair(first: Option<&StepReport>, second: Option<&StepReport>) -> StepPair {
    let difference = match (first, second) {
        (Some(a), Some(b)) => difference(a, b),
        (Some(_), None) => Some(Difference::OnlyInFirst),
        (None, _) => Some(Difference::OnlyInSecond),
    };
    StepPair {
        id: first.or(second).map(|report| report.id.clone()).unwrap_or_default(),
        first: first.map(|report| report.step),
        second: second.map(|report| report.step),
        offset_ms: first.zip(second).map(|(a, b)| a.t - b.t),
        difference,
    }
}

fn difference(a: &StepReport, b: &StepReport) -> Option<Difference> {
    let verdict = |report: &StepReport| report.wait(Viewpoint::Recorded).verdict;
    let verdicts = Some((verdict(a), verdict(b))).filter(|(a, b)| a != b);
    let is_apart =
        |&(a, b): &(f64, f64)| (a - b).abs() > (a.min(b) * 0.25).max(LEAST_DIFFERENCE_MS);
    let ready_ms = a.ready.at.zip(b.ready.at).filter(is_apart);
    (verdicts.is_some() || ready_ms.is_some()).then_some(Difference::InBoth { verdicts, ready_ms })
}
