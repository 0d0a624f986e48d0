//! The wait rules. Each is a state machine that sees only what a live waiter would.

mod live;
mod machine;
mod network_watch;
mod plan;
mod poll;
mod progress;
mod recall;
mod screen_watch;
mod steady;
mod testdriver;

pub(crate) use self::plan::{latency_near, measured_latency};
pub use self::{
    live::Waiter,
    machine::{MOST_LOOKS_BEFORE, PAUSE_BEFORE_MS, Wait},
    plan::Plan,
    poll::{Complete, Ending, LearnedPoll, Look, Next, Status, SteadyPoll, WaitPoll},
};
