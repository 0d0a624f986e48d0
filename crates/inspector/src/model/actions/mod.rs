//! All that the user and the worker can do to the model.

mod address;
mod focus;
mod input;
mod navigate;
mod open;
mod receive;
mod trial;
mod tune;

pub use self::navigate::{SPEEDS, Unit};
