//! Decides whether the last changes of a step are still its effect.
//!
//! A large change is content, and counts. A small one counts if something ties it to the action:
//! it follows closely on the input or on another change, or it shows an answer. What trails the
//! effect and leaves no trace does not.

use super::{
    findings::{Incidental, IncidentalKind},
    observed::Observed,
};
use crate::{
    frames::Paused,
    geometry::{Rect, Size},
    measure::{
        footage::{Footage, Span},
        history::{BURST_GAP_MS, Change, LIGHTEST_CHANGE, Trail, touch},
        meter::Meter,
        motion::{Patch, are_small, is_small},
        traffic::FOLLOWS_MS,
    },
};

/// What is left once the changes that trail a step's effect are taken off its end.
#[derive(Default)]
pub(super) struct Trailing {
    pub incidental: Vec<Incidental>,
    /// The last small change that nothing ties to the action.
    pub undecided: Option<Change>,
}

enum Tie {
    Effect,
    /// And so is all else in its place from this time on.
    Incidental(IncidentalKind, f64),
    Undecided,
}

pub(super) struct TrailingJudge<'a> {
    pub span: Span,
    pub screen: Size,
    pub footage: &'a Footage,
    pub observed: &'a Observed,
}

impl TrailingJudge<'_> {
    /// Works back from the last change, until one is the action's.
    pub fn trim(&self, meter: &mut Meter, effects: &mut Vec<Change>) -> Result<Trailing, Paused> {
        let mut trailing = Trailing::default();
        while let Some(&last) = effects.last() {
            let trail = self.whole_of(last, effects);
            match self.judge(meter, trail, effects)? {
                Tie::Effect => break,
                Tie::Incidental(kind, from) => {
                    trailing.incidental.push(Incidental { region: trail.bounds, kind });
                    effects.retain(|it| it.to < from || !trail.bounds.contains(it.bounds));
                }
                Tie::Undecided => _ = trailing.undecided.get_or_insert(last),
            }
            effects.retain(|change| ![last.trail, trail.first.trail].contains(&change.trail));
        }
        Ok(trailing)
    }

    /// The trail of a change, or of what moves around it: a toast's text goes with its frame.
    fn whole_of(&self, last: Change, changes: &[Change]) -> &Trail {
        let trails = &self.observed.history.trails;
        let own = &trails[last.trail];
        let meanwhile = changes.iter().rev().take_while(|it| it.to >= own.first.to);
        let around = (meanwhile.map(|it| &trails[it.trail])).filter(|it| {
            it.bounds.contains(own.bounds)
                && self.is_aside(it.bounds)
                && own.last.to - it.last.to <= BURST_GAP_MS
        });
        around.max_by_key(|it| it.bounds.area()).unwrap_or(own)
    }

    /// `trail` is that of the last of the changes.
    fn judge(&self, meter: &mut Meter, trail: &Trail, changes: &[Change]) -> Result<Tie, Paused> {
        let is_content =
            |frame: &[Change]| !are_small(frame.iter().map(|it| it.bounds), self.screen);
        let is_answer = |it: &Change| self.observed.answer_before(it.from, it.to).is_some();
        let mut frames = changes.chunk_by(|a, b| a.to == b.to).rev();
        let last_frame = frames.next().unwrap_or_default();
        let is_small = is_small(trail.bounds, self.screen) && !is_content(last_frame);
        let ends_with_answer = last_frame.iter().any(is_answer);
        let follows = |earlier: Option<&Change>| {
            trail.first.from - earlier.map_or(self.span.start, |it| it.to) <= FOLLOWS_MS
        };
        let mut earlier = changes.iter().filter(|it| it.to < trail.first.to);
        let is_late = !follows(earlier.clone().next_back());
        // A toast's own timer bar runs until it leaves.
        let is_alone = !follows(earlier.rfind(|it| !trail.bounds.contains(it.bounds)));

        let trails_effect = is_alone || is_small && frames.any(is_content);
        if trails_effect && is_small && self.is_replayed(trail) {
            return Ok(Tie::Incidental(IncidentalKind::Replayed, trail.first.to));
        }
        if trails_effect
            && !ends_with_answer
            && self.is_aside(trail.bounds)
            && let Some(tie) = self.leaves(meter, trail, changes)?
        {
            return Ok(tie);
        }
        let is_untied = is_late && !ends_with_answer && !is_answer(&trail.first);
        Ok(if is_small && is_untied { Tie::Undecided } else { Tie::Effect })
    }

    /// A toast keeps out of the way. A dialog that closes by itself was holding things up.
    fn is_aside(&self, bounds: Rect) -> bool {
        let middle = Rect::new(self.screen.width / 2, self.screen.height / 2, 1, 1);
        bounds.area() * 10 <= self.screen.area() && !bounds.contains(middle)
    }

    /// Decoration plays for the same time whenever it plays. A spinner turns for as long as needed.
    fn is_replayed(&self, trail: &Trail) -> bool {
        let length = |it: &Trail| it.last.to - it.first.to;
        let is_same = |other: &Trail| {
            other != trail
                && other.bounds.grown(4).contains(trail.last.bounds)
                && trail.bounds.grown(4).contains(other.bounds)
                && (length(other) - length(trail)).abs() <= BURST_GAP_MS
        };
        length(trail) > BURST_GAP_MS * 2.0 && self.observed.history.near(trail.bounds).any(is_same)
    }

    /// If it put back what was there before it, or before the last such thing to come there.
    fn leaves(
        &self,
        meter: &mut Meter,
        trail: &Trail,
        changes: &[Change],
    ) -> Result<Option<Tie>, Paused> {
        if self.restores(meter, trail, trail)? {
            return Ok(Some(Tie::Incidental(IncidentalKind::Pulse, trail.first.to)));
        }
        let earlier = &self.observed.history.trails[..trail.first.trail];
        let came = earlier.iter().rfind(|it| it.covers(trail.bounds));
        let Some(came) = came else { return Ok(None) };
        // To undo an earlier step's change may be all that this action does.
        let may_be_the_effect = came.first.to < self.span.input
            && changes.iter().all(|change| trail.bounds.contains(change.bounds));
        let tie = match may_be_the_effect {
            true => Tie::Undecided,
            false => Tie::Incidental(IncidentalKind::Left, came.last.to.next_up()),
        };
        Ok(self.restores(meter, came, trail)?.then_some(tie))
    }

    /// Whether the place of `last` looks after it as it did before `first`.
    fn restores(&self, meter: &mut Meter, first: &Trail, last: &Trail) -> Result<bool, Paused> {
        let shots = self.footage.at(first.first.to.next_down()).zip(self.footage.at(last.last.to));
        let Some((before, after)) = shots.map(|(a, b)| (a.frame, b.frame)) else {
            return Ok(false);
        };
        let motion = meter.motion(before.image, after.image, before.lossy, self.screen)?;
        let trace = (last.first.weight.max(last.last.weight) / 2).min(LIGHTEST_CHANGE * 2);
        let is_left = |patch: &Patch| patch.weight >= trace && touch(patch.bounds, last.bounds, 0);
        Ok(motion.is_some_and(|motion| !motion.patches.iter().any(is_left)))
    }
}
