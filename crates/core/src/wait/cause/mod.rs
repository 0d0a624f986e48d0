//! Says why a wait got its verdict.

mod early;
mod late;

use super::{
    hindsight::Hindsight,
    machine::WaitPoll,
    meter::Meter,
    plan::Plan,
    replay::Run,
    report::{Cause, CauseKind as Kind, Verdict},
    settings::{Rule, TestDriverSettings},
    words::{count, ms},
};
use crate::{frames::Paused, geometry::Rect};

pub(super) struct Inquiry<'a> {
    pub run: &'a Run,
    pub hindsight: &'a Hindsight,
}

fn cause(kind: Kind, region: Option<Rect>, message: String) -> Cause {
    Cause { kind, message, region }
}

impl Inquiry<'_> {
    pub fn explain(&self, meter: &mut Meter, verdict: Verdict) -> Result<Option<Cause>, Paused> {
        Ok(Some(match (verdict, &self.run.plan) {
            (Verdict::Ok, _) => return Ok(None),
            (Verdict::Unknown, _) => self.missing_evidence(),
            (Verdict::Early, _) => self.early(meter)?,
            (_, None) => {
                let message = "The test has no wait here, so it spent that time on something else.";
                cause(Kind::LateCommand, None, message.into())
            }
            (Verdict::NoChange, Some(plan)) => self.no_change(meter, plan)?,
            (Verdict::NeverStable, Some(plan)) => self.never_stable(plan),
            (Verdict::NetworkNeverSettled, Some(plan)) => self.network(plan),
            (Verdict::Slow, Some(plan)) => self.slow(plan),
        }))
    }

    fn ended_at(&self) -> f64 {
        self.hindsight.span.start + self.run.footage_ms
    }

    /// A time of the session, as the time since the action.
    fn when(&self, t: f64) -> String {
        ms((t - self.hindsight.span.start).max(0.0))
    }

    /// When the screen last changed.
    fn until(&self) -> String {
        let ready = &self.hindsight.ready;
        let at_least = if ready.latest == Some(ready.earliest) { "" } else { "at least " };
        format!("{at_least}{}", ms(ready.earliest))
    }

    fn sdk(&self) -> Option<(&TestDriverSettings, &WaitPoll)> {
        let plan = self.run.plan.as_ref().filter(|p| p.rule() == Rule::TestDriver && p.screen)?;
        Some((&plan.settings.testdriver, self.run.polls.last()?))
    }

    fn missing_evidence(&self) -> Cause {
        if self.run.is_cut_off(self.hindsight.span) {
            let message = "The recording has no end for this wait.";
            return cause(Kind::MissingEvidence, None, message.into());
        }
        let blind = self.run.polls.iter().find(|poll| poll.blind).map(|poll| {
            format!("There is no usable frame for the poll at {}.", ms(poll.status.elapsed))
        });
        let doubt = self.hindsight.ready.doubt.clone();
        let message = [blind, doubt].into_iter().flatten().collect::<Vec<_>>().join(" ");
        match self.hindsight.endless {
            Some((region, _)) => {
                let advice =
                    "A loop looks like a stuck spinner; if it is a loop, ignore that region.";
                cause(Kind::NeverStops, Some(region), format!("{message} {advice}"))
            }
            None => cause(Kind::MissingEvidence, None, message),
        }
    }

    fn largest_ambient(&self) -> Option<Rect> {
        self.hindsight
            .ambient
            .iter()
            .map(|ambient| ambient.region)
            .max_by_key(|region| region.area())
    }

    /// Captures took so long that the rule ran out of time before it could have been met.
    fn slow_capture(&self, plan: &Plan) -> Option<Cause> {
        let needed = if plan.rule() == Rule::TestDriver && plan.screen { 3 } else { 2 };
        let polls = self.run.polls.len();
        let latency = self.run.latency_ms.filter(|&latency| latency > 0.0 && polls < needed)?;
        let message = format!(
            "Each capture took {}, so the {} timeout ran out after {}. The rule needs {needed} to settle.",
            ms(latency),
            ms(plan.timeout_ms),
            count(polls, "poll")
        );
        Some(cause(Kind::SlowCapture, None, message))
    }
}
