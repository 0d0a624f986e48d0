//! One module a command, and what they share.

pub mod check;
pub mod convert;
pub mod diff;
pub mod frame;
mod images;
pub mod learn;
pub mod lookup;
pub mod replay;
pub mod sandbox;
pub mod serve;
pub mod slow;
pub mod tune;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Fine,
    /// A difference, a miss or a bad wait.
    Finding,
}
