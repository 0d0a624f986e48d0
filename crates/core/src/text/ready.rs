//! Ready times, the doubts about them, and ambient motion.

use std::fmt::{Display, Formatter, Result};

use super::numbers::{an_area, area, ms, seconds, whole};
use crate::ready::{AmbientKind, Doubt, FootageEnd, IncidentalKind, OddFrame, Ready, Unfinished};

impl Display for Ready {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let earliest = self.earliest;
        match self.latest {
            Some(latest) if latest - earliest < 1.0 => write!(f, "Ready at {}", ms(latest)),
            Some(latest) => write!(f, "Ready between {} and {}", whole(earliest), ms(latest)),
            None if earliest > 0.0 => write!(f, "Not ready before {}", ms(earliest)),
            None => write!(f, "Ready time unknown"),
        }
    }
}

impl Display for Doubt {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Self::BetweenFrames { from_ms, to_ms } => {
                let (from, to) = (whole(from_ms), ms(to_ms));
                write!(f, "The last change came between two frames, at {from} and {to}.")
            }
            Self::BrokenFrame { at_ms } => {
                write!(f, "The frame at {} is missing or broken.", ms(at_ms))
            }
            Self::OtherSource { from_ms } => {
                write!(f, "The frames come from another source from {} on.", ms(from_ms))
            }
            Self::OtherSize(frame) => frame.fmt(f),
            Self::Untied { region, at_ms } => write!(
                f,
                "{} changed at {}, and nothing ties that to the action. If the test needs it, wait \
                 for it. A longer recording would show whether it changes by itself.",
                an_area(region),
                ms(at_ms)
            ),
            Self::NoFrameBefore => write!(f, "There is no frame from before the action."),
            Self::CutShort(end @ FootageEnd::NoFrames, _) => write!(f, "{}.", footage_end(end)),
            Self::CutShort(end, sign) => write!(f, "{}{}.", footage_end(end), unfinished(sign)),
        }
    }
}

fn footage_end(end: FootageEnd) -> String {
    match end {
        FootageEnd::NoFrames => "There are no frames for this step".into(),
        FootageEnd::CaptureStops { at_ms } => format!("Capture stops at {}", ms(at_ms)),
        FootageEnd::NextAction { at_ms } => format!("The next action starts at {}", ms(at_ms)),
        FootageEnd::RecordingEnds { at_ms } => format!("The recording ends at {}", ms(at_ms)),
    }
}

fn unfinished(sign: Unfinished) -> String {
    match sign {
        Unfinished::Moving(region) => format!(", and a {} has not stopped moving", area(region)),
        Unfinished::EffectGoesOn => ", before this one had its full effect".into(),
        Unfinished::NothingSeen => ", before anything was seen to change".into(),
        Unfinished::BrieflyStill { ms: still } => {
            format!(", only {} after the last change", ms(still))
        }
        Unfinished::RequestInFlight => ", with a request in flight".into(),
        Unfinished::Placeholder => ", with a placeholder up".into(),
    }
}

impl Display for AmbientKind {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Continuous => write!(f, "moves all the time"),
            Self::Periodic { period_ms } => {
                write!(f, "changes every {}", ms((period_ms / 10.0).round() * 10.0))
            }
            Self::Irregular => write!(f, "changes by itself"),
            Self::Caret => write!(f, "caret"),
            Self::Started => write!(f, "loops from the action on"),
        }
    }
}

impl Display for IncidentalKind {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Pulse => write!(f, "moves and leaves no trace"),
            Self::Replayed => write!(f, "plays again and again"),
            Self::Left => write!(f, "goes away by itself"),
        }
    }
}

impl Display for OddFrame {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(
            f,
            "The frame at {} is {} px, another size than the one before it, and no resize was \
             recorded. The two cannot be compared.",
            seconds(self.t),
            self.size
        )
    }
}
