//! Decides from a cell's history whether it changes regardless of the action.
//!
//! Ambient motion keeps going, where a spinner stops. And it keeps its own time, where a table
//! that changes after every click does not.

use super::{
    findings::{Ambient, AmbientKind},
    observed::{LONGEST_PAUSE_MS, Observed},
};
use crate::{
    geometry::Size,
    measure::{
        footage::Span,
        history::{BACKGROUND_MS, BURST_GAP_MS, Change, Place, Visit, touch},
        motion::is_stage,
        stats::median,
    },
};

/// No action explains a change this long after it. It is the SDK's timeout.
const IDLE_MS: f64 = 5000.0;
/// An action explains this many visits to one cell: a placeholder, and what replaces it.
const VISITS_OF_AN_ACTION: usize = 2;
/// One visit that no action explains may be a page that was still loading.
const FEWEST_WITNESSES: usize = 2;
/// What the action set going must last this long to be taken never to stop. Most spinners are
/// gone by then.
const ENDLESS_MS: f64 = 4000.0;
/// A timer keeps its beat to within a frame of a 20 Hz capture, and a little more.
const BEAT_SLACK_MS: f64 = 60.0;

pub(super) struct AmbientJudge<'a> {
    pub span: Span,
    pub screen: Size,
    pub observed: &'a Observed,
}

