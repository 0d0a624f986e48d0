//! What the search for any cause starts from.

use super::reason::{Cause, CauseKind as Kind, LastChange, Reason};
use crate::{
    diagnose::{Delay, WaitRun},
    geometry::Rect,
    ready::{Doubt, Hindsight},
    rule::{Plan, WaitPoll},
    settings::{Rule, TestDriverSettings},
};

pub(crate) struct CauseFinder<'a> {
    pub run: &'a WaitRun,
    pub hindsight: &'a Hindsight,
}

impl CauseFinder<'_> {
    /// On the session's clock.
    pub(super) fn ended_at(&self) -> f64 {
        self.hindsight.span.start + self.run.footage_ms
    }

    /// A time of the footage, on the wait's own clock.
    pub(super) fn since_action(&self, t: f64) -> f64 {
        self.delay().elapsed((t - self.hindsight.span.start).max(0.0))
    }

    pub(super) fn delay(&self) -> Delay {
        Delay::new(self.hindsight.ready.response_ms(), self.run.delay_ms)
    }

    pub(super) fn last_change(&self) -> LastChange {
        let ready = &self.hindsight.ready;
        let at_ms = self.delay().elapsed(ready.earliest);
        LastChange { at_ms, is_exact: ready.latest == Some(ready.earliest) }
    }

    /// The constants and the last poll of a wait by the SDK's rule that watched the screen.
    pub(super) fn sdk(&self) -> Option<(&TestDriverSettings, &WaitPoll)> {
        let plan = self.run.plan.as_ref().filter(|p| p.rule() == Rule::TestDriver && p.screen)?;
        Some((&plan.settings.testdriver, self.run.polls.last()?))
    }

    pub(super) fn largest_ambient(&self) -> Option<Rect> {
        let regions = self.hindsight.ambient.iter().map(|ambient| ambient.region);
        regions.max_by_key(|region| region.area())
    }

    pub(super) fn missing_evidence(&self) -> Cause {
        if self.run.is_cut_off(self.hindsight.span) {
            return Cause::new(Kind::MissingEvidence, None, Reason::NoRecordedEnd);
        }
        let endless = self.hindsight.endless.map(|(region, _)| region);
        let reason = Reason::MissingEvidence {
            blind_poll_ms: self.run.polls.iter().find(|it| it.blind).map(|it| it.status.elapsed),
            doubt: self.hindsight.ready.doubt.or(self.hindsight.odd_frame.map(Doubt::OtherSize)),
            may_be_loop: endless.is_some(),
        };
        match (endless, self.hindsight.ready.doubt) {
            (Some(region), _) => Cause::new(Kind::NeverStops, Some(region), reason),
            (_, Some(Doubt::Untied { region, .. })) => {
                Cause::new(Kind::MissingEvidence, Some(region), reason)
            }
            _ => Cause::new(Kind::MissingEvidence, None, reason),
        }
    }

    /// Captures took so long that the rule ran out of time before it could have been met.
    pub(super) fn slow_capture(&self, plan: &Plan) -> Option<Cause> {
        let needed = if plan.rule() == Rule::TestDriver && plan.screen { 3 } else { 2 };
        let (polls, timeout_ms) = (self.run.polls.len(), plan.timeout_ms);
        let latency_ms = self.run.latency_ms.filter(|&latency| latency > 0.0 && polls < needed)?;
        let reason = Reason::CapturesOutlastTimeout { latency_ms, timeout_ms, polls, needed };
        Some(Cause::new(Kind::SlowCapture, None, reason))
    }
}
