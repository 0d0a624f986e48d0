//! Why a lookup hit or missed, and why a hit is not to be trusted.

use std::fmt::{Display, Formatter, Result};

use crate::cache::{
    Assumption, CallAdvice, Candidate, Grounds, MissKind, Risk, RiskReason, Tally, Thresholds,
    Verdict,
};

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &self.grounds {
            &Grounds::Measured { screen_diff, thresholds } => {
                f.write_str(&measured(self, screen_diff, thresholds))
            }
            Grounds::CacheOff => write!(
                f,
                "The cache is off for this lookup, by `cache: false`, TD_NO_CACHE or a negative \
                 threshold."
            ),
            Grounds::NoKey => {
                write!(f, "The lookup has no cache key, so it skips the cache. Set `cacheKey`.")
            }
            Grounds::NoEarlierLookup => write!(
                f,
                "No earlier session made this lookup. Open an earlier run beside this one to match \
                 against it."
            ),
            Grounds::LeftNoEntry { session } => write!(
                f,
                "This lookup left no entry in \"{session}\": it failed there, or the cache was off."
            ),
            Grounds::OtherTestFile { session } => write!(
                f,
                "\"{session}\" made this lookup, but from another test file and under another \
                 cache key."
            ),
            Grounds::OtherKey { was, is } => {
                f.write_str(&key_change(was.as_deref(), is.as_deref()))
            }
            Grounds::OtherDescription { session, was } => write!(
                f,
                "The description was \"{was}\" in \"{session}\", and it must match exactly."
            ),
            Grounds::OtherOs { was, is } => {
                write!(f, "The entry was made on {was}, and this run is on {is}.")
            }
            Grounds::OtherResolution { was, is } => {
                write!(f, "The entry was made at {was}, and this run is at {is}.")
            }
            Grounds::NotPassed { session } => {
                write!(f, "The test did not pass in \"{session}\", so its entries cannot be used.")
            }
            Grounds::NoEarlierScreenshot { session } => write!(
                f,
                "\"{session}\" has no screenshot of this lookup, so the match cannot be modelled."
            ),
            Grounds::NoScreenshot => write!(
                f,
                "The match cannot be modelled: the recording has no screenshot of this lookup."
            ),
            Grounds::Unmeasurable(fault) => {
                write!(f, "The match cannot be modelled: {}.", fault.trim_end_matches('.'))
            }
        }
    }
}

fn measured(verdict: &Verdict, screen_diff: f64, thresholds: Thresholds) -> String {
    let (differs, allowed) = apart(screen_diff * 100.0, thresholds.screen * 100.0);
    let screen = format!("{differs} % of the screen differs; {allowed} % is allowed.");
    let element = |subject: &str, Candidate { rect, scale, score }| {
        let (score, needed) = apart(score, thresholds.element);
        let scale =
            if scale == 1.0 { String::new() } else { format!(", at {scale} times its size") };
        format!("{subject} scores {score} at {},{}{scale}; {needed} is needed.", rect.x, rect.y)
    };
    match (verdict.miss.map(|miss| miss.kind), verdict.place) {
        (None, Some(place)) => format!("{screen} {}", element("The element", place)),
        (Some(MissKind::Element), Some(best)) => element("The best candidate", best),
        _ => screen,
    }
}

fn key_change(before: Option<&str>, after: Option<&str>) -> String {
    let is_hash = |key: &str| key.len() == 16 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    match (before, after) {
        (Some(before), Some(after)) if is_hash(before) && is_hash(after) => format!(
            "The test file changed, so the key did, from {before} to {after}. Set `cacheKey` to keep a cache across edits."
        ),
        _ => {
            let [before, after] =
                [before, after].map(|key| key.map_or("none".into(), |key| format!("\"{key}\"")));
            format!("The cache key changed from {before} to {after}.")
        }
    }
}

