//! What `steady` makes of each screenshot: hindsight's evidence, from the past alone.

use std::rc::Rc;

use super::{plan::Plan, poll::Look};
use crate::{
    frames::Paused,
    measure::{
        history::{BACKGROUND_MS, History, Place, Trail},
        meter::Meter,
        motion::{Patch, is_small},
        placeholder::Placeholders,
        traffic::FOLLOWS_MS,
    },
    timeline::ImageId,
};

/// A change that counts.
#[derive(Clone, Copy)]
pub(super) struct Counted {
    pub patch: Patch,
    /// It is in a place that has already changed alike, as the frames of a loop are.
    pub is_repeat: bool,
    /// It goes on with a motion, or undoes the last change there.
    pub is_turning: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ScreenWatch {
    /// The last look that differed. Comparing with it adds up a slow fade.
    pub anchor: Option<ImageId>,
    history: History,
    /// What was seen to move by itself before the action.
    background: History,
    pub placeholders_before: Rc<Placeholders>,
    pub placeholders: Rc<Placeholders>,
    pub last_look: Option<f64>,
    baseline_at: f64,
}

impl ScreenWatch {
    /// Takes in a look, unless it has no readable image. Gives the changes that count, and how many
    /// pixels changed in all. A pause leaves the state as it was.
    pub fn see(
        &mut self,
        meter: &mut Meter,
        plan: &Plan,
        look: Look,
        is_first_before: bool,
    ) -> Result<Option<(Vec<Counted>, u64)>, Paused> {
        let Some(image) = look.image else { return Ok(None) };
        // What changed while nobody looked is no sign of motion.
        let is_stale = is_first_before && self.last_look.is_some_and(|at| look.t - at > FOLLOWS_MS);
        let anchor = self.anchor.filter(|_| !is_stale);
        let motion = meter.motion(anchor.unwrap_or(image), image, look.lossy, plan.resolution)?;
        let Some(motion) = motion else { return Ok(None) };
        if anchor.is_none() || !motion.patches.is_empty() {
            self.placeholders = meter.placeholders(image, plan.resolution)?;
            self.anchor = Some(image);
        }
        if is_first_before {
            self.history.retain(|trail| look.t - trail.last.to <= BACKGROUND_MS);
        }
        let from = self.last_look.replace(look.t).unwrap_or(look.t);
        let counted =
            motion.patches.iter().filter_map(|&patch| self.count(patch, plan, from, look.t));
        Ok(Some((counted.collect(), motion.pixels())))
    }

    /// Whether something moved at the last look that is not yet known to move by itself.
    pub fn sees_new_motion(&self, plan: &Plan) -> bool {
        let is_known =
            |place: &Place| (place.last().end - place.first().start >= FOLLOWS_MS).then_some(());
        self.history.trails.iter().any(|trail| {
            Some(trail.last.to) == self.last_look
                && !trail.is_caret
                && !trail.bounds.is_covered_by(&plan.settings.ignore)
                && self.history.judge_cells(trail.bounds, is_known).is_none()
        })
    }

    pub fn start(&mut self, plan: &Plan) {
        self.baseline_at = self.last_look.unwrap_or(f64::NEG_INFINITY);
        self.background = self.history.clone();
        let (history, now) = (&self.history, self.baseline_at);
        self.background.retain(|trail| {
            // One change is not enough: the action's own effect may be in the same place.
            let fewest = if is_small(trail.bounds, plan.resolution) { 2 } else { 3 };
            let keeps_moving = |place: &Place| {
                let frames: u32 = place.visits.iter().map(|visit| visit.frames).sum();
                (frames >= fewest && place.goes_on_at(now)).then_some(())
            };
            history.judge_cells(trail.bounds, keeps_moving).is_some()
        });
        self.history = self.background.clone();
        self.placeholders_before = self.placeholders.clone();
    }

    /// What the action moved is no evidence of ambient motion for the next wait.
    pub fn forget_effects(&mut self) {
        let mut history = std::mem::take(&mut self.history);
        history.retain(|trail| self.is_ambient(trail));
        self.history = history;
    }

    fn count(&mut self, patch: Patch, plan: &Plan, from: f64, to: f64) -> Option<Counted> {
        // A page that comes in the place of the last one is new, unless it follows closely.
        let was_there = |trail: &&Trail| {
            trail.first.to <= from
                && trail.covers(patch.bounds)
                && (is_small(patch.bounds, plan.resolution) || from - trail.last.to <= FOLLOWS_MS)
        };
        let earlier = self.history.near(patch.bounds).rfind(was_there).map(|trail| trail.last);
        let lightest = u64::from(plan.settings.steady.min_pixels);
        let change = self.history.add(from, to, patch, lightest)?;
        let trail = &self.history.trails[change.trail];
        let is_left_out = patch.weight < lightest
            || trail.is_caret
            || self.is_ambient(trail)
            || patch.bounds.is_covered_by(&plan.settings.ignore);
        let is_turning = earlier.is_some_and(|it| {
            it.trail == change.trail || (it.bounds, it.weight) == (change.bounds, change.weight)
        });
        (!is_left_out).then_some(Counted { patch, is_repeat: earlier.is_some(), is_turning })
    }

    fn is_ambient(&self, trail: &Trail) -> bool {
        trail.first.to <= self.baseline_at
            || self.background.judge_cells(trail.first.bounds, |_| Some(())).is_some()
    }
}
