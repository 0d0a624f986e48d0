//! The answers to a [`crate::Job`].

use serde::{Deserialize, Serialize};
use stillframe_core::{
    runs::{Odds, RankedStep, RunComparison},
    text::code::Snippet,
    tune::{Fragility, Tuning},
};

use crate::{Key, Tracks, WaitRow};

#[derive(Serialize, Deserialize)]
pub enum JobResult {
    Fragility(usize, Fragility),
    Odds(usize, Option<Odds>),
    Tuning(Box<Tuning>),
    /// Each with the address of its crop, as `data:`.
    Code(Vec<(Snippet, Option<String>)>),
    /// With the sessions that its runs are numbered by.
    Ranking(Ranking),
    Comparison(Comparison),
}

#[derive(Serialize, Deserialize)]
pub struct Comparison {
    pub other: Key,
    pub runs: RunComparison,
    /// Of the other run's steps.
    pub waits: Vec<WaitRow>,
    /// The other run's.
    pub tracks: Tracks,
    pub twins: Vec<Twin>,
    /// Its tracks again, moved so that each step starts with its twin.
    pub overlay: Tracks,
}

/// An input that both runs have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Twin {
    /// Among the actions of the run in focus.
    pub step: usize,
    /// When each run sent it.
    pub own_t: f64,
    pub other_t: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ranking {
    /// Those that are judged so far, by which the steps number their runs.
    pub sessions: Vec<Key>,
    pub steps: Vec<RankedStep>,
    pub is_finished: bool,
}
