//! What changed after a step, and whose it was.

use super::observed::{Busy, LONGEST_PAUSE_MS, Observed, UNRELATED_MS};
use crate::{
    geometry::Size,
    measure::{
        footage::Span,
        history::{BURST_GAP_MS, Change, Trail},
        motion::is_small,
    },
};

/// What begins this soon after an input is that input's, whatever else was going on.
const PROMPT_MS: f64 = 300.0;

pub(super) struct Later<'a> {
    changes: Vec<Change>,
    observed: &'a Observed,
    span: Span,
}

impl<'a> Later<'a> {
    /// Takes what follows the next input, or a long stillness, off the end of `changes`.
    pub fn split_off(changes: &mut Vec<Change>, observed: &'a Observed, span: Span) -> Self {
        let mut last = span.start;
        let is_own = |change: &&Change| {
            let answered =
                observed.busy.iter().filter(|busy| busy.from <= last + UNRELATED_MS / 2.0);
            let awaited = answered.map(|busy| busy.to).fold(last, f64::max);
            last = change.to;
            change.to < span.horizon && change.from - awaited <= UNRELATED_MS
        };
        let own = changes.iter().take_while(is_own).count();
        Self { changes: changes.split_off(own), observed, span }
    }

    /// Until when nothing at all changed.
    pub fn still_until(&self) -> f64 {
        self.changes.first().map_or(self.observed.seen_until, |change| change.from)
    }

    /// Until when nothing changed but what came with later inputs.
    pub fn unexplained_from(&self) -> f64 {
        self.unprompted().next().map_or(self.observed.seen_until, |change| change.from)
    }

    pub fn unprompted(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|it| !self.is_prompt(self.trail(it).first))
    }

    /// Until when the step's effect is seen to go on past the next input: as the answer to the
    /// request that was then `open`, or as motion that does not break off.
    pub fn outlasting(&self, open: Option<Busy>, screen: Size) -> Option<f64> {
        let (Span { input, horizon, .. }, observed) = (self.span, self.observed);
        // The answer may be to a later request, or to none if an old one was only inferred.
        let request = open.filter(|busy| {
            busy.sent_at < horizon
                && (observed.is_counted || horizon - busy.sent_at < LONGEST_PAUSE_MS)
        });
        let shows_answer = |change: &&Change| {
            let answer = observed.answer_before(change.from, change.to).zip(request);
            self.trail(change).first == **change
                && !self.is_prompt(**change)
                && answer.is_some_and(|(at, busy)| at > horizon && at <= busy.to)
        };
        let mut going_on = (self.changes.iter())
            .filter(|it| (input..horizon - BURST_GAP_MS).contains(&self.trail(it).first.to));
        // The next action may move a large thing on, so only a spinner is followed to its end.
        let spinner = going_on.clone().rfind(|it| is_small(self.trail(it).bounds, screen));
        let answer = self.changes.iter().find(shows_answer);
        let last = answer.or(spinner).or_else(|| going_on.find(|it| it.from > horizon));
        last.map(|change| change.from).filter(|&from| from > horizon)
    }

    fn trail(&self, change: &Change) -> &Trail {
        &self.observed.history.trails[change.trail]
    }

    /// Whether it came with an input after this step's.
    fn is_prompt(&self, change: Change) -> bool {
        let input = self.observed.inputs.iter().rfind(|&&input| input <= change.to);
        input.is_some_and(|&input| input > self.span.input && change.from - input <= PROMPT_MS)
    }
}
