//! Every sentence, number format and exported snippet.
//!
//! Most of it is `Display` for the other stages' results, so `to_string()` words any of them.

mod cache;
mod cause;
pub mod code;
mod conditions;
mod gist;
mod numbers;
mod races;
mod ready;
mod runs;
mod shell;
mod tuning;
mod waits;

pub use self::{
    cache::tally_change,
    conditions::{Condition, conditions},
    gist::gist,
    numbers::{
        bytes, bytes_a_second, clock, count, duration, ms, percent, place, seconds, trimmed, whole,
    },
    races::quoting,
    runs::odds,
    shell::command_line,
    waits::{checks, unmatched_override},
};
