//! Runs a rule on a recording, holds its end against the ready time, and finds why they differ.

mod analyser;
mod cause;
mod delay;
mod replay;
mod report;
mod sdk_events;
mod verdict;
mod wait_run;

pub use self::{
    analyser::Analyser,
    cause::{Cause, CauseKind, Reason},
    delay::Delay,
    report::{Driver, StepReport, Viewpoint, WaitReport, opening_step},
    sdk_events::Disagreement,
    verdict::{Summary, Timing, Verdict},
    wait_run::Basis,
};
pub(crate) use self::{
    cause::{LastChange, Meanwhile, Missed, NextChange, Stillness, UnstablePoll},
    replay::StepReplay,
    verdict::{Judgement, judge},
    wait_run::WaitRun,
};
