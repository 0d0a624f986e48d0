//! Wait rules, their replay on a recording, and the diagnosis of each wait.
//!
//! [`Analyser`] answers everything about one recording. [`Waiter`] runs a rule on a live screen.
//! Both drive the same state machine, [`Wait`].

mod ambient;
mod analyser;
mod cause;
mod conditions;
mod export;
mod footage;
mod fragility;
mod hindsight;
mod live;
mod machine;
mod meter;
mod movers;
mod observed;
mod options;
mod placeholder;
mod plan;
mod replay;
mod report;
mod runs;
mod score;
mod settings;
mod stats;
mod steady;
mod strays;
mod testdriver;
mod tracks;
mod traffic;
mod tune;
mod verdict;
pub mod words;

pub use self::{
    analyser::Analyser,
    conditions::Condition,
    export::{Snippet, export},
    fragility::{Fragility, FragilityCell},
    live::Waiter,
    machine::{Complete, Ending, Look, Next, Status, Wait, WaitPoll},
    options::Switches,
    plan::Plan,
    report::{
        Ambient, Basis, Cause, CauseKind, Ready, StepReport, Verdict, WaitReport, opening_step,
    },
    runs::{Odds, RunComparison, StepPair, compare_runs, odds},
    score::Score,
    settings::{
        Rule, Settings, SettingsError, SteadySettings, StepSettings, TestDriverSettings, step_key,
    },
    stats::ZWindow,
    steady::{BACKGROUND_INTERVAL_MS, SteadyPoll},
    tracks::{
        Burst, BurstSearch, FrameDiff, FrameState, HeatMap, HeatSearch, TrafficPoint,
        traffic_track, z_scores,
    },
    traffic::{Activity, Counters},
    tune::{Candidate, HeldOut, Search, Trials, Tuning},
};
