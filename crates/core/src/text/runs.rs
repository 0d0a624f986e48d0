//! How a step fared in several runs.

use std::fmt::{Display, Formatter, Result};

use super::numbers::{count, ms, place, whole};
use crate::{
    diagnose::Viewpoint,
    runs::{Difference, EarlyRuns, Odds, RunComparison, Side, StepPair},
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

impl Display for Side {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(if *self == Self::First { "the first run" } else { "the second run" })
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::OnlyIn(side) => write!(f, "Only {side} has it."),
            Self::FailsIn(side) => write!(f, "It fails only in {side}."),
            Self::RaceIn(side, race) => {
                write!(
                    f,
                    "Only in {side}, {} ran before it had taken effect.",
                    race.reader.mention()
                )
            }
            Self::RiskyHitIn(side) => write!(f, "In {side} it is a cache hit that may be wrong."),
            Self::Found(a, b) => write!(f, "It gave {a} in the first run, and {b} in the second."),
            Self::Place(a, b) => {
                write!(
                    f,
                    "It found {} in the first run, and {} in the second.",
                    place(*a),
                    place(*b)
                )
            }
            Self::RequestFailsIn(side, load) => write!(f, "{load} {} only in {side}.", load.fate()),
            Self::Verdicts(a, b) => write!(f, "It is {a} in the first run, and {b} in the second."),
            Self::ReadyMs(a, b) => {
                let (a, b) = (ms(*a), ms(*b));
                write!(f, "The screen was ready at {a} in the first run, and at {b} in the second.")
            }
        }
    }
}

impl Display for StepPair {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.differences.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "))
    }
}

impl Display for RunComparison {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match (self.parting.map(|index| &self.pairs[index]), self.failed) {
            (Some(pair), failed) => {
                write!(f, "The runs part at `{}`. {pair}", pair.id.short_title())?;
                failed.map_or(Ok(()), |side| write!(f, " Only {side} failed."))
            }
            (None, Some(side)) => write!(f, "Only {side} failed, and no recorded step shows why."),
            (None, None) => write!(f, "The runs agree in all {}.", count(self.pairs.len(), "step")),
        }
    }
}
