//! Everything that Stillframe decides: pixel comparison, wait rules, cache matching and diagnosis.
//!
//! This crate knows no I/O, clock or browser. It is given a [`timeline::Timeline`], and asks for
//! its images through [`frames::FrameSource`]. Each stage uses only those above it, and [`rule`]
//! and [`ready`] never use each other:
//!
//! | Stage | Answers |
//! | --- | --- |
//! | [`measure`] | What changed, and what was on the network? |
//! | [`memory`] | What did a step's screens look like in passing runs? |
//! | [`rule`] | When does a wait end, from what it has seen so far? |
//! | [`ready`] | When was the screen ready, in hindsight? |
//! | [`diagnose`] | Did the wait end in time, and why not? |
//! | [`learn`] | What does this run teach the memory? |
//! | [`races`] | Did it matter? Why did the run fail, and what mends it? |
//! | [`tune`], [`runs`] | Which settings do better? How did a step fare in other runs? |
//! | [`cache`] | Would a lookup hit, and is the hit to be trusted? |
//! | [`text`] | How is all that said? The other stages return only data. |

pub mod cache;
pub mod diagnose;
pub mod frames;
pub mod json;
pub mod learn;
pub mod measure;
pub mod memory;
pub mod options;
pub mod overrides;
pub mod races;
pub mod ready;
pub mod rule;
pub mod runs;
pub mod settings;
pub mod step;
pub mod text;
pub mod timeline;
pub mod tune;

pub use stillframe_pixels::{self as pixels, geometry};
