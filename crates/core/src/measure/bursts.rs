//! Finds what may be steps in a recording that has no actions.

use serde::{Deserialize, Serialize};

use super::{
    history::{BURST_GAP_MS, LIGHTEST_CHANGE, touch},
    meter::Meter,
    motion::{Patch, is_small},
};
use crate::{
    frames::Paused,
    geometry::{Rect, Size},
    timeline::{Frame, Timeline},
};

/// A change after this much stillness starts a new burst. People act no faster.
const BURST_PAUSE_MS: f64 = 1000.0;
/// A clock that ticks every two seconds, and a tenth for late frames.
const SLOWEST_TICK_MS: f64 = 2200.0;

/// A run of changes that may be a step, in a recording with no actions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Burst {
    /// Where to put its action: at its first change.
    pub t: f64,
    pub end: f64,
    pub region: Rect,
}

/// A walk over frames that keeps its place through a pause.
#[derive(Clone, Debug, Default)]
pub struct BurstSearch {
    next_frame: usize,
    /// What changed lately, to tell a clock or a video from something new.
    recent: Vec<(f64, Rect)>,
    pub bursts: Vec<Burst>,
}

impl Meter {
    /// Adds to `search.bursts`, up to the timeline's last frame.
    pub fn find_bursts(
        &mut self,
        timeline: &Timeline,
        search: &mut BurstSearch,
    ) -> Result<(), Paused> {
        while let Some(&Frame { t, .. }) = timeline.frames.get(search.next_frame) {
            if let Some((_, motion)) = self.frame_motion(timeline, search.next_frame)? {
                let is_seen = |patch: &&Patch| !patch.is_line && patch.weight >= LIGHTEST_CHANGE;
                for patch in motion.patches.iter().filter(is_seen) {
                    search.add(t, patch.bounds, timeline.resolution_at(t));
                }
            }
            self.finish_call();
            search.next_frame += 1;
        }
        Ok(())
    }
}

impl BurstSearch {
    fn add(&mut self, t: f64, region: Rect, screen: Size) {
        let is_alike = |other: Rect| {
            touch(other, region, 8)
                && region.area() <= other.grown(8).area() * 3
                && other.area() <= region.grown(8).area() * 3
        };
        // A small thing that changes again is a clock. A large one must not have paused.
        let memory_ms = if is_small(region, screen) { SLOWEST_TICK_MS } else { BURST_GAP_MS };
        self.recent.retain(|(then, _)| t - then <= SLOWEST_TICK_MS);
        let alike = self.recent.iter().rfind(|&&(then, other)| then < t && is_alike(other));
        let rested_ms = alike.map_or(f64::INFINITY, |(then, _)| t - then);
        let is_repeat = rested_ms <= memory_ms;
        self.recent.push((t, region));

        let pause = self.bursts.last().map_or(f64::INFINITY, |burst| t - burst.end);
        match self.bursts.last_mut() {
            // A spinner that lost a frame passes for a tick once, and then carries its burst on.
            Some(first_tick) if is_repeat && pause.min(rested_ms) > BURST_GAP_MS => {
                if first_tick.t == first_tick.end
                    && pause <= memory_ms
                    && is_alike(first_tick.region)
                {
                    self.bursts.pop();
                }
            }
            // Repeats keep a burst open only for a while, or a video would never end it.
            Some(burst) if is_repeat && t - burst.t > 4.0 * BURST_PAUSE_MS => {}
            Some(burst) if pause <= BURST_PAUSE_MS => {
                (burst.end, burst.region) = (t, burst.region.union(region));
            }
            _ if is_repeat => {}
            _ => self.bursts.push(Burst { t, end: t, region }),
        }
    }
}
