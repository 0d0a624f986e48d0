//! Hit or miss under a pair of thresholds.

use serde::{Deserialize, Serialize};

use super::{candidate::Candidate, measure::Measurement, risk::Risk, settings::Thresholds};
use crate::geometry::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// No pixel differs.
    Exact,
    /// The screen is within its threshold, and the crop still scores at its cached place.
    PixelDiff,
    /// The crop scores only elsewhere, or at another scale.
    Template,
}

impl Strategy {
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::PixelDiff => "pixeldiff",
            Self::Template => "template",
        }
    }
}

/// In the order that the conditions are tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MissKind {
    CacheOff,
    NoKey,
    NoEntry,
    Key,
    Description,
    Os,
    Resolution,
    NotPassed,
    /// The recording lacks what it takes to tell, so this is no evidence of a miss.
    Unknown,
    Screen,
    Element,
}

/// The first condition that failed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    pub kind: MissKind,
    /// How far the screen diff or the score is from its threshold.
    pub margin: Option<f64>,
}

/// Why a lookup hit or missed. `session` is the name of the earlier one that came closest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Grounds {
    /// The screens were compared.
    Measured {
        screen_diff: f64,
        thresholds: Thresholds,
    },
    CacheOff,
    NoKey,
    NoEarlierLookup,
    LeftNoEntry {
        session: String,
    },
    OtherTestFile {
        session: String,
    },
    OtherKey {
        was: Option<String>,
        is: Option<String>,
    },
    OtherDescription {
        session: String,
        was: String,
    },
    OtherOs {
        was: String,
        is: String,
    },
    OtherResolution {
        was: Size,
        is: Size,
    },
    NotPassed {
        session: String,
    },
    NoEarlierScreenshot {
        session: String,
    },
    NoScreenshot,
    /// With the fault of an image.
    Unmeasurable(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub hit: bool,
    pub strategy: Option<Strategy>,
    pub miss: Option<Miss>,
    pub grounds: Grounds,
    /// Where a `find` hit. After a miss, its best candidate.
    pub place: Option<Candidate>,
    /// Empty for a miss.
    pub risks: Vec<Risk>,
}

impl Verdict {
    pub(super) fn missed(kind: MissKind, grounds: Grounds) -> Self {
        let miss = Some(Miss { kind, margin: None });
        Self { hit: false, strategy: None, miss, grounds, place: None, risks: Vec::new() }
    }

    pub fn is_risky(&self) -> bool {
        !self.risks.is_empty()
    }
}

pub(super) struct Hit<'a> {
    strategy: Strategy,
    place: Option<&'a Candidate>,
    pub risks: &'a [Risk],
}

/// The decision alone, cheap enough to try thresholds by the thousand.
pub(super) fn decide(measured: &Measurement, thresholds: Thresholds) -> Result<Hit<'_>, MissKind> {
    if thresholds.is_off() {
        return Err(MissKind::CacheOff);
    }
    if measured.screen_diff > thresholds.screen {
        return Err(MissKind::Screen);
    }
    let strategy = if measured.screen_diff == 0.0 { Strategy::Exact } else { Strategy::PixelDiff };
    match &measured.element {
        None => Ok(Hit { strategy, place: None, risks: &measured.screen_risks }),
        Some(element) if element.at_box.score >= thresholds.element => {
            Ok(Hit { strategy, place: Some(&element.at_box), risks: &element.risks_at_box })
        }
        Some(element) if element.best.score >= thresholds.element => Ok(Hit {
            strategy: Strategy::Template,
            place: Some(&element.best),
            risks: &element.risks_at_best,
        }),
        Some(_) => Err(MissKind::Element),
    }
}

pub fn judge(measured: &Measurement, thresholds: Thresholds) -> Verdict {
    let grounds = Grounds::Measured { screen_diff: measured.screen_diff, thresholds };
    let best = measured.element.as_ref().map(|element| element.best);
    let (kind, margin, grounds) = match decide(measured, thresholds) {
        Ok(Hit { strategy, place, risks }) => {
            let (strategy, place, risks) = (Some(strategy), place.copied(), risks.to_vec());
            return Verdict { hit: true, strategy, miss: None, grounds, place, risks };
        }
        Err(kind @ MissKind::Screen) => {
            (kind, Some(measured.screen_diff - thresholds.screen), grounds)
        }
        Err(kind @ MissKind::Element) => {
            (kind, best.map(|best| thresholds.element - best.score), grounds)
        }
        Err(kind) => (kind, None, Grounds::CacheOff),
    };
    Verdict { miss: Some(Miss { kind, margin }), place: best, ..Verdict::missed(kind, grounds) }
}
