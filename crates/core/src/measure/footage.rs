//! The frames around one step, from one source, and what each is evidence for.

use crate::timeline::{Call, Frame, ImageId, Timeline};

/// Enough to see a slow carousel turn a few times.
const LOOK_BACK_MS: f64 = 10_000.0;
/// Past the next action, to see which motion carries on. A carousel turns once in it.
const LOOK_AHEAD_MS: f64 = 4000.0;
/// Twice the 30 s after which Playwright gives up on a whole test.
const LONGEST_STEP_MS: f64 = 60_000.0;
/// A single screenshot stands in for the screen no longer than this: the SDK's 500 ms between
/// polls, and 250 ms for a capture.
pub(crate) const STALE_MS: f64 = 750.0;

/// Two clocks may stamp one screenshot this far apart.
const SAME_LOOK_MS: f64 = 100.0;
/// From a hosted sandbox's storage, with the one retry that the SDK makes after a second.
const LONGEST_DOWNLOAD_MS: f64 = 2000.0;

/// The times that bound a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub input: f64,
    /// When the wait starts.
    pub start: f64,
    /// The next input, or other call that can change the screen. What follows it is no longer this
    /// step's doing.
    pub horizon: f64,
    pub has_next: bool,
    pub from: f64,
    pub to: f64,
}

impl Span {
    pub fn of(timeline: &Timeline, step: usize) -> Self {
        let start = timeline.actions[step].t;
        let input = input_time(timeline, step);
        let next = first_after(timeline, step, Call::acted_at);
        let next = next.filter(|&next| next < start + LONGEST_STEP_MS);
        let horizon = next.map_or(start + LONGEST_STEP_MS, |next| next.max(start));
        let to = look_ahead(horizon).min(timeline.end.max(start));
        Self { input, start, horizon, has_next: next.is_some(), from: input - LOOK_BACK_MS, to }
    }

    /// The next input, or the end of the recording.
    pub fn end(self) -> f64 {
        self.horizon.min(self.to)
    }
}

/// The first steps have little to look back on, so they look further ahead.
fn look_ahead(horizon: f64) -> f64 {
    horizon.max(LOOK_BACK_MS) + LOOK_AHEAD_MS
}

/// Nothing that is recorded after this time bears on a step's verdict.
pub fn evidence_until(timeline: &Timeline, step: usize) -> f64 {
    let until = look_ahead(Span::of(timeline, step).horizon);
    timeline.actions.get(step + 1).map_or(until, |next| until.max(next.t))
}

pub(crate) fn input_time(timeline: &Timeline, step: usize) -> f64 {
    timeline.actions[step].input_time()
}

