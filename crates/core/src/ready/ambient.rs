//! Decides, with the whole footage in view, what moves regardless of the action.
//!
//! Ambient motion keeps going: a spinner stops. And it keeps its own time: a table that changes
//! after every click does not.

use super::findings::{Ambient, AmbientKind};
use crate::{
    geometry::{Rect, Size},
    measure::{
        footage::{STALE_MS, Span},
        movers::{BURST_GAP_MS, Change, Mask, Mover, Movers, episodes, hull},
        stats::median,
    },
};

/// Changes this soon after an action are probably its effect. Apps aim to answer within a second.
const RESPONSE_MS: f64 = 1000.0;
/// Changes this long after the last action are probably not. It is the SDK's timeout.
const IDLE_MS: f64 = 5000.0;

pub(crate) struct AmbientFinder<'a> {
    pub span: Span,
    /// The inputs of all actions near the step, in order.
    pub inputs: &'a [f64],
    /// From when and until when there are frames.
    pub seen_from: f64,
    pub seen_until: f64,
    pub screen: Size,
}

#[derive(Clone, Copy)]
struct Burst {
    start: f64,
    end: f64,
    /// How much earlier than `start` it may have begun.
    blur: f64,
    /// The number of actions before it, and the time since the last of them.
    step: usize,
    delay: f64,
}

