//! What changed on the screen and the network, before anything is concluded from it.

mod bursts;
pub(crate) mod fingerprint;
pub(crate) mod footage;
mod frame_diffs;
mod heat_map;
pub(crate) mod history;
mod ink;
pub(crate) mod meter;
pub(crate) mod motion;
pub(crate) mod placeholder;
mod requests;
pub(crate) mod stats;
pub(crate) mod traffic;
mod traffic_track;

pub use self::{
    bursts::{Burst, BurstSearch},
    footage::evidence_until,
    frame_diffs::{FrameDiff, FrameState},
    heat_map::{HeatMap, HeatSearch},
    meter::Meter,
    requests::{InFlight, RequestEvent},
    stats::z_scores,
    traffic::{Activity, Counters},
    traffic_track::{TrafficPoint, traffic_track},
};
