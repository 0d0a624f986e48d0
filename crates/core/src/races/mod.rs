//! Whether an early step mattered: why a run failed, and what could fail one that passed.
//!
//! Each run is first told as a [`Story`], which needs its pixels. All else is worked out from
//! stories alone, so it can be done over the results of several machines.

mod difference;
mod failure;
mod finding;
mod fix;
mod latent;
mod loads;
mod motions;
mod peers;
mod sleeps;
mod steps;
mod story;
mod suspect;
mod suspects_missing;
mod suspects_moving;
mod suspects_open;

pub(crate) use self::steps::listed;
pub use self::{
    difference::Difference,
    finding::{Certainty, Explanation, Findings, Late, Race, SlowRequest, find_all},
    fix::{Fix, Proof, Remedy},
    loads::{Load, LoadKind},
    motions::{Aftermath, Motion},
    sleeps::IdleSleep,
    steps::{Listed, Role, Step, plain_calls},
    story::Story,
};