impl AmbientFinder<'_> {
    /// What to leave out of the changes, and what each part of that is.
    pub fn find(&self, changes: &[Change]) -> (Vec<Mask>, Vec<Ambient>) {
        // Endless motion goes first, or it would join all that it touches into one episode.
        let movers = Movers::of(changes.iter().copied());
        let mut found: Vec<_> =
            movers.0.iter().filter_map(|mover| self.continuous(mover, changes)).collect();
        let is_left = |change: &Change| !found.iter().any(|(mask, _)| mask.explains(change.bounds));
        let movers = Movers::of(episodes(changes.iter().copied().filter(is_left)));
        found.extend(movers.0.iter().filter_map(|mover| self.recurring(mover)));

        let mut masks = Vec::new();
        found.iter().for_each(|(mask, _)| mask.join(&mut masks));
        let described = masks.iter().filter_map(|mask| {
            let parts = found.iter().filter(|(part, _)| mask.bounds.contains(part.bounds));
            let &(_, kind) = parts.max_by_key(|(part, _)| part.bounds.area())?;
            Some(Ambient { region: mask.bounds, kind })
        });
        let ambient = described.collect();
        (masks, ambient)
    }

    /// Goes by all that touches the mover, as a larger change hides it for as long as that lasts.
    fn continuous(&self, mover: &Mover, changes: &[Change]) -> Option<(Mask, AmbientKind)> {
        let before = mover.changes.partition_point(|change| change.to < self.span.input);
        if before < 2 || self.span.input - mover.changes[before - 1].to > STALE_MS {
            return None;
        }
        let bounds = path(mover, before).unwrap_or_else(|| self.own_bounds(mover));
        let mask = Mask::new(bounds, mover, true);
        let touches = |change: &&Change| mask.bounds.intersection(change.bounds).is_some();
        let touching: Vec<Change> = changes.iter().filter(touches).copied().collect();
        let mut runs = touching.chunk_by(|a, b| b.from - a.to <= BURST_GAP_MS);
        let run = runs.find(|run| self.runs_throughout(&self.burst(run)))?;
        let mut at_end = run.iter().filter(|change| change.to >= self.step_end() - STALE_MS);
        at_end.any(|change| mask.explains(change.bounds)).then_some((mask, AmbientKind::Continuous))
    }

    fn recurring(&self, mover: &Mover) -> Option<(Mask, AmbientKind)> {
        let bursts: Vec<Burst> = mover.bursts().map(|changes| self.burst(changes)).collect();
        let kind = match self.period(&bursts, mover.bounds) {
            Some(period_ms) => AmbientKind::Periodic { period_ms },
            None => self.keeps_recurring(&bursts).then_some(AmbientKind::Irregular)?,
        };
        Some((Mask::new(self.own_bounds(mover), mover, false), kind))
    }

    fn since_action(&self, t: f64) -> (usize, f64) {
        let step = self.inputs.partition_point(|&input| input <= t);
        (step, step.checked_sub(1).map_or(f64::INFINITY, |last| t - self.inputs[last]))
    }

    fn burst(&self, changes: &[Change]) -> Burst {
        let (first, last) = (changes[0], changes[changes.len() - 1]);
        let (step, delay) = self.since_action(first.to);
        Burst { start: first.to, end: last.to, blur: first.to - first.from, step, delay }
    }

    fn step_end(&self) -> f64 {
        self.span.horizon.min(self.seen_until)
    }

    fn is_unprompted(&self, burst: &Burst) -> bool {
        burst.start < self.span.input && burst.delay > IDLE_MS
    }

    fn runs_throughout(&self, burst: &Burst) -> bool {
        let lead = if burst.delay > IDLE_MS { 0.0 } else { BURST_GAP_MS };
        burst.start < self.span.input - lead
            && burst.end >= self.step_end().max(self.span.start) - BURST_GAP_MS - burst.blur
            && burst.end - burst.start >= 2.0 * BURST_GAP_MS
    }

    /// A clock, a blinking light or a carousel.
    fn period(&self, bursts: &[Burst], bounds: Rect) -> Option<f64> {
        // A burst that the footage cuts into has no known start.
        let is_cut = bursts.len() > 2 && bursts[0].start - self.seen_from <= BURST_GAP_MS;
        let timed = &bursts[usize::from(is_cut)..];
        let gaps = || timed.windows(2).map(|pair| pair[1].start - pair[0].start);
        let period = median(gaps())?;
        let (first, last) = (bursts[0], bursts[bursts.len() - 1]);
        let slack = 60.0 + median(bursts.iter().map(|burst| burst.blur))?;
        let lasts_until = |t: f64| last.start + period * 1.1 + slack >= t;
        // A tick is missed where it falls into a larger change.
        let is_on_beat = |gap: &f64| {
            let beats = (gap / period).round().clamp(1.0, 3.0);
            (gap - beats * period).abs() <= period * 0.08 + slack
        };
        let is_regular = gaps().filter(is_on_beat).count() * 4 >= gaps().count() * 3;
        let most_in_one_step = bursts.chunk_by(|a, b| a.step == b.step).map(<[_]>::len).max()?;

        let is_exact = gaps().all(|gap| (gap - period).abs() <= period * 0.02 + slack);
        let prompt = bursts.iter().filter(|burst| burst.delay < BURST_GAP_MS).count();
        let is_off_the_actions = is_exact
            && (prompt < 2 || prompt * 3 < bursts.len())
            && self.delay_spread(bursts) > BURST_GAP_MS + slack;

        let is_ambient = if bursts.len() == 2 {
            self.is_unprompted(&first)
                && period >= 3000.0
                && first.start - period < self.seen_from + slack
                && lasts_until(self.seen_until)
        } else if first.start < self.span.input {
            let unprompted = bursts.iter().filter(|burst| self.is_unprompted(burst)).count();
            let keeps_own_time = most_in_one_step >= 3
                || unprompted >= 2
                || (unprompted == 1 && (bursts[1].step == last.step || is_off_the_actions))
                || (bursts.len() >= 4 && is_off_the_actions);
            is_regular && keeps_own_time && lasts_until(self.step_end())
        } else {
            // It came with the action, as the clock of a new page does, or had not yet ticked.
            let is_modest = bounds.area() * 50 <= self.screen.area() || period >= 1500.0;
            let fewest = if first.delay < BURST_GAP_MS && !is_exact { 5 } else { 3 };
            is_regular
                && is_modest
                && (most_in_one_step >= fewest || (bursts.len() >= 4 && is_off_the_actions))
                && last.start - first.start >= 3000.0
                && lasts_until(self.seen_until)
        };
        is_ambient.then_some(period)
    }

    /// How much the time from an action to the first burst after it varies.
    fn delay_spread(&self, bursts: &[Burst]) -> f64 {
        let firsts = bursts.chunk_by(|a, b| a.step == b.step).map(|step| step[0]);
        let whole_steps = firsts.filter(|first| first.start - first.delay >= self.seen_from);
        let delays = whole_steps.map(|first| first.delay);
        delays.clone().fold(0.0, f64::max) - delays.fold(f64::INFINITY, f64::min)
    }

    /// A ticker or a feed, which has no beat.
    fn keeps_recurring(&self, bursts: &[Burst]) -> bool {
        let unprompted = bursts.iter().filter(|burst| self.is_unprompted(burst)).count();
        let before = &bursts[..bursts.partition_point(|burst| burst.start < self.span.input)];
        let since_last_action =
            before.chunk_by(|a, b| a.step == b.step).last().map_or(0, <[_]>::len);
        let pauses = bursts.windows(2).map(|pair| pair[1].start - pair[0].end);
        let longest_pause = pauses.fold(0.0, f64::max);
        let after = bursts[before.len()..].iter().filter(|b| b.start < self.span.horizon).count();
        let is_established = (unprompted >= 1 && after >= 4)
            || (unprompted >= 2 && after >= 3)
            || since_last_action >= 5;
        is_established && bursts[bursts.len() - 1].end + longest_pause * 2.0 >= self.step_end()
    }

    /// Leaves out what an action changed right beside the mover: only what was there before the
    /// action, or happens again much later, is its own.
    fn own_bounds(&self, mover: &Mover) -> Rect {
        let is_calm = |change: &&Change| self.since_action(change.to).1 > RESPONSE_MS;
        let mut calm: Vec<Change> = mover.changes.iter().filter(is_calm).copied().collect();
        let before = hull(calm.iter().filter(|change| change.to < self.span.input));
        calm.retain(|change| {
            before.is_none_or(|before| before.intersection(change.bounds).is_some())
        });
        let (seen_earlier, seen_later) = (repeated(calm.iter()), repeated(calm.iter().rev()));
        [seen_earlier, seen_later, before]
            .into_iter()
            .flatten()
            .reduce(Rect::union)
            .unwrap_or(mover.bounds)
    }
}

/// All the places of a mover that its first `before` changes show to travel.
fn path(mover: &Mover, before: usize) -> Option<Rect> {
    let (early, area) = (&mover.changes[..before], |change: &Change| change.bounds.area() as f64);
    let usual = median(early.iter().map(area))?;
    let is_step = |change: &&Change| (usual / 2.0..=usual * 2.0).contains(&area(change));
    let travels = hull(early.iter().filter(is_step))?.area() as f64 >= usual * 2.5;
    hull(mover.changes.iter().filter(is_step).chain(early)).filter(|_| travels)
}

/// The box around the changes that lie within what changed well before them, in this order.
fn repeated<'a>(changes: impl Iterator<Item = &'a Change> + Clone) -> Option<Rect> {
    let mut trailing = changes.clone().peekable();
    let (mut seen, mut found) = (None::<Rect>, None::<Rect>);
    for change in changes {
        while let Some(old) = trailing.next_if(|old| (change.to - old.to).abs() >= 1500.0) {
            seen = Some(seen.map_or(old.bounds, |seen| seen.union(old.bounds)));
        }
        if seen.is_some_and(|seen| seen.grown(8).contains(change.bounds)) {
            found = Some(found.map_or(change.bounds, |found| found.union(change.bounds)));
        }
    }
    found
}
