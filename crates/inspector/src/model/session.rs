//! What the worker has told of the session on show.

use std::collections::HashMap;

use stillframe_core::{
    cache::{Advice, LookupReport},
    diagnose::{Delay, StepReport},
    geometry::Size,
    races::Findings,
    runs::Odds,
    settings::Settings,
    text::code::Snippet,
    timeline::ImageId,
    tune::{Fragility, Tuning},
};
use stillframe_messages::{
    Bitmap, Comparison, FrameRow, Key, Outline, Ranking, StepResult, Tracks,
};
use web_sys::ImageBitmap;

use super::choices::Selection;

/// About 20 MB of them.
const MOST_THUMBNAILS: usize = 300;

#[derive(Default)]
pub struct ShownSession {
    pub key: Key,
    pub outline: Outline,
    /// Steps, lookups and calls together, in time order.
    pub entries: Vec<Selection>,
    /// The step that it is best opened on.
    pub opening: Option<usize>,
    footage: Tracks,
    /// The same on the clock of a what-if in which the app answers later or sooner.
    retimed: Option<Tracks>,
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
    pub searched: Searched,
    pub comparison: Option<Comparison>,
    /// With the sessions that its runs are numbered by.
    pub ranking: Option<Ranking>,
    /// `None` for a broken image.
    pub thumbnails: HashMap<ImageId, Option<ImageBitmap>>,
    /// Those that the filmstrip shows or would like to.
    pub filmstrip: Vec<ImageId>,
    /// Goes up with each update, so that the canvas knows when to redraw.
    pub revision: u64,
}

/// What auto-tune was last asked about.
#[derive(Default)]
pub struct Searched {
    /// Each with its number of steps.
    pub runs: Vec<(Key, usize)>,
    pub settings: Option<Settings>,
}

impl ShownSession {
    pub fn new(key: Key) -> Self {
        Self { key, ..Self::default() }
    }

    pub fn is_loaded(&self) -> bool {
        self.outline.resolution.area() > 0
    }

    pub fn set_outline(&mut self, outline: Outline) {
        self.outline = outline;
        let Outline { steps, lookups, calls, .. } = &self.outline;
        let mut entries: Vec<_> = ((0..lookups.len()).map(Selection::Lookup))
            .chain((0..steps.len()).map(Selection::Step))
            .chain((0..calls.len()).map(Selection::Call))
            .collect();
        let time = |entry: &Selection| self.start(*entry).unwrap_or(0.0);
        entries.sort_by(|a, b| time(a).total_cmp(&time(b)));
        self.entries = entries;
        self.results.resize(self.outline.steps.len(), None);
    }

    /// `None` where there is no such entry.
    pub fn start(&self, entry: Selection) -> Option<f64> {
        Some(match entry {
            Selection::Step(step) => self.outline.steps.get(step)?.input_at,
            Selection::Lookup(lookup) => self.outline.lookups.get(lookup)?.t,
            Selection::Call(call) => self.outline.calls.get(call)?.start,
        })
    }

    /// The time that an entry is about.
    pub fn span(&self, entry: Selection) -> Option<(f64, f64)> {
        match entry {
            Selection::Step(step) => self.stretch(step),
            Selection::Lookup(_) => self.start(entry).map(|t| (t, t)),
            Selection::Call(call) => self.outline.calls.get(call).map(|it| (it.start, it.end)),
        }
    }

    /// Of a poll, else the end of a wait, or the moment that a lookup or a call used the screen.
    pub fn moment(&self, entry: Selection, poll: Option<usize>) -> Option<f64> {
        match entry {
            Selection::Step(step) => {
                let (t, result) = (self.outline.steps.get(step)?.t, self.result(step));
                let polled = result.zip(poll).and_then(|(it, poll)| it.polled().polls.get(poll));
                Some(polled.map_or(t + result.map_or(0.0, |it| it.shown.ended_ms), |poll| poll.t))
            }
            Selection::Lookup(_) => self.start(entry),
            Selection::Call(call) => Some(self.outline.calls.get(call)?.time()),
        }
    }

    pub fn tracks(&self) -> &Tracks {
        self.retimed.as_ref().unwrap_or(&self.footage)
    }

    pub fn set_tracks(&mut self, footage: Tracks) {
        self.footage = footage;
        self.retime();
    }

    pub fn set_results(&mut self, results: Vec<StepResult>) {
        for result in results {
            if let Some(slot) = self.results.get_mut(result.step) {
                *slot = Some(result);
            }
        }
        self.retime();
    }

    fn retime(&mut self) {
        let is_delayed = self.results.iter().flatten().any(|result| result.delay.by_ms != 0.0);
        self.retimed = is_delayed.then(|| self.footage.retimed(|t| self.shown_time(t)));
    }

    /// Where a time of the recording lies on the timeline.
    pub fn shown_time(&self, t: f64) -> f64 {
        self.within_step(t, Delay::elapsed)
    }

    /// The time of the recording that the timeline shows at `t`.
    pub fn recorded_time(&self, t: f64) -> f64 {
        self.within_step(t, Delay::on_footage)
    }

    /// A delay moves what follows an action, and never the next input.
    fn within_step(&self, t: f64, convert: fn(Delay, f64) -> f64) -> f64 {
        let steps = &self.outline.steps;
        let next = steps.partition_point(|step| step.t <= t);
        let until = steps.get(next).map_or(f64::INFINITY, |next| next.input_at);
        let result = next.checked_sub(1).and_then(|step| self.result(step));
        result.filter(|it| it.delay.by_ms != 0.0 && t < until).map_or(t, |result| {
            let start = steps[result.step].t;
            (start + convert(result.delay, t - start)).min(until)
        })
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
        self.tracks().frames_until(t)
    }

    pub fn frame_at(&self, t: f64) -> Option<&FrameRow> {
        self.tracks().frame_at(t)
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
