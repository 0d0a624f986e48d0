//! A model of TestDriver's element cache, and the reasons not to trust a hit.
//!
//! [`measure`] does all the pixel work for a pair of screens. [`judge`] and [`suggest`] then try
//! thresholds on the result, at no cost. A [`Matcher`] does both for the lookups of a session.

mod advice;
mod appearance;
mod candidate;
mod comparer;
mod entries;
mod judge;
mod measure;
mod risk;
mod risk_finder;
mod scale;
mod session;
mod settings;
mod smoothing;

pub use self::{
    advice::{Advice, CallAdvice, Chosen, ClientAdvice, Tally, suggest},
    candidate::Candidate,
    comparer::Screens,
    entries::Entry,
    judge::{Grounds, Miss, MissKind, Strategy, Verdict, judge},
    measure::{Element, MeasureError, Measurement, heat_map, measure},
    risk::{Risk, RiskKind, RiskReason},
    scale::SCALES,
    session::{Assumption, CacheResult, LookupReport, Matcher},
    settings::{Command, Origin, Settings, ThresholdError, Thresholds, cache_key},
};
