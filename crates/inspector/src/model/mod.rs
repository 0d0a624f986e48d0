//! What the inspector knows, and what the user is looking at.
//!
//! [`Model`] is made of the parts here, which do not know it. What changes it is in [`actions`].

mod actions;
pub mod axis;
pub mod cache;
mod choices;
pub mod session;
mod sources;
pub mod stage;
mod state;
pub mod tuning;

pub use self::{
    actions::{SPEEDS, Unit},
    choices::{Dialog, Motion, Panel, Selection},
    state::Model,
};
