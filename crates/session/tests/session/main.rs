// They read and write a disk.
#![cfg(not(target_arch = "wasm32"))]

mod chrome;
mod discovery;
mod format;
mod limits;
mod ordinary;
mod playwright;
mod properties;
mod public;
mod redaction;
mod safety;
mod screenshots;
mod support;
mod tiles;
mod zips;
