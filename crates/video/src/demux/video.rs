//! A picture track, whatever container it came from.

use std::{cell::Cell, rc::Rc};

use crate::Error;

pub struct Chunk {
    pub micros: f64,
    pub is_key: bool,
    pub data: Vec<u8>,
}

pub(super) trait Track {
    fn next_chunk(&mut self) -> Result<Option<Chunk>, String>;
}

pub struct Video {
    /// As WebCodecs spells it.
    pub codec: String,
    /// The codec's own header, where it needs one.
    pub description: Option<Vec<u8>>,
    /// In microseconds, where the file says.
    pub end: Option<f64>,
    pub(super) track: Box<dyn Track>,
    pub(super) progress: Rc<Cell<f64>>,
}

impl Video {
    /// In the order of decoding.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>, String> {
        self.track.next_chunk()
    }

    /// How far into the file the last chunk was, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.progress.get()
    }

    pub fn codec_name(&self) -> &str {
        match self.codec.split('.').next().unwrap_or_default() {
            "avc1" | "avc3" => "H.264",
            "hev1" | "hvc1" => "H.265",
            "vp8" => "VP8",
            "vp09" => "VP9",
            "av01" => "AV1",
            other => other,
        }
    }
}

pub(super) fn damaged(error: impl ToString) -> Error {
    Error::Damaged(error.to_string())
}
