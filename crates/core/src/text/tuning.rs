//! Margins, candidates and their scores.

use std::fmt::{Display, Formatter, Result};

use super::{
    numbers::{count, ms},
    waits::checks,
};
use crate::tune::{Candidate, CandidateKind, HeldOut, Margin, Score, Tuning};

impl Display for Margin {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Self::Unknown => write!(f, "The frames cannot tell the margin."),
            Self::NoResponse => {
                write!(f, "There is no response to wait for, so it cannot go early.")
            }
            Self::EarlyIfSlower { by_ms } => {
                write!(f, "Goes early if the response takes {} longer.", ms(by_ms))
            }
            Self::HoldsIfSlower { by_ms } => {
                write!(f, "Holds even if the response takes {} longer.", ms(by_ms))
            }
            Self::InTimeIfFaster { by_ms } => {
                write!(f, "Is in time only if the response comes {} sooner.", ms(by_ms))
            }
            Self::AlwaysEarly => write!(f, "Is early however fast the response is."),
        }
    }
}

impl Candidate {
    /// Such as "steady, quiet 300 ms".
    pub fn label(&self) -> String {
        let settings = &self.settings;
        let (screen, network) = (settings.screen, settings.network);
        match self.kind {
            CandidateKind::AsRecorded => "the test as it is now".into(),
            CandidateKind::Given => format!("{}, the given settings", settings.rule),
            CandidateKind::Sdk => {
                format!("testdriver, {}", checks(screen == Some(true), network == Some(true)))
            }
            CandidateKind::Steady => {
                let only = if network == Some(false) { ", screen only" } else { "" };
                format!("steady, quiet {}{only}", ms(settings.steady.quiet_ms))
            }
            CandidateKind::PerStep => "steady, per step".into(),
        }
    }
}

impl Tuning {
    /// How learned waits did, and how to turn them on.
    pub fn learning(&self) -> Option<String> {
        let how = match self.is_for_testdriver {
            true => "`learnWaits(testdriver)` from stillframe/testdriver",
            false => "`ready(page)`, under the fixture of stillframe/playwright",
        };
        Some(format!(
            "Learned waits, on runs that they had not seen: {}. To use them, call {how}.",
            self.learned?
        ))
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{} of {} early", self.early, count(self.waits as usize, "wait"))?;
        if self.waits > self.early {
            write!(f, ", {} wasted on average", ms(self.mean_wasted_ms))?;
        }
        if self.unknown > 0 {
            write!(f, "; the frames cannot judge {} more", self.unknown)?;
        }
        Ok(())
    }
}

impl Display for HeldOut {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Self { runs, best, per_step } = self;
        write!(
            f,
            "Fitted to {} at a time and tried on the one left out. The best settings: {best}. Per \
             step: {per_step}.",
            count(runs - 1, "run")
        )
    }
}
