//! A headless Chromium that plays the part of a TestDriver sandbox.

mod chromium;
mod devtools;
mod feed;
mod find;
mod input;
mod keys;
mod page;
pub mod socket;
mod traffic;

pub use find::find_chromium;
pub use page::Page;
