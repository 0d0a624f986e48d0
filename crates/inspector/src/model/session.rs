//! What the worker has told of the session on show.

use std::collections::HashMap;

use stillframe_core::{
    cache::{Advice, LookupReport},
    diagnose::StepReport,
    geometry::Size,
    races::Findings,
    runs::{Odds, RankedStep},
    text::code::Snippet,
    timeline::ImageId,
    tune::{Fragility, Tuning},
};
use stillframe_messages::{Bitmap, Comparison, FrameRow, Key, Outline, Step, StepResult, Tracks};
use web_sys::ImageBitmap;

use super::choices::Selection;

/// About 20 MB of them.
const MOST_THUMBNAILS: usize = 300;

#[derive(Default)]
pub struct ShownSession {
    pub key: Key,
    pub outline: Outline,
    /// Steps and lookups together, in time order.
    pub entries: Vec<Selection>,
    pub tracks: Tracks,
    pub results: Vec<Option<StepResult>>,
    pub report: Option<StepReport>,
    pub lookups: Vec<LookupReport>,
    /// The sessions that the lookups' entries are numbered by.
    pub cache_sessions: Vec<Key>,
    pub advice: Option<Advice>,
    pub bursts: Vec<f64>,
    pub findings: Findings,
    /// Each with the address of its crop. `None` until it is worked out.
    pub code: Option<Vec<(Snippet, Option<String>)>>,
    /// These two with the step that they are of.
    pub fragility: Option<(usize, Fragility)>,
    pub odds: Option<(usize, Odds)>,
    pub tuning: Option<Tuning>,
    pub comparison: Option<Comparison>,
    /// With the sessions that its runs are numbered by.
    pub ranking: Option<(Vec<Key>, Vec<RankedStep>)>,
    /// `None` for a broken image.
    pub thumbnails: HashMap<ImageId, Option<ImageBitmap>>,
    /// Those that the filmstrip shows or would like to.
    pub filmstrip: Vec<ImageId>,
    /// Goes up with each update, so that the canvas knows when to redraw.
    pub revision: u64,
}

impl ShownSession {
    pub fn is_loaded(&self) -> bool {
        self.outline.resolution.area() > 0
    }

    pub fn set_outline(&mut self, outline: Outline) {
        self.outline = outline;
        let (steps, lookups) = (0..self.outline.steps.len(), 0..self.outline.lookups.len());
        let mut entries: Vec<_> =
            lookups.map(Selection::Lookup).chain(steps.map(Selection::Step)).collect();
        let time = |entry: &Selection| self.entry(*entry).map_or(0.0, |step| step.t);
        entries.sort_by(|a, b| time(a).total_cmp(&time(b)));
        self.entries = entries;
        self.results.resize(self.outline.steps.len(), None);
    }

    pub fn entry(&self, selection: Selection) -> Option<&Step> {
        match selection {
            Selection::Step(step) => self.outline.steps.get(step),
            Selection::Lookup(lookup) => self.outline.lookups.get(lookup),
        }
    }

    pub fn result(&self, step: usize) -> Option<&StepResult> {
        self.results.get(step)?.as_ref()
    }

    /// From its action until its wait is over and the screen ready.
    pub fn stretch(&self, step: usize) -> Option<(f64, f64)> {
        let t = self.outline.steps.get(step)?.t;
        let length = self.result(step).map_or(3000.0, |result| {
            result.shown.ended_ms.max(result.ready.1.unwrap_or(result.ready.0))
        });
        Some((t, t + length))
    }

    pub fn frames_until(&self, t: f64) -> &[FrameRow] {
        &self.tracks.frames[..self.tracks.frames.partition_point(|frame| frame.t <= t)]
    }

    /// Before the first frame, that one.
    pub fn frame_at(&self, t: f64) -> Option<&FrameRow> {
        self.frames_until(t).last().or(self.tracks.frames.first())
    }

    /// The frame that the one at `t` is measured against.
    pub fn frame_before(&self, t: f64) -> Option<&FrameRow> {
        let (frame, earlier) = self.frames_until(t).split_last()?;
        earlier
            .iter()
            .rev()
            .find(|other| other.source == frame.source && !other.is(FrameRow::BROKEN))
    }

    pub fn screen_at(&self, t: f64) -> Size {
        let resize = self.outline.resizes.iter().rev().find(|resize| resize.t <= t);
        resize.map_or(self.outline.resolution, |resize| resize.resolution)
    }

    pub fn keep_thumbnail(&mut self, image: ImageId, bitmap: Option<Bitmap>) {
        if self.thumbnails.len() >= MOST_THUMBNAILS {
            let unseen = self.thumbnails.extract_if(|image, _| !self.filmstrip.contains(image));
            unseen.filter_map(|(_, bitmap)| bitmap).for_each(|bitmap| bitmap.close());
        }
        self.thumbnails.insert(image, bitmap.map(|bitmap| bitmap.0));
    }
}
