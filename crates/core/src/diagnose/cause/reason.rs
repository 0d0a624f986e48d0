//! A cause, with the numbers behind it. Times count from the action, and diffs are percentages.

use serde::{Deserialize, Serialize};

use crate::{geometry::Rect, ready::Doubt};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub kind: CauseKind,
    /// What to look at.
    pub region: Option<Rect>,
    pub reason: Reason,
}

impl Cause {
    pub(super) fn new(kind: CauseKind, region: Option<Rect>, reason: Reason) -> Self {
        Self { kind, region, reason }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CauseKind {
    Spinner,
    SlowedAnimation,
    StillMoving,
    RequestInFlight,
    LateChange,
    AmbientMotion,
    SmallChange,
    FaintChange,
    MissedChange,
    NothingChanged,
    NeverStops,
    IdleNetwork,
    BusyNetwork,
    SlowCapture,
    ShortTimeout,
    PollInterval,
    QuietTime,
    Placeholder,
    LateCommand,
    Unwatched,
    MissingEvidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reason {
    // Why it ended early.
    StillMoving {
        region: Rect,
        is_spinner: bool,
        until: LastChange,
        missed: Option<Missed>,
    },
    StoodStill {
        still: Stillness,
        meanwhile: Meanwhile,
        then: NextChange,
    },
    AmbientTakenForEffect {
        region: Rect,
        diff: f64,
        at_ms: f64,
        until: LastChange,
    },
    ChangingPastTimeout {
        region: Rect,
        timeout_ms: f64,
        until: LastChange,
    },
    TimeoutTooShort {
        timeout_ms: f64,
        until: LastChange,
    },

    // Why it timed out.
    NothingChanged {
        timeout_ms: f64,
    },
    ChangedBack {
        region: Rect,
        most_seen: f64,
    },
    TooFaint {
        region: Rect,
        colour_threshold: f64,
        real_diff: f64,
        most_seen: f64,
    },
    TooSmall {
        region: Rect,
        most_seen: f64,
        line: f64,
    },
    NoTimeToSeeStable {
        timeout_ms: f64,
        until: LastChange,
    },
    NeverStops {
        region: Rect,
        is_ambient: bool,
        poll: Option<UnstablePoll>,
    },
    CapturesOutlastTimeout {
        latency_ms: f64,
        timeout_ms: f64,
        polls: usize,
        needed: usize,
    },
    /// The SDK's rule needs a drop in traffic, and one direction had none.
    IdleNetwork {
        rx: f64,
        tx: f64,
        polls: usize,
    },
    BusyNetwork {
        until_ms: f64,
        rx: f64,
        tx: f64,
    },
    /// The network held `steady`.
    HeldByNetwork {
        is_unanswered: bool,
        until_ms: f64,
        rx: f64,
    },

    // Why it was slow.
    OnlyAmbientCounted {
        region: Rect,
        at_ms: f64,
    },
    SlowCaptures {
        latency_ms: f64,
        polls: usize,
    },
    LooksLikePlaceholder {
        held_ms: f64,
    },
    QuietTime {
        quiet_ms: f64,
        latency_ms: f64,
    },
    PollInterval {
        apart_ms: f64,
    },
    NoWait,

    // Why the verdict is unknown.
    NoRecordedEnd,
    MissingEvidence {
        blind_poll_ms: Option<f64>,
        doubt: Option<Doubt>,
        may_be_loop: bool,
    },
}

/// When the screen last changed. A time that is not exact is a lower bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastChange {
    pub at_ms: f64,
    pub is_exact: bool,
}

/// Why motion did not hold a wait.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Missed {
    NoWait,
    ScreenCheckOff,
    LowZ {
        peak: f64,
        diff: f64,
        z: f64,
    },
    NoDiff,
    /// The last two polls saw the same picture, with others between them.
    InStep {
        apart_ms: f64,
    },
    UnderLine {
        diff: f64,
        line: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stillness {
    NoChangeYet,
    Screen { from_ms: f64 },
    Placeholder { from_ms: f64 },
}

/// What went on while the screen stood still.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Meanwhile {
    RequestInFlight { rx: f64, by_ms: f64 },
    Idle { next_request_ms: Option<f64>, is_screen_check_off: bool },
}

/// The first change after a wait ended. A time that is not exact is an upper bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NextChange {
    pub region: Option<Rect>,
    pub at_ms: f64,
    pub is_exact: bool,
}

/// A poll that the SDK's rule took for unstable, and the two lines that it missed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnstablePoll {
    pub diff: f64,
    pub z: f64,
    pub stable_percent: f64,
    pub stable_z: f64,
}
