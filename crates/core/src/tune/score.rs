//! How some settings did over many waits.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

use crate::diagnose::{Judgement, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    /// Those that could be judged: one for each step and latency.
    pub waits: u32,
    pub unknown: u32,
    pub early: u32,
    /// Early as recorded, or with the response slower by the safety margin.
    pub early_within_margin: u32,
    pub timeouts: u32,
    /// The time from ready to the end of the wait, over the waits that were not early.
    pub mean_wasted_ms: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tally {
    pub early: u32,
    early_within_margin: u32,
    in_time: u32,
    unknown: u32,
    timeouts: u32,
    wasted_ms: f64,
}

impl Tally {
    /// `slower` is the verdict of the same wait with the safety margin used up.
    pub fn of(judgement: Judgement, slower: Verdict) -> Self {
        let verdict = judgement.verdict;
        Self {
            early: (verdict == Verdict::Early).into(),
            early_within_margin: [verdict, slower].contains(&Verdict::Early).into(),
            in_time: judgement.wasted_ms.is_some().into(),
            unknown: (verdict == Verdict::Unknown).into(),
            timeouts: verdict.is_timeout().into(),
            wasted_ms: judgement.wasted_ms.unwrap_or(0.0).round(),
        }
    }

    pub fn unknown() -> Self {
        Self { unknown: 1, ..Self::default() }
    }

    pub fn is_judged(self) -> bool {
        self.early + self.in_time > 0
    }

    pub fn is_in_time_once(self) -> bool {
        self.in_time > 0
    }

    pub fn mean_wasted_ms(self) -> f64 {
        (self.wasted_ms / f64::from(self.in_time.max(1))).round()
    }

    /// Lower is better. A rule that mostly times out is only a long sleep, so it comes last.
    pub fn rank(self, handicap_ms: f64) -> (bool, u32, u32, u32, u64) {
        let is_sleep = self.timeouts * 2 > self.early + self.in_time;
        (
            is_sleep,
            self.early,
            self.early_within_margin,
            self.unknown,
            (self.mean_wasted_ms() + handicap_ms) as u64,
        )
    }

    pub fn score(self) -> Score {
        let (waits, mean_wasted_ms) = (self.early + self.in_time, self.mean_wasted_ms());
        let Self { early, early_within_margin, unknown, timeouts, .. } = self;
        Score { waits, unknown, early, early_within_margin, timeouts, mean_wasted_ms }
    }

    fn combine(self, other: Self, sign: i32) -> Self {
        let sum = |a: u32, b: u32| a.saturating_add_signed(b as i32 * sign);
        Self {
            early: sum(self.early, other.early),
            early_within_margin: sum(self.early_within_margin, other.early_within_margin),
            in_time: sum(self.in_time, other.in_time),
            unknown: sum(self.unknown, other.unknown),
            timeouts: sum(self.timeouts, other.timeouts),
            wasted_ms: self.wasted_ms + other.wasted_ms * f64::from(sign),
        }
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, 1)
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, -1)
    }
}
