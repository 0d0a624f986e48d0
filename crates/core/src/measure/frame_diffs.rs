//! Each frame against the one before it, for the timeline's charts.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{
    meter::{Meter, PollDiff},
    motion::Motion,
};
use crate::{
    frames::Paused,
    geometry::Rect,
    settings::Settings,
    timeline::{Frame, Timeline},
};

/// How far back to look for a frame of the same source: two minutes of another at 30 a second.
const MOST_FRAMES_BETWEEN: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FrameState {
    Compared,
    /// There is no earlier readable frame of its source.
    First,
    Broken,
    Resized,
}

/// A frame against the last readable one of its source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameDiff {
    pub state: FrameState,
    /// The index of the frame that it was compared with.
    pub previous: Option<usize>,
    /// As the SDK would measure it. `None` unless it was compared.
    pub percent: Option<f64>,
    /// Everything that changed, at full size and however faintly, in pixels of the screen.
    pub regions: Vec<Rect>,
    pub pixels: u64,
}

impl Meter {
    fn previous_frame(
        &mut self,
        timeline: &Timeline,
        index: usize,
    ) -> Result<Option<usize>, Paused> {
        for earlier in (index.saturating_sub(MOST_FRAMES_BETWEEN)..index).rev() {
            let frame = &timeline.frames[earlier];
            if frame.source == timeline.frames[index].source && self.is_readable(frame.image)? {
                return Ok(Some(earlier));
            }
        }
        Ok(None)
    }

    /// The index of the frame that it was compared with, and what changed.
    pub(super) fn frame_motion(
        &mut self,
        timeline: &Timeline,
        index: usize,
    ) -> Result<Option<(usize, Rc<Motion>)>, Paused> {
        let Some(previous) = self.previous_frame(timeline, index)? else { return Ok(None) };
        let (a, b): (Frame, Frame) = (timeline.frames[previous], timeline.frames[index]);
        let screen = timeline.resolution_at(b.t);
        let motion = self.motion(a.image, b.image, a.lossy || b.lossy, screen)?;
        Ok(motion.map(|motion| (previous, motion)))
    }

    /// Of the settings, only the scale, the pixel threshold and the ignore regions matter.
    pub fn frame_diff(
        &mut self,
        timeline: &Timeline,
        index: usize,
        settings: &Settings,
    ) -> Result<FrameDiff, Paused> {
        let frame = timeline.frames[index];
        let state = match self.is_readable(frame.image)? {
            true => FrameState::First,
            false => FrameState::Broken,
        };
        let mut diff =
            FrameDiff { state, previous: None, percent: None, regions: Vec::new(), pixels: 0 };
        if let Some((previous, motion)) = self.frame_motion(timeline, index)? {
            diff.previous = Some(previous);
            diff.regions = motion.patches.iter().map(|patch| patch.bounds).collect();
            diff.pixels = motion.pixels();
            diff.state =
                if motion.resized.is_some() { FrameState::Resized } else { FrameState::Compared };
            if motion.resized.is_none() {
                let screen = timeline.resolution_at(frame.t);
                let poll_diff = PollDiff::new(&settings.testdriver, &settings.ignore, screen);
                diff.percent =
                    self.percent(timeline.frames[previous].image, frame.image, &poll_diff)?;
            }
        }
        self.finish_call();
        Ok(diff)
    }
}
