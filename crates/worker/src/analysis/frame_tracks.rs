//! The measurements of every frame, which the timeline's charts are drawn from.

use std::ops::Range;

use stillframe_core::{frames::Paused, settings::Settings, timeline::Timeline};
use stillframe_messages::{Outline, Update};

use super::{
    pace,
    rows::{Measured, outline, tracks},
};
use crate::{
    browser::{now, tell},
    library::OpenSession,
};

/// Tracks are sent no more often than this, which is 30 times a second.
const SHORTEST_PAUSE_MS: f64 = 33.0;
const UNMEASURED: Measured = Measured { percent: f64::NAN, flags: 0, is_fresh: false };

#[derive(Default)]
pub struct FrameTracks {
    frames: Vec<Measured>,
    /// How long before the session's end the frame was that was measured last.
    behind_ms: f64,
    sent_outline: Option<Outline>,
    has_unsent: bool,
    due_at: f64,
}

impl FrameTracks {
    pub fn has_unsent(&self) -> bool {
        self.has_unsent
    }

    /// How many are measured, of how many.
    pub fn progress(&self) -> (usize, usize) {
        (self.frames.iter().filter(|frame| frame.is_fresh).count(), self.frames.len())
    }

    pub fn behind_ms(&self) -> f64 {
        if self.frames.iter().all(|frame| frame.is_fresh) { 0.0 } else { self.behind_ms }
    }

    pub fn change_settings(&mut self, old: &Settings, new: &Settings) {
        let of_pixels =
            |it: &Settings| (it.testdriver.scale, it.testdriver.pixel_threshold, it.ignore.clone());
        if of_pixels(old) != of_pixels(new) {
            self.frames.iter_mut().for_each(|frame| frame.is_fresh = false);
        }
        let windows = |it: &Settings| (it.testdriver.screen_window, it.testdriver.network_window);
        self.has_unsent |= windows(old) != windows(new);
    }

    pub fn forget_from(&mut self, timeline: &Timeline, from: f64) {
        self.frames.truncate(timeline.frames.partition_point(|frame| frame.t < from));
        self.frames.resize(timeline.frames.len(), UNMEASURED);
        self.has_unsent = true;
    }

    pub fn measure(
        &mut self,
        open: &mut OpenSession,
        frames: Range<usize>,
        settings: &Settings,
    ) -> Result<(), Paused> {
        let timeline = open.session.timeline();
        for index in frames.start..frames.end.min(self.frames.len()) {
            if !self.frames[index].is_fresh {
                self.behind_ms = timeline.end - timeline.frames[index].t;
                self.frames[index] =
                    open.analyser.meter.frame_diff(timeline, index, settings)?.into();
                self.has_unsent = true;
                pace::checkpoint()?;
            }
        }
        Ok(())
    }

    pub fn publish(&mut self, open: &OpenSession, settings: &Settings) {
        if !self.has_unsent || now() < self.due_at {
            return;
        }
        let (started, outline) = (now(), outline(open));
        if self.sent_outline.as_ref() != Some(&outline) {
            tell(&open.key, Update::Outline(Box::new(outline.clone())));
            self.sent_outline = Some(outline);
        }
        tell(&open.key, Update::Tracks(tracks(open.session.timeline(), &self.frames, settings)));
        // The whole of a long session is sent again, so that happens less often.
        self.due_at = started + ((now() - started) * 60.0).max(SHORTEST_PAUSE_MS);
        self.has_unsent = false;
    }
}
