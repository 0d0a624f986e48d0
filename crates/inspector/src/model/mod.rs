//! What the inspector knows, and what the user is looking at.
//!
//! [`Model`] is made of the parts here, which do not know it. What changes it is in [`actions`].

mod actions;
mod address;
pub mod axis;
pub mod cache;
mod choices;
mod place;
pub mod session;
mod sources;
pub mod stage;
mod state;
pub mod suite;
mod undo;

pub use self::{
    actions::{Hover, Unit},
    choices::{Dialog, Motion, Panel, SPEEDS, Selection},
    place::Trial,
    state::Model,
};
