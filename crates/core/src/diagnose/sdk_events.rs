//! Holds a replay of the recorded polls against what the SDK itself reported.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    rule::{Complete, Wait},
    timeline::Action,
};

const SCREEN_FIELDS: [&str; 4] =
    ["diffFromInitial", "diffFromLast", "hasChangedFromInitial", "consecutiveFramesStable"];
const NETWORK_FIELDS: [&str; 3] = ["rxBytes", "txBytes", "settled"];

/// Where the rule, fed the recorded polls, differs from the SDK.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Disagreement {
    /// In a field of `redraw:status`. Polls count from 1.
    Field {
        poll: usize,
        field: String,
        theirs: String,
        ours: String,
    },
    EndsSooner {
        their_polls: usize,
        our_polls: usize,
        at_ms: f64,
    },
    GoesOn {
        their_polls: usize,
    },
    /// One settled, and the other timed out.
    Ending,
}

pub(super) fn reported_end(action: &Action) -> Option<Complete> {
    let event = action.events.iter().find(|event| event.event == "redraw:complete")?;
    Complete::deserialize(&event.data).ok()
}

pub(super) fn disagreements(wait: &Wait, action: &Action) -> Vec<Disagreement> {
    let mut found = Vec::new();
    let statuses = action.events.iter().filter(|event| event.event == "redraw:status");
    for (number, (poll, theirs)) in (1..).zip(wait.polls.iter().zip(statuses)) {
        let ours = poll.status.to_event(&wait.plan);
        // With its network check off, the SDK repeats the bytes of the last wait that had it on.
        let network =
            NETWORK_FIELDS.iter().filter(|_| poll.rx_z.is_some()).map(|name| ("network", name));
        for (part, name) in SCREEN_FIELDS.iter().map(|name| ("redraw", name)).chain(network) {
            let (ours, theirs) = (plain(&ours[part][name]), plain(&theirs.data[part][name]));
            if let Some((ours, theirs)) = ours.zip(theirs).filter(|(ours, theirs)| ours != theirs) {
                let field = format!("{part}.{name}");
                found.push(Disagreement::Field { poll: number, field, theirs, ours });
            }
        }
    }
    let (their_polls, our_polls) = (action.polls.len(), wait.polls.len());
    found.extend(match (wait.complete(), reported_end(action)) {
        (Some(ours), _) if our_polls < their_polls => {
            Some(Disagreement::EndsSooner { their_polls, our_polls, at_ms: ours.time_elapsed })
        }
        (None, Some(_)) => Some(Disagreement::GoesOn { their_polls }),
        (Some(ours), Some(theirs)) if ours.ending() != theirs.ending() => {
            Some(Disagreement::Ending)
        }
        _ => None,
    });
    found
}

/// A number or a boolean as text, so that 0 and 0.0 are equal.
fn plain(value: &Value) -> Option<String> {
    value.as_f64().map(|number| number.to_string()).or(value.as_bool().map(|flag| flag.to_string()))
}
