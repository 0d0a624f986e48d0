//! Hit or miss under a pair of thresholds.

use serde::{Deserialize, Serialize};

use super::{
    measure::{Candidate, Measurement},
    risk::Risk,
    settings::Thresholds,
};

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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    pub kind: MissKind,
    /// How far the screen diff or the score is from its threshold.
    pub margin: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub hit: bool,
    pub strategy: Option<Strategy>,
    pub miss: Option<Miss>,
    /// Why it hit or missed, with the numbers.
    pub message: String,
    /// Where a `find` hit. After a miss, its best candidate.
    pub place: Option<Candidate>,
    /// Empty for a miss.
    pub risks: Vec<Risk>,
}

impl Verdict {
    pub(super) fn missed(kind: MissKind, message: String) -> Self {
        let miss = Some(Miss { kind, margin: None });
        Self { hit: false, strategy: None, miss, message, place: None, risks: Vec::new() }
    }

    pub(super) fn cache_off() -> Self {
        let message = "The cache is off for this lookup, by `cache: false`, TD_NO_CACHE or a negative threshold.";
        Self::missed(MissKind::CacheOff, message.into())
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
    let (differs, allowed) = apart(measured.screen_diff * 100.0, thresholds.screen * 100.0);
    let screen = format!("{differs} % of the screen differs; {allowed} % is allowed.");
    let element = |subject: &str, place: &Candidate| {
        let (score, needed) = apart(place.score, thresholds.element);
        let scale = if place.scale == 1.0 {
            String::new()
        } else {
            format!(", at {} times its size", place.scale)
        };
        format!(
            "{subject} scores {score} at {},{}{scale}; {needed} is needed.",
            place.rect.x, place.rect.y
        )
    };

    let best = measured.element.as_ref().map(|element| &element.best);
    let missed = |kind, margin: f64, message| Verdict {
        miss: Some(Miss { kind, margin: Some(margin) }),
        place: best.cloned(),
        ..Verdict::missed(kind, message)
    };
    match (decide(measured, thresholds), best) {
        (Ok(Hit { strategy, place, risks }), _) => Verdict {
            hit: true,
            strategy: Some(strategy),
            miss: None,
            message: place.map_or(screen.clone(), |place| {
                format!("{screen} {}", element("The element", place))
            }),
            place: place.cloned(),
            risks: risks.to_vec(),
        },
        (Err(MissKind::Screen), _) => {
            missed(MissKind::Screen, measured.screen_diff - thresholds.screen, screen)
        }
        (Err(MissKind::Element), Some(best)) => missed(
            MissKind::Element,
            thresholds.element - best.score,
            element("The best candidate", best),
        ),
        (Err(_), _) => Verdict { place: best.cloned(), ..Verdict::cache_off() },
    }
}

/// A measured value and its threshold, with the digits that it takes to tell them apart.
fn apart(value: f64, threshold: f64) -> (String, String) {
    let threshold = decimals(threshold, 6);
    let shown = telling(value, &threshold);
    (shown, threshold)
}

pub(super) fn score_text(score: f64) -> String {
    telling(score, "1")
}

/// Two significant digits or more, so that it reads as `other`, or as 1, only if it is that.
fn telling(value: f64, other: &str) -> String {
    let least =
        if value == 0.0 { 0 } else { (1.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize };
    let is_telling = |text: &String| text != other && text != "1";
    (least..6)
        .map(|places| decimals(value, places))
        .find(is_telling)
        .unwrap_or_else(|| decimals(value, 6))
}

fn decimals(value: f64, places: usize) -> String {
    let unit = 10f64.powi(places as i32);
    ((value * unit).round() / unit + 0.0).to_string()
}