impl Display for Risk {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self.reason {
            RiskReason::OtherContent { score, area } => write!(
                f,
                "The match scores {}, yet an area of {area} pixels inside it shows something else. \
                 It may have another label, or be partly covered.",
                score_text(score)
            ),
            RiskReason::TextGoesOn { score } => write!(
                f,
                "The match scores {}, yet its text now goes on outside the box. It may be part of \
                 a longer label.",
                score_text(score)
            ),
            RiskReason::Recolored { score, colors } => {
                let [before, after] = colors.map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}"));
                write!(
                    f,
                    "The match scores {}, yet its colours changed, from {before} to {after} on \
                     average. The score ignores that, so the element may be disabled, selected or \
                     behind an overlay.",
                    score_text(score)
                )
            }
            RiskReason::LookAlikes { others } => {
                let others = match others {
                    1 => "Another place looks".into(),
                    count => format!("{count} other places look"),
                };
                write!(
                    f,
                    "{others} the same as this element, and the screen around it changed. The \
                     cache cannot tell them apart, so this may be a neighbour's, as when a row is \
                     inserted."
                )
            }
            RiskReason::LastLookAlike => write!(
                f,
                "The cached screen had look-alikes of this element, and only one such place is \
                 left. It may not be the one that was cached."
            ),
            RiskReason::Featureless => write!(
                f,
                "The cached crop is one flat colour, so it passes whatever the screen shows. \
                 Describe something with text or an edge in it."
            ),
            RiskReason::Displaced { score, element } => write!(
                f,
                "The element is now at {},{}, where it scores {}. Something else still scores {} \
                 at the cached place, and gets the hit.",
                element.rect.x,
                element.rect.y,
                score_text(element.score),
                score_text(score),
            ),
            RiskReason::Rescaled { score, scale } => write!(
                f,
                "The crop scores {} only at {scale} times its size. Unless the page was zoomed, \
                 this is another element of a like shape.",
                score_text(score)
            ),
            RiskReason::ScreenChanged { areas, largest } => {
                let place = format!("{} pixels at {},{}", largest.size(), largest.x, largest.y);
                let what = match areas {
                    1 => format!("an area of {place} changed"),
                    count => format!("{count} areas changed, the largest of {place}"),
                };
                write!(
                    f,
                    "The cached answer is reused although {what}. Check that the answer does not \
                     depend on it."
                )
            }
        }
    }
}

impl Display for Assumption {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::ServersScreenshot => write!(
                f,
                "Compared with the screenshot that the server kept, as no earlier session holds \
                 the entry."
            ),
            Self::TestPassed(session) => {
                write!(
                    f,
                    "\"{session}\" does not say whether its test passed; it is taken to have."
                )
            }
            Self::NoBox => {
                write!(f, "The element's cached box is not recorded, so only the screen is tested.")
            }
            Self::SmallerImages { size, resolution } => {
                write!(f, "Measured on images of {size}, though the screen is {resolution}.")
            }
            Self::ServerDecidedOtherwise => write!(
                f,
                "The server decided otherwise. This is a model of its documented rules, and it may \
                 hold other entries."
            ),
        }
    }
}

impl Display for CallAdvice {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self.thresholds.is_off() {
            true => write!(
                f,
                "No threshold stops its risky hits, so this skips the cache for the call."
            ),
            false => f.write_str(&tally_change(self.before, self.after)),
        }
    }
}

pub fn tally_change(before: Tally, after: Tally) -> String {
    format!(
        "Risky hits go from {} to {}, and safe hits from {} to {}.",
        before.risky_hits, after.risky_hits, before.safe_hits, after.safe_hits
    )
}

/// A measured value and its threshold, with the digits that it takes to tell them apart.
fn apart(value: f64, threshold: f64) -> (String, String) {
    let threshold = decimals(threshold, 6);
    let shown = telling(value, &threshold);
    (shown, threshold)
}

fn score_text(score: f64) -> String {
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
