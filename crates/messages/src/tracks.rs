//! The timeline's bulk data, which crosses to the inspector as plain bytes.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use stillframe_core::{diagnose::Verdict, timeline::ImageId};

/// In these rows, NaN stands for a value that is not known.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tracks {
    pub end: f64,
    #[serde(with = "packed")]
    pub frames: Vec<FrameRow>,
    #[serde(with = "packed")]
    pub traffic: Vec<TrafficRow>,
}

impl Tracks {
    pub fn frames_until(&self, t: f64) -> &[FrameRow] {
        &self.frames[..self.frames.partition_point(|frame| frame.t <= t)]
    }

    /// Before the first frame, that one.
    pub fn frame_at(&self, t: f64) -> Option<&FrameRow> {
        self.frames_until(t).last().or(self.frames.first())
    }

    /// On another clock, which must keep the order.
    pub fn retimed(&self, time: impl Fn(f64) -> f64) -> Self {
        let frame = |it: &FrameRow| FrameRow { t: time(it.t), until: time(it.until), ..*it };
        let row = |it: &TrafficRow| TrafficRow { t: time(it.t), from: time(it.from), ..*it };
        let (frames, traffic) = (self.frames.iter().map(frame), self.traffic.iter().map(row));
        Self { end: time(self.end), frames: frames.collect(), traffic: traffic.collect() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct FrameRow {
    pub t: f64,
    /// The screen is unknown from then until the next frame.
    pub until: f64,
    /// The diff against the frame before, as the SDK would measure it.
    pub percent: f32,
    pub z: f32,
    pub image: u32,
    pub source: u16,
    pub flags: u16,
}

impl FrameRow {
    pub const BROKEN: u16 = 1;
    pub const RESIZED: u16 = 2;
    pub const LOSSY: u16 = 4;
    pub const LOOK: u16 = 8;
    /// Something changed, though perhaps too little for the SDK's diff.
    pub const MOVED: u16 = 16;

    pub fn is(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    pub fn image(&self) -> ImageId {
        ImageId(self.image)
    }
}

/// Bytes a second, up to `t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TrafficRow {
    pub t: f64,
    pub from: f64,
    pub rx: f32,
    pub tx: f32,
    pub rx_z: f32,
    pub tx_z: f32,
    /// Requests in flight from `t` on.
    pub pending: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PollRow {
    pub t: f64,
    pub percent: f32,
    pub z: f32,
    pub rx_z: f32,
    pub tx_z: f32,
}

/// How a wait ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitRow {
    pub verdict: Verdict,
    pub is_what_if: bool,
    /// False for a last step that nothing waited for.
    pub counts: bool,
    pub ended_ms: f64,
    pub early_ms: Option<f64>,
    pub wasted_ms: Option<f64>,
    #[serde(with = "packed")]
    pub polls: Vec<PollRow>,
}

impl WaitRow {
    pub fn is_finding(&self) -> bool {
        self.counts && self.verdict.is_finding()
    }
}

mod packed {
    use bytemuck::Pod;
    use serde::{Deserialize, Deserializer, Serializer};
    use serde_bytes::ByteBuf;

    pub fn serialize<T: Pod, S: Serializer>(rows: &[T], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(bytemuck::cast_slice(rows))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
        Ok(bytemuck::pod_collect_to_vec(&ByteBuf::deserialize(from)?))
    }
}
