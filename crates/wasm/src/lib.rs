//! The core's bindings for the npm package.

mod calls;
mod diff;
mod frame;
mod locate;
mod memory;
mod record;
mod requests;
mod secrets;
mod wait;
