//! How a step fared in several runs.

use std::fmt::{Display, Formatter, Result};

use super::numbers::{count, ms, whole};
use crate::{
    diagnose::Viewpoint,
    runs::{Difference, EarlyRuns, Odds, RunComparison, StepPair},
};

/// The what-if is told only from its own viewpoint.
pub fn odds(odds: &Odds, viewpoint: Viewpoint) -> String {
    let share = |EarlyRuns { early, runs }| {
        (runs >= 2).then(|| format!("{early} of {}", count(runs, "run")))
    };
    let mut sentences =
        Vec::from_iter(share(odds.recorded).map(|share| format!("Early in {share}.")));
    if let Some(share) = share(odds.what_if).filter(|_| viewpoint == Viewpoint::WhatIf) {
        sentences.push(format!("With the given settings it would be early in {share}."));
    }
    if sentences.is_empty() {
        sentences.push("Too few runs can be judged to give odds.".into());
    }
    if let Some((least, most)) = odds.ready_ms {
        let from = if most - least < 1.0 { String::new() } else { format!("{} to ", whole(least)) };
        sentences.push(format!("Ready after {from}{}.", ms(most)));
    }
    sentences.join(" ")
}

impl Display for Difference {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let (verdicts, ready_ms) = match *self {
            Self::OnlyInFirst => return write!(f, "Only the first run has it."),
            Self::OnlyInSecond => return write!(f, "Only the second run has it."),
            Self::InBoth { verdicts, ready_ms } => (verdicts, ready_ms),
        };
        let verdicts =
            verdicts.map(|(a, b)| format!("It is {a} in the first run, and {b} in the second."));
        let times = ready_ms.map(|(a, b)| {
            let (a, b) = (ms(a), ms(b));
            format!("The screen was ready at {a} in the first run, and at {b} in the second.")
        });
        f.write_str(&[verdicts, times].into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

impl Display for RunComparison {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self.parting.map(|index| &self.pairs[index]) {
            Some(StepPair { id, difference: Some(difference), .. }) => {
                write!(f, "The runs part at {}. {difference}", id.title())
            }
            _ => write!(f, "The runs agree in all {}.", count(self.pairs.len(), "step")),
        }
    }
}
