//! Several runs at once, step by step.

mod compare;
mod odds;
mod rank;

pub use self::{
    compare::{Difference, RunComparison, Side, StepPair, compare_runs},
    odds::{EarlyRuns, Odds, odds},
    rank::{Occurrence, RankedStep, StepVerdict, rank},
};
