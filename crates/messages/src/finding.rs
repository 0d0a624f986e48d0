//! The answers to a [`crate::Study`].

use serde::{Deserialize, Serialize};
use stillframe_core::wait::{Fragility, Odds, RunComparison, Tuning};
use stillframe_session::ranking::RankedStep;

use crate::{Key, Outcome, Tracks};

#[derive(Serialize, Deserialize)]
pub enum Finding {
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
    pub outcomes: Vec<Outcome>,
    /// The other run's, moved so that each step starts with its twin.
    pub overlay: Tracks,
}
