//! What all pages of a trace share.

use stillframe_core::timeline::{Failure, Outcome};

use super::log::Log;
use crate::{Secrets, playwright::Call};

pub struct Trace<'a> {
    pub logs: &'a [Log],
    pub calls: &'a [Call],
    pub secrets: &'a Secrets,
    /// Its path, and the name to fall back on.
    pub file: &'a str,
    pub name: &'a str,
}

impl Trace<'_> {
    pub fn runners_log(&self) -> Option<&Log> {
        self.logs.iter().find(|log| log.run.has_runner)
    }

    pub fn outcome(&self) -> Option<Outcome> {
        // Logs have named their epoch for nearly as long as they have held the test's errors.
        self.logs.iter().find_map(|log| log.run.outcome(log.epoch.is_some()))
    }

    /// A test may catch an error and go on. So the call that counts is at the line of the test's own
    /// error. Without that, it is the last to fail, if the test failed or did nothing more.
    pub fn failure(&self, outcome: Option<Outcome>) -> Option<Failure> {
        if outcome.is_some_and(|outcome| outcome.passed() != Some(false)) {
            return None;
        }
        let line = self.runners_log().and_then(|log| log.run.location());
        let calls = || self.calls.iter().rev().filter(|call| call.has_meaning());
        let is_at_line = |call: &Call| line.is_none_or(|line| call.places().first() == Some(line));
        let Some(call) = calls().find(|call| call.error().is_some() && is_at_line(call)) else {
            let t = calls().filter_map(Call::end).reduce(f64::max)?;
            return Some(Failure {
                t,
                message: "The test threw an error".into(),
                location: Some(line?.clone()),
            });
        };
        let went_on =
            calls().any(|it| it.input_times().is_some() && it.part.start > call.part.start);
        let target = call.label(self.secrets).map_or(String::new(), |label| format!(" {label}"));
        (outcome.is_some() || !went_on).then(|| Failure {
            t: call.input_times().map_or(call.part.start, |(_, done)| done),
            message: format!(
                "{}{target} failed: {}",
                call.command(),
                call.error().unwrap_or_default()
            ),
            location: call.places().first().cloned(),
        })
    }
}
