//! What `steady` makes of a screen that passing runs have shown it before.

use std::{rc::Rc, sync::Arc};

use super::{plan::Plan, poll::LearnedPoll};
use crate::{
    measure::fingerprint::Fingerprint,
    memory::{Lesson, Likeness},
};

/// A screen on the way holds for twice the step's longest time and this much more. It is the one
/// delay that a stale lesson can cost.
const PATIENCE_MS: f64 = 5000.0;
/// A screen that is nearly the ready one must stay still for this long.
const CONFIRMATION_MS: f64 = 200.0;
/// One that is partly ready must stay still for this long, or half that with the network watched.
const LONGEST_PAUSE_MS: f64 = 2000.0;

pub(super) enum Ruling {
    GoOn,
    /// Go on at this time, unless the screen changes.
    GoOnAt(f64),
    /// From then on, stillness decides.
    HoldUntil(f64),
}

/// Times count from the action.
#[derive(Clone, Debug)]
pub(super) struct Recall {
    pub lesson: Arc<Lesson>,
    before: Rc<Fingerprint>,
    /// Since when the screen has looked ready.
    ready_since: Option<f64>,
    /// It has looked ready, and then gone on, as it did in passing runs.
    has_lulled: bool,
}

impl Recall {
    pub fn new(plan: &Plan, before: Rc<Fingerprint>) -> Option<Self> {
        let mut lesson = plan.memory.as_ref()?.recall(&plan.step, &before)?.clone();
        for region in &plan.settings.ignore {
            Arc::make_mut(&mut lesson).leave_out(*region, plan.resolution);
        }
        Some(Self { lesson, before, ready_since: None, has_lulled: false })
    }

    /// `changed_at` is the last change that `steady` counted.
    pub fn observe(
        &mut self,
        plan: &Plan,
        screen: &Fingerprint,
        elapsed: f64,
        changed_at: f64,
    ) -> (LearnedPoll, Ruling) {
        let lesson = &self.lesson;
        let comparison = lesson.compare(&self.before, screen);
        let likeness = comparison.likeness;
        let looks_ready = matches!(likeness, Likeness::Ready | Likeness::Nearly);
        self.has_lulled |= self.ready_since.is_some() && likeness == Likeness::OnTheWay;
        self.ready_since = looks_ready.then(|| self.ready_since.unwrap_or(elapsed));
        let patience_ms = (lesson.slowest_ms * 2.0 + PATIENCE_MS).min(plan.timeout_ms * 0.75);
        let lull_ms = if self.has_lulled { 0.0 } else { lesson.lull_ms * 1.25 };
        let lull_over = self.ready_since.map_or(0.0, |since| since + lull_ms);
        let ruling = match likeness {
            Likeness::New => Ruling::HoldUntil(0.0),
            Likeness::Partly if plan.network => {
                Ruling::HoldUntil(changed_at + LONGEST_PAUSE_MS / 2.0)
            }
            Likeness::Partly => Ruling::HoldUntil(changed_at + LONGEST_PAUSE_MS),
            Likeness::OnTheWay => Ruling::HoldUntil(patience_ms),
            // Nothing tells its ready screen from an action that has yet to show.
            _ if !lesson.has_effect() => Ruling::HoldUntil(lull_over.min(patience_ms)),
            Likeness::Ready if elapsed >= lull_over => Ruling::GoOn,
            Likeness::Ready => Ruling::GoOnAt(lull_over),
            Likeness::Nearly => Ruling::GoOnAt(lull_over.max(changed_at + CONFIRMATION_MS)),
        };
        let unready = lesson.boxes(&comparison, plan.resolution);
        (LearnedPoll { likeness, unready, slowest_ms: lesson.slowest_ms, patience_ms }, ruling)
    }
}
