//! Zips, whole or cut off, and Chrome traces.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| stillframe_fuzz::open_and_save(&[("input", bytes)]));
