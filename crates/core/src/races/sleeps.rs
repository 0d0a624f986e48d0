//! Sleeps that went on after the page had come to rest.

use serde::{Deserialize, Serialize};

use super::{
    steps::{Role, Step},
    story::Story,
};

/// Less is not worth an edit.
const LEAST_IDLE_MS: f64 = 200.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IdleSleep {
    pub step: Step,
    /// How much of its end had no change on the screen and no open request.
    pub idle_ms: f64,
    /// The step after it tries again by itself, or waits for its element on a page that never moved.
    pub precedes_retry: bool,
}

pub(super) fn idle(story: &Story) -> Vec<IdleSleep> {
    let idle = |(at, step): (usize, &Step)| {
        let action = story.causes_before(at).next()?;
        let loads = story.loads_of(action).iter().filter(|it| !it.is_routine);
        let loads = loads.map(|it| (it.start, it.end.unwrap_or(f64::INFINITY)));
        let motions = story.motions_of(action).iter().map(|it| (it.first, it.last.1));
        let busy = loads.chain(motions).filter(|&(from, _)| from < step.end);
        let idle_ms = step.end - busy.map(|(_, to)| to).fold(step.start, f64::max);
        let precedes_retry = story.steps.get(at + 1).is_some_and(|next| {
            next.is_waiting() || next.role == Role::Input && idle_ms >= step.end - step.start
        });
        (idle_ms >= LEAST_IDLE_MS).then(|| IdleSleep {
            step: step.clone(),
            idle_ms,
            precedes_retry,
        })
    };
    story
        .steps
        .iter()
        .enumerate()
        .filter(|(_, it)| it.role == Role::Sleep)
        .filter_map(idle)
        .collect()
}
