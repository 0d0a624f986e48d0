//! Why a wait got its verdict.

use std::fmt::{Display, Formatter, Result};

use super::numbers::{a, an_area, bytes, count, ms};
use crate::diagnose::{
    Cause, LastChange, Meanwhile, Missed, NextChange, Reason, Stillness, UnstablePoll,
};

impl Display for Cause {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self.reason {
            Reason::StillMoving { region, is_spinner, until, missed } => {
                let what = match is_spinner {
                    true => {
                        a(&format!("{} px spinner was turning", region.width.max(region.height)))
                    }
                    false => format!("{} was still moving", an_area(region)),
                };
                write!(f, "{what}, and the screen changed until {until}.")?;
                missed.map_or(Ok(()), |missed| write!(f, " {missed}"))
            }
            Reason::StoodStill { still, meanwhile, then } => {
                write!(f, "{still}{meanwhile}. {then}")
            }
            Reason::AmbientTakenForEffect { region, diff, at_ms, until } => write!(
                f,
                "{} that moves by itself changed {diff} % of the screen at {}, and was taken for \
                 the action's effect. The real effect lasted until {until}.",
                an_area(region),
                ms(at_ms),
            ),
            Reason::ChangingPastTimeout { region, timeout_ms, until } => {
                let (what, timeout) = (an_area(region), ms(timeout_ms));
                write!(f, "{what} kept changing past the {timeout} timeout, until {until}.")
            }
            Reason::TimeoutTooShort { timeout_ms, until } => {
                write!(
                    f,
                    "The timeout is {}, and the screen changed until {until}.",
                    ms(timeout_ms)
                )
            }

            Reason::NothingChanged { timeout_ms } => write!(
                f,
                "The action changed nothing on the screen, and the rule waits all {} for a change.",
                ms(timeout_ms)
            ),
            Reason::ChangedBack { region, most_seen } => write!(
                f,
                "{} changed and changed back, and no poll saw more than {most_seen} %.",
                an_area(region)
            ),
            Reason::TooFaint { region, colour_threshold, real_diff, most_seen } => write!(
                f,
                "{} changed too faintly for the colour threshold of {colour_threshold}. It is \
                 {real_diff:.1} % of the screen, and counted as {most_seen} %.",
                an_area(region)
            ),
            Reason::TooSmall { region, most_seen, line } => write!(
                f,
                "{} changed, which counted as {most_seen} % of the screen. A change must be over \
                 {line} %.",
                an_area(region)
            ),
            Reason::NoTimeToSeeStable { timeout_ms, until } => write!(
                f,
                "The screen changed until {until}, which left too little of the {} timeout to see \
                 it stable.",
                ms(timeout_ms)
            ),
            Reason::NeverStops { region, is_ambient, poll } => {
                let how =
                    if is_ambient { "keeps moving by itself" } else { "never stops changing" };
                write!(f, "{} {how}.", an_area(region))?;
                poll.map_or(Ok(()), |poll| write!(f, " {poll}"))
            }
            Reason::CapturesOutlastTimeout { latency_ms, timeout_ms, polls, needed } => write!(
                f,
                "Each capture took {}, so the {} timeout ran out after {}. The rule needs {needed} \
                 to settle.",
                ms(latency_ms),
                ms(timeout_ms),
                count(polls, "poll")
            ),
            Reason::IdleNetwork { rx, tx, polls } => {
                let idle = match (rx == 0.0, tx == 0.0) {
                    (true, true) => "The network was idle",
                    (true, false) => "Nothing was received",
                    _ => "Nothing was sent",
                };
                write!(
                    f,
                    "{idle} at all {}, so z stayed at 0. The rule needs z below 0 both ways, which \
                     only a drop in traffic gives.",
                    count(polls, "poll")
                )
            }
            Reason::BusyNetwork { until_ms, rx, tx } => write!(
                f,
                "Traffic went on until {}, with {} in and {} out. The rule needs both to be below \
                 their average at once.",
                ms(until_ms),
                bytes(rx),
                bytes(tx)
            ),
            Reason::HeldByNetwork { is_unanswered, until_ms, rx } => {
                let what =
                    if is_unanswered { "A request stayed unanswered" } else { "Traffic went on" };
                write!(f, "{what} until {}, with {} in.", ms(until_ms), bytes(rx))
            }

