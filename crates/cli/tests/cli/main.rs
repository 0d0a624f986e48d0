//! Runs the real program.

mod check;
mod convert;
mod diff;
mod lookup;
mod replay;
mod support;
mod tune;
