//! A step that may have run too soon, before it is chosen and described.

use super::{finding::Certainty, loads::Load, motions::Motion};

/// `action` and `reader` index the story's steps.
#[derive(Clone, Copy)]
pub(super) struct Suspect<'a> {
    pub action: usize,
    pub reader: usize,
    /// What the reader outran. With neither, it is something that only passing runs show.
    pub load: Option<&'a Load>,
    pub motion: Option<&'a Motion>,
    pub certainty: Certainty,
    /// How much later it was than it should have been, to choose among equals.
    pub late_ms: f64,
}

impl Suspect<'_> {
    pub fn new(action: usize, reader: usize, certainty: Certainty) -> Self {
        Self { action, reader, load: None, motion: None, certainty, late_ms: 0.0 }
    }
}
