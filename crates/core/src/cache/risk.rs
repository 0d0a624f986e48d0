//! The reasons not to trust a hit.

use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use crate::geometry::{Rect, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RiskKind {
    /// The match has another label or icon, or is partly covered.
    ContentChanged,
    /// The match has other colours: it may be disabled, selected or dimmed.
    Recolored,
    /// Other places look the same, and the screen around the element changed.
    LookAlikes,
    /// The crop shows nothing, so it matches anywhere.
    Featureless,
    /// The element moved, and something else passes for it at the cached place.
    Displaced,
    /// The match is at another scale.
    Rescaled,
    /// The answer is reused although part of the screen changed.
    ScreenChanged,
}

impl RiskKind {
    /// As it is serialised.
    pub fn name(self) -> &'static str {
        match self {
            Self::ContentChanged => "content-changed",
            Self::Recolored => "recolored",
            Self::LookAlikes => "look-alikes",
            Self::Featureless => "featureless",
            Self::Displaced => "displaced",
            Self::Rescaled => "rescaled",
            Self::ScreenChanged => "screen-changed",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Risk {
    pub reason: RiskReason,
    /// What to look at on the current screen.
    pub regions: Vec<Rect>,
}

/// A risk, with the numbers behind it. `score` is that of the hit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RiskReason {
    OtherContent {
        score: f64,
        area: Size,
    },
    TextGoesOn {
        score: f64,
    },
    /// The mean colour before and after.
    Recolored {
        score: f64,
        colors: [[u8; 3]; 2],
    },
    LookAlikes {
        others: usize,
    },
    LastLookAlike,
    Featureless,
    Displaced {
        score: f64,
        element: Candidate,
    },
    Rescaled {
        score: f64,
        scale: f64,
    },
    ScreenChanged {
        areas: usize,
        largest: Rect,
    },
}

impl Risk {
    pub fn kind(&self) -> RiskKind {
        match self.reason {
            RiskReason::OtherContent { .. } | RiskReason::TextGoesOn { .. } => {
                RiskKind::ContentChanged
            }
            RiskReason::Recolored { .. } => RiskKind::Recolored,
            RiskReason::LookAlikes { .. } | RiskReason::LastLookAlike => RiskKind::LookAlikes,
            RiskReason::Featureless => RiskKind::Featureless,
            RiskReason::Displaced { .. } => RiskKind::Displaced,
            RiskReason::Rescaled { .. } => RiskKind::Rescaled,
            RiskReason::ScreenChanged { .. } => RiskKind::ScreenChanged,
        }
    }
}
