//! The answers to a [`crate::Job`].

use serde::{Deserialize, Serialize};
use stillframe_core::{
    runs::{Odds, RankedStep, RunComparison},
    tune::{Fragility, Tuning},
};

use crate::{Key, Tracks, WaitRow};

#[derive(Serialize, Deserialize)]
pub enum JobResult {
    Fragility(usize, Fragility),
    Odds(usize, Option<Odds>),
    Tuning(Box<Tuning>),
    /// With the sessions that its runs are numbered by.
    Ranking(Vec<Key>, Vec<RankedStep>),
    Comparison(Comparison),
}

#[derive(Serialize, Deserialize)]
pub struct Comparison {
    pub other: Key,
    pub runs: RunComparison,
    /// Of the other run's steps.
    pub waits: Vec<WaitRow>,
    /// The other run's, moved so that each step starts with its twin.
    pub overlay: Tracks,
}
