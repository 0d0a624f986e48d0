//! What hindsight finds. Times count from the action.

use serde::{Deserialize, Serialize};

use crate::geometry::{Rect, Size};

/// When the screen first showed its final content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ready {
    /// `None` where the range is wide or open.
    pub at: Option<f64>,
    pub earliest: f64,
    /// `None` where the footage stops too soon to tell.
    pub latest: Option<f64>,
    pub doubt: Option<Doubt>,
}

impl Ready {
    /// How long the app took, as far as the frames show.
    pub fn response_ms(&self) -> f64 {
        self.latest.unwrap_or(self.earliest)
    }
}

/// Why a ready time is not exact.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Doubt {
    /// The last change came between two frames.
    BetweenFrames {
        from_ms: f64,
        to_ms: f64,
    },
    BrokenFrame {
        at_ms: f64,
    },
    OtherSource {
        from_ms: f64,
    },
    OtherSize(OddFrame),
    NoFrameBefore,
    /// A small change came late, and nothing ties it to the action.
    Untied {
        region: Rect,
        at_ms: f64,
    },
    CutShort(FootageEnd, Unfinished),
}

/// Why there is no more footage of a step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FootageEnd {
    NoFrames,
    CaptureStops { at_ms: f64 },
    NextAction { at_ms: f64 },
    RecordingEnds { at_ms: f64 },
}

/// Why a step may not have been over when its footage was.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unfinished {
    Moving(Rect),
    /// Its effect is seen to go on after the next action.
    EffectGoesOn,
    NothingSeen,
    BrieflyStill {
        ms: f64,
    },
    RequestInFlight,
    Placeholder,
}

/// Something that moves whatever the test does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ambient {
    pub region: Rect,
    pub kind: AmbientKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AmbientKind {
    Continuous,
    Periodic {
        period_ms: f64,
    },
    /// A ticker or a feed, which has no beat.
    Irregular,
    Caret,
    /// A loop that the action set going.
    Started,
}

/// A change that trails the action's effect, and carries no content.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Incidental {
    pub region: Rect,
    pub kind: IncidentalKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum IncidentalKind {
    /// It moved, and left its place as it was.
    Pulse,
    /// It plays just so at other times too.
    Replayed,
    /// It went away, and put back what it had covered.
    Left,
}

/// A frame whose size is not that of the one before, where the screen was not resized.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OddFrame {
    /// On the session's clock.
    pub t: f64,
    pub size: Size,
}
