//! What the screen has done since the action, and how long `steady` must see it still for that.
//!
//! The times were chosen on the real programs that `docs/waits.md` lists.

use super::{
    plan::Plan,
    screen_watch::{Counted, ScreenWatch},
};
use crate::{
    geometry::Rect,
    measure::motion::{are_small, is_stage},
};

/// With no counters to go by, the screen may be waiting for an answer, and nothing would tell.
const UNWATCHED_FACTOR: f64 = 4.0 / 3.0;
/// A page that is replaced again after this many rounds of requests is loading in stages, and
/// needs twice the quiet time.
const STAGED_ROUNDS: u32 = 2;
/// A small change within this time of the input often only acknowledges it,
const ACKNOWLEDGED_MS: f64 = 450.0;
/// and needs this much more quiet.
const AFTER_ACKNOWLEDGING_MS: f64 = 250.0;
/// Something small that stops turning needs this much less: what it waited for comes as it stops.
const TURNING_MS: f64 = 200.0;

/// Times count from the action.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    pub changed_at: Option<f64>,
    /// The last change that was no repeat.
    pub advanced_at: Option<f64>,
    has_content: bool,
    sees_traffic: bool,
    quiet_until: f64,
    /// The last page or panel that changed as a whole, and whether it is empty.
    stage: Option<(Rect, bool)>,
    /// The skeleton or blank page that shows, and since when.
    pub skeleton: Option<(Rect, f64)>,
}

impl Progress {
    /// `rounds` of requests have gone out so far, if the network is watched.
    pub fn add(&mut self, changes: &[Counted], plan: &Plan, elapsed: f64, rounds: Option<u32>) {
        let quiet_ms = plan.settings.steady.quiet_ms;
        let is_small = are_small(changes.iter().map(|it| it.patch.bounds), plan.resolution);
        self.sees_traffic = rounds.is_some();
        let is_staged = self.stage.is_some() && rounds >= Some(STAGED_ROUNDS);
        for change in changes {
            let is_first = !self.has_content && !change.is_repeat && elapsed <= ACKNOWLEDGED_MS;
            let needed = match is_small {
                true if change.is_turning => quiet_ms - TURNING_MS.min(quiet_ms / 2.0),
                true if is_first => self.lengthened(quiet_ms + AFTER_ACKNOWLEDGING_MS),
                false if is_staged && !change.is_turning => quiet_ms * 2.0,
                false => self.lengthened(quiet_ms),
                true => quiet_ms,
            };
            self.quiet_until = self.quiet_until.max(elapsed + needed);
            (self.changed_at, self.has_content) = (Some(elapsed), self.has_content || !is_small);
            self.advanced_at = if change.is_repeat { self.advanced_at } else { Some(elapsed) };
        }
    }

    /// Call after [`Self::add`], for a look at which anything changed.
    pub fn find_placeholders(
        &mut self,
        changes: &[Counted],
        screen: &ScreenWatch,
        plan: &Plan,
        elapsed: f64,
    ) {
        let boxes = changes.iter().map(|change| change.patch.bounds);
        // Lines of text go as separate patches, and together they may leave a stage empty.
        let is_large = |&bounds: &Rect| is_stage(bounds, plan.resolution);
        let had_ink = |all: &Rect| is_large(all) && !screen.placeholders_before.is_empty(*all);
        let changed_area: u64 = boxes.clone().map(Rect::area).sum();
        let lines = boxes.clone().reduce(Rect::union).filter(|all| changed_area * 3 >= all.area());
        let stage = boxes.filter(is_large).reduce(Rect::union).or(lines.filter(had_ink));
        let stage = stage.or(self.stage.map(|(stage, _)| stage));
        self.stage = stage.map(|stage| (stage, screen.placeholders.is_empty(stage)));
        let skeleton = screen.placeholders.since(&screen.placeholders_before).filter(|bounds| {
            self.changed_at.is_some() && !bounds.is_covered_by(&plan.settings.ignore)
        });
        self.skeleton = skeleton.map(|bounds| {
            self.skeleton.filter(|&(shown, _)| shown == bounds).unwrap_or((bounds, elapsed))
        });
    }

    fn lengthened(&self, ms: f64) -> f64 {
        if self.sees_traffic { ms } else { (ms * UNWATCHED_FACTOR).round() }
    }

    /// What says that content is still to come: a skeleton, or an empty stage.
    pub fn placeholder(&self) -> Option<Rect> {
        let empty = self.stage.filter(|&(_, is_empty)| is_empty).map(|(stage, _)| stage);
        self.skeleton.map(|(bounds, _)| bounds).or(empty)
    }

    pub fn looks_finished(&self) -> bool {
        self.has_content && self.placeholder().is_none()
    }

    /// What only repeats itself is a loop from this time on. A spinner looks the same, so it
    /// gets twice as long where the screen does not look finished.
    fn loop_at(&self, plan: &Plan) -> f64 {
        let settings = &plan.settings.steady;
        let limit_ms = settings.loop_ms.max(settings.quiet_ms * 2.0);
        self.advanced_at.unwrap_or(0.0) + limit_ms * if self.looks_finished() { 1.0 } else { 2.0 }
    }

    pub fn is_loop(&self, plan: &Plan) -> bool {
        self.loop_at(plan) < self.quiet_until
    }

    /// When the screen will have been still for long enough, unless it changes again.
    pub fn due(&self, plan: &Plan) -> f64 {
        let settings = &plan.settings.steady;
        let held_until = match (self.advanced_at, self.skeleton, self.placeholder()) {
            (None, ..) if plan.screen => {
                self.lengthened(settings.give_up_ms.max(settings.quiet_ms))
            }
            (None, ..) => settings.quiet_ms,
            (_, Some((_, since)), _) => since + settings.placeholder_ms,
            // A finished panel may be sparse too, and counters would show most loading.
            (Some(at), _, Some(empty)) => {
                let share = empty.area() as f64 / plan.resolution.area() as f64;
                at + settings.placeholder_ms * share / if self.sees_traffic { 2.0 } else { 1.0 }
            }
            _ => 0.0,
        };
        self.quiet_until.min(self.loop_at(plan)).max(held_until)
    }
}
