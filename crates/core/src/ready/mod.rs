//! When the screen was ready, found in hindsight with all of a step's footage in view.

mod ambient;
mod findings;
mod hindsight;
mod later;
mod observed;
mod trailing;

pub use self::findings::{
    Ambient, AmbientKind, Doubt, FootageEnd, Incidental, IncidentalKind, OddFrame, Ready,
    Unfinished,
};
pub(crate) use self::{hindsight::Hindsight, observed::PAINT_MS};
