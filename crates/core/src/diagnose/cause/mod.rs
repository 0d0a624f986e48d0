//! Finds why a wait got its verdict.

mod early;
mod finder;
mod late;
mod reason;

pub(super) use self::finder::CauseFinder;
pub use self::reason::{
    Cause, CauseKind, LastChange, Meanwhile, Missed, NextChange, Reason, Stillness, UnstablePoll,
};
use super::verdict::Verdict;
use crate::{frames::Paused, measure::Meter};

impl CauseFinder<'_> {
    pub fn find(&self, meter: &mut Meter, verdict: Verdict) -> Result<Option<Cause>, Paused> {
        Ok(Some(match (verdict, &self.run.plan) {
            (Verdict::Ok, _) => return Ok(None),
            (Verdict::Unknown, _) => self.missing_evidence(),
            (Verdict::Early, _) => self.early(meter)?,
            (_, None) => Cause::new(CauseKind::LateCommand, None, Reason::NoWait),
            (Verdict::NoChange, Some(plan)) => self.no_change(meter, plan)?,
            (Verdict::NeverStable, Some(plan)) => self.never_stable(plan),
            (Verdict::NetworkNeverSettled, Some(plan)) => self.network(plan),
            (Verdict::Slow, Some(plan)) => self.slow(plan),
        }))
    }
}
