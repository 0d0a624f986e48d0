//! What other settings, capture latencies and response times would do to the recorded waits.

mod candidates;
mod fragility;
mod score;
mod search;
mod trials;

pub use self::{
    candidates::{CandidateKind, Search},
    fragility::{Fragility, FragilityCell, Margin},
    score::Score,
    search::{Candidate, HeldOut, Tuning},
    trials::{LearnedTrial, Trials},
};
