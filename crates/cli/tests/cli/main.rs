//! Runs the real program.

mod check;
mod convert;
mod diff;
mod findings;
mod learn;
mod lookup;
mod nothing_judged;
mod output;
mod replay;
mod steps;
mod support;
mod tune;