            Reason::OnlyAmbientCounted { region, at_ms } => write!(
                f,
                "The action's own effect did not count as a change. {} that moves by itself did, \
                 at {}.",
                an_area(region),
                ms(at_ms)
            ),
            Reason::SlowCaptures { latency_ms, polls } => {
                let (latency, polls) = (ms(latency_ms), count(polls, "poll"));
                write!(f, "Each capture took {latency}, and the wait needed {polls}.")
            }
            Reason::LooksLikePlaceholder { held_ms } => write!(
                f,
                "The finished screen looks like a placeholder, which holds the wait for {}.",
                ms(held_ms)
            ),
            Reason::QuietTime { quiet_ms, latency_ms } => {
                let (quiet, latency) = (ms(quiet_ms), ms(latency_ms));
                write!(
                    f,
                    "The rule asked for {quiet} of stillness, and each capture took {latency}."
                )
            }
            Reason::PollInterval { apart_ms } => {
                write!(
                    f,
                    "Polls are {} apart, and the rule needs at least three of them.",
                    ms(apart_ms)
                )
            }
            Reason::NoWait => {
                write!(f, "The test has no wait here, so it spent that time on something else.")
            }

            Reason::NoRecordedEnd => write!(f, "The recording has no end for this wait."),
            Reason::MissingEvidence { blind_poll_ms, doubt, may_be_loop } => {
                let advice =
                    "A loop looks like a stuck spinner; if it is a loop, ignore that region.";
                let sentences = [
                    blind_poll_ms
                        .map(|at| format!("There is no usable frame for the poll at {}.", ms(at))),
                    doubt.map(|doubt| doubt.to_string()),
                    may_be_loop.then(|| advice.into()),
                ];
                f.write_str(&sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
            }
        }
    }
}

impl Display for LastChange {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}{}", if self.is_exact { "" } else { "at least " }, ms(self.at_ms))
    }
}

impl Display for Missed {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::NoWait => write!(f, "The test has no wait here."),
            Self::ScreenCheckOff => write!(f, "The screen check was off."),
            Self::LowZ { peak, diff, z } if peak <= diff => write!(
                f,
                "The last two polls differed by {diff} %, as much as any, but {}z was {z:.2}, which \
                 counts as stable.",
                if *z < 0.0 { "by a rounding error in the SDK " } else { "" }
            ),
            Self::InStep { apart_ms } => write!(
                f,
                "It repeats itself in step with the polls, {} apart, so the last two saw it alike.",
                ms(*apart_ms)
            ),
            Self::LowZ { peak, diff, z } => write!(
                f,
                "The diff only fell from {peak} % to {diff} %, but that put z at {z:.2}, which \
                 counts as stable."
            ),
            Self::NoDiff => write!(
                f,
                "It was too faint or too fine to count: the last two polls differed by 0 %."
            ),
            Self::UnderLine { diff, line } => {
                write!(
                    f,
                    "It changed {diff} % of the screen between polls, under the {line} % line."
                )
            }
        }
    }
}

impl Display for Stillness {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Self::NoChangeYet => write!(f, "The screen had not yet changed"),
            Self::Screen { from_ms } => write!(f, "The screen stood still from {}", ms(from_ms)),
            Self::Placeholder { from_ms } => {
                write!(f, "A placeholder stood still from {}", ms(from_ms))
            }
        }
    }
}

/// Continues the sentence that [`Stillness`] begins.
impl Display for Meanwhile {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Self::RequestInFlight { rx: 0.0, .. } => write!(f, " while a request was in flight"),
            Self::RequestInFlight { rx, by_ms } => {
                write!(f, " while a request was in flight ({} in by {})", bytes(rx), ms(by_ms))
            }
            Self::Idle { next_request_ms, is_screen_check_off } => {
                if let Some(at) = next_request_ms {
                    write!(f, ", and the next request went out only at {}", ms(at))?;
                }
                f.write_str(if is_screen_check_off { ", with the screen check off" } else { "" })
            }
        }
    }
}

impl Display for NextChange {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let what = self.region.map_or("The screen".into(), an_area);
        write!(f, "{what} changed {} {}.", if self.is_exact { "at" } else { "by" }, ms(self.at_ms))
    }
}

impl Display for UnstablePoll {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Self { diff, z, stable_percent, stable_z } = self;
        write!(
            f,
            "Polls differed by {diff} % with z at {z:.2}, and stable needs under \
             {stable_percent} % or z below {stable_z}."
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_that_never_fell_is_not_said_to_have() {
        let missed = Missed::LowZ { peak: 26.04, diff: 26.04, z: -1.0 }.to_string();
        assert!(missed.contains("26.04 %, as much as any, but by a rounding error"), "{missed}");
    }
}