impl AmbientJudge<'_> {
    /// What moves by itself during the step, and all else that changed from the input on.
    pub fn sift(&self) -> (Vec<Ambient>, Vec<Change>) {
        let (span, history) = (self.span, &self.observed.history);
        let mut ambient: Vec<Ambient> = Vec::new();
        let mut is_left_out = Vec::new();
        for trail in &history.trails {
            let kind = match trail.is_caret {
                true => Some(AmbientKind::Caret),
                false if trail.last.to < span.input - BACKGROUND_MS => None,
                false => {
                    let is_page = is_stage(trail.last.bounds, self.screen);
                    let fewest = FEWEST_WITNESSES * if is_page { 2 } else { 1 };
                    history.judge_cells(trail.bounds, |place| self.kind_of(place, fewest))
                }
            };
            is_left_out.push(kind.is_some());
            let is_shown = trail.last.to >= span.input - BACKGROUND_MS
                && trail.first.to < span.horizon
                && (!trail.is_caret
                    || history
                        .trails
                        .iter()
                        .any(|it| it != trail && it.is_caret && it.bounds == trail.bounds));
            let Some(kind) = kind.filter(|_| is_shown) else { continue };
            let touched = ambient.extract_if(.., |it| touch(it.region, trail.bounds, 4));
            let joined = touched.fold(Ambient { region: trail.bounds, kind }, |a, b| {
                let kind = if a.region.area() > b.region.area() { a.kind } else { b.kind };
                Ambient { region: a.region.union(b.region), kind }
            });
            ambient.push(joined);
        }
        let counts = |change: &&Change| change.to >= span.input && !is_left_out[change.trail];
        (ambient, self.observed.changes.iter().filter(counts).copied().collect())
    }

    fn kind_of(&self, place: &Place, fewest: usize) -> Option<AmbientKind> {
        let (span, observed, first) = (self.span, self.observed, place.first());
        let step_end = span.horizon.min(observed.seen_until).max(span.start);
        let longest_pause = place.longest_pause();
        let watched_ms = span.input - observed.seen_from.unwrap_or(span.input);
        if first.start >= span.input && watched_ms > longest_pause {
            let is_endless = place.last().end - first.start >= ENDLESS_MS
                && step_end - place.last().end <= longest_pause + BURST_GAP_MS + first.blur
                && (longest_pause * 4.0 <= place.last().end - first.start
                    || self.beat(place).is_some());
            return is_endless.then_some(AmbientKind::Started);
        }
        let runs_throughout = |visit: &Visit| {
            visit.start < span.input - BURST_GAP_MS
                && visit.end >= step_end - BURST_GAP_MS - visit.blur
                && visit.end - visit.start >= 2.0 * BURST_GAP_MS
        };
        if place.visits.iter().any(runs_throughout) {
            return Some(AmbientKind::Continuous);
        }
        let periodic = self
            .beat(place)
            .filter(|_| place.visits.len() >= fewest)
            .map(|period_ms| AmbientKind::Periodic { period_ms });
        let irregular = (self.witnesses(place) >= fewest).then_some(AmbientKind::Irregular);
        periodic.or(irregular).filter(|_| place.goes_on_at(step_end))
    }

    /// The number of actions before a visit, and the time since the last of them.
    fn since_action(&self, visit: &Visit) -> (usize, f64) {
        let inputs = &self.observed.inputs;
        let step = inputs.partition_point(|&input| input <= visit.start);
        (step, step.checked_sub(1).map_or(f64::INFINITY, |last| visit.start - inputs[last]))
    }

    fn by_step<'v>(&self, place: &'v Place) -> impl Iterator<Item = &'v [Visit]> {
        place.visits.chunk_by(|a, b| self.since_action(a).0 == self.since_action(b).0)
    }

    /// How many visits no action explains. None do unless one came before this step's action.
    fn witnesses(&self, place: &Place) -> usize {
        let unexplained = |visits: &[Visit]| {
            let soon = visits.iter().filter(|visit| self.since_action(visit).1 <= IDLE_MS);
            visits.len() - soon.count().min(VISITS_OF_AN_ACTION)
        };
        let mut steps = self.by_step(place);
        let is_established = steps.any(|it| it[0].start < self.span.input && unexplained(it) > 0);
        if is_established { self.by_step(place).map(unexplained).sum() } else { 0 }
    }

    /// The period of visits that keep a beat which the actions do not share.
    fn beat(&self, place: &Place) -> Option<f64> {
        let (seen_from, visits) = (self.observed.seen_from?, &place.visits[..]);
        // A visit that the footage cuts into has no known start.
        let is_cut = visits.len() > 2 && visits[0].start - seen_from <= BURST_GAP_MS;
        let gaps = || visits[usize::from(is_cut)..].windows(2).map(|it| it[1].start - it[0].start);
        let period = median(gaps())?;
        let slack = BEAT_SLACK_MS + median(visits.iter().map(|visit| visit.blur))?;
        // A beat is missed where it falls into a larger change.
        let is_on_beat = |gap: f64| (gap - (gap / period).round().max(1.0) * period).abs() <= slack;
        let is_regular = gaps().filter(|&gap| is_on_beat(gap)).count() * 4 >= gaps().count() * 3;

        if let [first, second] = *visits {
            return self.are_turns(first, second, slack).then_some(period);
        }
        let delays: Vec<f64> = self.by_step(place).map(|it| self.since_action(&it[0]).1).collect();
        let prompt = visits.iter().filter(|it| self.since_action(it).1 <= BURST_GAP_MS).count();
        let drifts =
            visits.len() > 3 && delays.iter().any(|it| (it - delays[0]).abs() > period / 4.0);
        let is_off_the_actions = self.by_step(place).any(|it| it.len() > VISITS_OF_AN_ACTION)
            || prompt * 3 <= visits.len() && (drifts || delays.iter().any(|&it| it > IDLE_MS));
        (is_regular && is_off_the_actions).then_some(period)
    }

    /// Any two visits are evenly spaced. They are a beat only if the footage has no room for a
    /// third, nothing caused them, and the second does not undo the first, as a toast's would.
    fn are_turns(&self, first: Visit, second: Visit, slack: f64) -> bool {
        let (observed, period) = (self.observed, second.start - first.start);
        let is_unasked = observed.knows_network
            && self.since_action(&first).1 > BURST_GAP_MS
            && first.weight != second.weight
            && period >= LONGEST_PAUSE_MS
            && [first, second]
                .iter()
                .all(|it| observed.answer_before(it.start - it.blur, it.start).is_none());
        observed.seen_from.is_some_and(|from| first.start - period < from + slack)
            && second.start + period + slack > observed.seen_until
            && (self.since_action(&first).1 > IDLE_MS || is_unasked)
    }
}
