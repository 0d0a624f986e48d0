//! Follows the calls of a test that is running.

use serde::Deserialize;
use serde_json::Value;

use super::{Call, Part};
use crate::{Record, Secrets};

#[derive(Default)]
pub struct LiveCalls {
    running: Vec<Call>,
    /// Those that the latest event ended.
    ended: Vec<Call>,
}

impl LiveCalls {
    /// Takes a `before` event, with its `places`. Gives the command, if it is an input.
    pub fn begin(&mut self, event: &Value) -> Option<String> {
        let part = Part::new(event, Vec::deserialize(&event["places"]).unwrap_or_default());
        let is_its_step = |call: &mut Call| call.part.is_runners && call.part.link == part.link;
        let step = self.running.extract_if(.., is_its_step).next().map(|call| call.part);
        let mut call = Call::new(part, step);
        self.running.iter_mut().for_each(|running| call.start_inside(running));
        let input = call.part.is_input().then(|| call.command().to_owned());
        self.running.push(call);
        input
    }

    /// Takes an `input` or `after` event, which has its `time`. Says whether there are new records.
    pub fn add(&mut self, event: &Value) -> bool {
        let parts = self.running.iter_mut().flat_map(|it| [Some(&mut it.part), it.step.as_mut()]);
        if let Some(part) = parts.flatten().find(|part| event["callId"] == *part.id) {
            part.add(event, event["time"].as_f64().unwrap_or(part.start));
        }
        let is_over = |call: &mut Call| {
            call.part.end.is_some() && call.step.as_ref().is_none_or(|step| step.end.is_some())
        };
        self.ended = self.running.extract_if(.., is_over).filter(Call::has_meaning).collect();
        !self.ended.is_empty()
    }

    /// For the session of one page, from the calls that have just ended.
    pub fn records(&self, page: &str, secrets: &Secrets) -> Vec<Record> {
        records_of(&self.ended, page, secrets)
    }

    /// For a session that stops here.
    pub fn unended(&self, page: &str, secrets: &Secrets) -> Vec<Record> {
        records_of(&self.running, page, secrets)
    }
}

fn records_of(calls: &[Call], page: &str, secrets: &Secrets) -> Vec<Record> {
    calls.iter().filter_map(|call| call.record(page, secrets, &|t| t)).collect()
}
