//! Everything that Stillframe decides: pixel comparison, wait rules, cache matching and diagnosis.
//!
//! This crate knows no I/O, clock or browser. It is given a [`timeline::Timeline`], and asks for
//! its images through [`frames::FrameSource`].

pub mod cache;
pub mod frames;
pub mod timeline;
pub mod wait;

pub use stillframe_pixels::{self as pixels, geometry};
