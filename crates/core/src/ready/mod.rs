//! When the screen was ready, found in hindsight with all of a step's footage in view.

mod ambient;
mod findings;
mod hindsight;
mod observed;
mod rare_motion;

pub use self::findings::{Ambient, AmbientKind, Doubt, FootageEnd, Ready, Unfinished};
pub(crate) use self::hindsight::Hindsight;
