//! How a wait ended.

use std::fmt::{Display, Formatter, Result};

use super::numbers::{count, ms};
use crate::{
    diagnose::{Basis, Disagreement, Summary, Timing, Verdict},
    settings::StepSettings,
};

impl Verdict {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Unknown => "The frames cannot tell whether it ended before the screen was ready",
            Self::Early => "It ended before the screen was ready",
            Self::NoChange => "It timed out without seeing a change",
            Self::NeverStable => "It timed out with the screen changed but not stable",
            Self::NetworkNeverSettled => "It timed out waiting only for the network",
            Self::Slow => "It ended long after the screen was ready",
            Self::Ok => "It ended soon after the screen was ready",
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.pad(self.name())
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let ended = match (self.basis, self.timed_out) {
            (Basis::NextCommand, _) => "The next step ran",
            (Basis::TestEnd, _) => "The test ended",
            (Basis::Simulated, true) => "Would time out",
            (Basis::Simulated, false) => "Would return",
            (Basis::Recorded, true) => "Timed out",
            (Basis::Recorded, false) => "Returned",
        };
        let at = ms(self.ended_ms);
        let by =
            |time, is_exact| format!("{}{}", if is_exact { "" } else { "at least " }, ms(time));
        let sentence = match self.timing {
            Timing::StillWaiting => format!("Still waiting at {at}."),
            Timing::Before { ms: ..1.0, .. } => {
                format!("{ended} at {at}, before the screen was ready.")
            }
            Timing::Before { ms, is_exact } => {
                format!("{ended} {} before the screen was ready.", by(ms, is_exact))
            }
            Timing::After { ms: ..1.0, .. } => format!("{ended} at {at}, with the screen ready."),
            Timing::After { ms, is_exact } => {
                format!("{ended} {} after the screen was ready.", by(ms, is_exact))
            }
            Timing::NoReadyTime => format!("{ended} after {at}."),
            Timing::Unknown => format!("{ended} at {at}; whether the screen was ready is unknown."),
        };
        if self.delay_ms == 0.0 {
            return f.write_str(&sentence);
        }
        let pace = if self.delay_ms > 0.0 { "slower" } else { "faster" };
        write!(
            f,
            "With the response {} {pace}, it {}",
            ms(self.delay_ms.abs()),
            sentence.to_lowercase()
        )
    }
}

impl Display for Disagreement {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Field { poll, field, theirs, ours } => {
                write!(
                    f,
                    "Poll {poll}: the SDK reported {field} as {theirs}, and replay gives {ours}."
                )
            }
            Self::EndsSooner { their_polls, our_polls, at_ms } => {
                let (polls, at) = (count(*their_polls, "poll"), ms(*at_ms));
                write!(f, "The SDK made {polls}, and replay ends after {our_polls}, at {at}.")
            }
            Self::GoesOn { their_polls } => {
                write!(
                    f,
                    "The SDK ended after {}, and replay goes on.",
                    count(*their_polls, "poll")
                )
            }
            Self::Ending => {
                write!(f, "The SDK and replay differ on whether the wait settled or timed out.")
            }
        }
    }
}

/// What a wait watches.
pub fn checks(screen: bool, network: bool) -> &'static str {
    match (screen, network) {
        (true, true) => "screen and network",
        (true, false) => "screen",
        (false, true) => "network",
        (false, false) => "no checks",
    }
}

pub fn unmatched_override(unmatched: &StepSettings) -> String {
    let test = unmatched.test.as_ref().map_or(String::new(), |test| format!(" of \"{test}\""));
    format!("The settings for \"{}\"{test} match no step, so they do nothing.", unmatched.step)
}