/// The next action's input, or a `moment` of a call before it.
pub(crate) fn first_after(
    timeline: &Timeline,
    step: usize,
    moment: fn(&Call) -> Option<f64>,
) -> Option<f64> {
    let next = (step + 1 < timeline.actions.len()).then(|| input_time(timeline, step + 1));
    let calls = timeline.calls_between(timeline.actions[step].t, next.unwrap_or(f64::INFINITY));
    calls.iter().filter_map(moment).chain(next).reduce(f64::min)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shot {
    pub frame: Frame,
    /// Until when it is known to have been on the screen.
    pub until: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Footage {
    pub shots: Vec<Shot>,
    pub baseline: Option<ImageId>,
}

impl Footage {
    pub fn of(timeline: &Timeline, step: usize, span: Span) -> Self {
        let first = timeline.frame_index_at(span.from).unwrap_or(0);
        let end = timeline.frames.partition_point(|frame| frame.t <= span.to).max(first);
        let window = &timeline.frames[first..end];
        let is_mixed = window.iter().any(|frame| frame.source != window[0].source);
        let mut frames =
            if is_mixed { best_source(timeline, first, end, span) } else { window.to_vec() };
        if frames.iter().all(|frame| frame.look) {
            add_screenshots(&mut frames, timeline, step, span);
        }

        let shots: Vec<Shot> = (frames.iter().enumerate())
            .map(|(index, &frame)| {
                let next = frames.get(index + 1).map_or(span.to.max(frame.t), |next| next.t);
                let held = next.min(timeline.gap_after(frame.t).unwrap_or(next));
                Shot { frame, until: if frame.look { frame.t } else { held } }
            })
            .collect();
        let earlier = frames.iter().rfind(|frame| frame.t < span.input).map(|frame| frame.image);
        let recorded = timeline.actions[step].before;
        let baseline = if is_mixed { earlier.or(recorded) } else { recorded.or(earlier) };
        Self { shots, baseline }
    }

    pub fn index_at(&self, t: f64) -> Option<usize> {
        self.shots.partition_point(|shot| shot.frame.t <= t).checked_sub(1)
    }

    pub fn at(&self, t: f64) -> Option<&Shot> {
        self.index_at(t).map(|index| &self.shots[index])
    }

    /// Whether all that is known from `from` to `to` is a single screenshot of a changing screen.
    /// Seeing it twice is no evidence of stillness.
    pub fn is_one_look(&self, from: f64, to: f64) -> bool {
        let index = self.index_at(to).filter(|&index| self.index_at(from) == Some(index));
        index
            .and_then(|index| self.shots.get(index..index + 2))
            .is_some_and(|pair| pair[0].frame.look && pair[0].frame.image != pair[1].frame.image)
    }

    /// Whether the last frame before `t` is only a guess at what a screenshot would have shown.
    /// `end` is when the step's footage would stop had all of it been captured.
    pub fn is_blind_at(&self, t: f64, end: f64) -> bool {
        let Some(index) = self.index_at(t) else { return true };
        let shot = &self.shots[index];
        let next = self.shots.get(index + 1);
        if !shot.frame.look {
            // Throttled capture leaves a short gap after every frame.
            let is_brief = next.is_some_and(|next| next.frame.t - shot.until <= STALE_MS / 2.0);
            return t.min(end) > shot.until && !is_brief;
        }
        let is_bracketed = next.is_some_and(|next| {
            next.frame.image == shot.frame.image && next.frame.t - shot.until <= STALE_MS * 3.0
        });
        t.min(end) - shot.until > STALE_MS && !is_bracketed
    }
}

/// A stream of repaints is better evidence than single screenshots. Where it stops, the source
/// that carries on takes over.
fn best_source(timeline: &Timeline, first: usize, end: usize, span: Span) -> Vec<Frame> {
    let window = &timeline.frames[first..end];
    let mut sources: Vec<u16> = window.iter().map(|frame| frame.source).collect();
    sources.sort();
    sources.dedup();
    let frames_of = |source: u16| {
        let is_its = |frame: &&Frame| frame.source == source;
        let earlier = timeline.frames[..first].iter().rfind(is_its).filter(|frame| !frame.look);
        earlier.into_iter().chain(window.iter().filter(is_its)).copied().collect::<Vec<_>>()
    };
    let merit = |frames: &Vec<Frame>| {
        let before = frames.iter().rfind(|frame| frame.t < span.input);
        let during = frames.iter().filter(|f| (span.input..span.horizon).contains(&f.t)).count();
        (before.is_some(), during > 0, frames.iter().any(|frame| !frame.look), during)
    };
    let mut best = sources.into_iter().map(frames_of).max_by_key(merit).unwrap_or_default();
    let Some(&last) = best.last() else { return best };
    let has_stopped = last.look || timeline.gap_after(last.t).is_some_and(|gap| gap < span.to);
    let is_new_stream = |frame: &Frame| {
        let earliest = window.iter().find(|other| other.source == frame.source);
        !frame.look && earliest.is_some_and(|earliest| earliest.t > last.t)
    };
    let later = &window[window.partition_point(|frame| frame.t <= last.t + STALE_MS)..];
    if let Some(heir) = later.first().filter(|&frame| has_stopped || is_new_stream(frame)) {
        best.extend(later.iter().filter(|frame| frame.source == heir.source));
    }
    best
}

/// The screenshots that commands took are looks too. A recording may have one as a frame already,
/// at the time it was taken, and the command's own time is then that of its download.
fn add_screenshots(frames: &mut Vec<Frame>, timeline: &Timeline, step: usize, span: Span) {
    let action = &timeline.actions[step];
    let next = timeline.actions.get(step + 1).map(|next| (input_time(timeline, step + 1), next));
    let next = next.filter(|(input, _)| span.has_next && *input <= span.horizon);
    let lookups = &timeline.lookups[timeline.lookups.partition_point(|l| l.t < span.start)..];
    let lookups = lookups.iter().take_while(|lookup| lookup.t < span.horizon);
    let taken = [(span.input.next_down(), action.before)]
        .into_iter()
        .chain(action.polls.iter().map(|poll| (poll.t, poll.image)))
        .chain(lookups.map(|lookup| (lookup.t, lookup.image)))
        .chain(next.map(|(_, next)| (span.horizon.next_down(), next.before)));
    let mut previous = f64::NEG_INFINITY;
    for (t, image) in taken {
        let Some(image) = image else { continue };
        let since = previous.max(t - LONGEST_DOWNLOAD_MS).min(t - SAME_LOOK_MS);
        let later = frames[frames.partition_point(|frame| frame.t <= since)..].iter();
        if !later.take_while(|frame| frame.t < t + SAME_LOOK_MS).any(|frame| frame.image == image) {
            let index = frames.partition_point(|frame| frame.t <= t);
            let neighbour = frames.get(index.saturating_sub(1));
            let (source, lossy) = neighbour.map_or((0, false), |it| (it.source, it.lossy));
            frames.insert(index, Frame { t, image, source, lossy, look: true });
        }
        previous = t;
    }
}
