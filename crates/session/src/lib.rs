//! Reads, writes and imports recorded sessions.
//!
//! [`discover`] finds the recordings among some [`Files`], and [`open`] turns any of them into a
//! [`Session`]. On a disk, `open_path` does both. Images stay encoded, where they are.

mod discover;
mod error;
mod files;
mod images;
mod import;
mod index;
pub mod limits;
mod lines;
mod names;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod open;
mod packer;
mod place;
pub mod playwright;
mod read;
pub mod record;
mod recording_path;
mod redact;
mod session;
mod sniff;
mod thinner;
mod tile_files;
mod write;

pub use self::{
    discover::discover,
    error::Error,
    files::{Files, Memory, ReadSeek, Reader, Zip},
    images::Images,
    names::content_name,
    open::{open, reader},
    packer::Packer,
    record::Record,
    recording_path::{RecordingPath, Shape},
    redact::Secrets,
    session::{Page, Session},
    thinner::Thinner,
    write::Storage,
};
#[cfg(not(target_arch = "wasm32"))]
pub use self::{
    files::Disk,
    native::{Found, find, open_path},
};
