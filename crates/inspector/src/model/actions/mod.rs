//! All that the user and the worker can do to the model.

mod compare;
mod connect;
mod edit;
mod focus;
mod go;
mod input;
mod navigate;
mod open;
mod receive;
mod trial;
mod tune;

pub use self::navigate::{Hover, Unit};
