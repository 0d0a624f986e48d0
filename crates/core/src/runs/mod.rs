//! Several runs at once, step by step.

mod compare;
mod odds;
mod overview;
mod pages;
mod rank;

pub use self::{
    compare::{Difference, RunComparison, Side, StepPair, compare_runs},
    odds::{EarlyRuns, Odds, odds},
    overview::{Fate, Moment, Overview, SharedTrouble, StepRow, Trouble},
    pages::group_pages,
    rank::{Occurrence, RankedStep, StepVerdict, rank},
};
