//! A page's requests, each with the step that sent it.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{motions::Burst, steps::Step};
use crate::{
    measure::stats::median,
    timeline::{Request, RequestFailure, is_error},
};

/// An input and the request that it sends are stamped by different processes.
const CLOCK_SLACK_MS: f64 = 20.0;
/// Requests for one address that are closer than this were asked for together.
const SHORTEST_POLL_MS: f64 = 300.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoadKind {
    Page,
    #[default]
    Data,
    Script,
    /// An image, a font or a style sheet. It changes only how the page looks.
    Looks,
    /// Something that the byte counters show.
    Bytes,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Load {
    /// The last step to act before it was sent.
    pub cause: Option<usize>,
    pub kind: LoadKind,
    pub method: String,
    pub path: String,
    pub start: f64,
    /// When it was answered in full, or given up. `None` if the recording ended first.
    pub end: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<RequestFailure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<f64>,
    /// The page asks for it again and again, or keeps it open, whatever the test does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_routine: bool,
}

impl Load {
    /// Its path, with `*` for each part that is made of data.
    pub fn pattern(&self) -> String {
        self.parts().collect::<Vec<_>>().join("/")
    }

    fn parts(&self) -> impl Iterator<Item = &str> {
        let is_data = |part: &str| {
            let digits = part.bytes().filter(u8::is_ascii_digit).count();
            let is_hex = part.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
            let is_hidden = part.contains("[secret]") || part.contains("[typed ");
            digits > 0 && (digits == part.len() || is_hex && part.len() >= 8) || is_hidden
        };
        self.path.split('/').map(move |part| if is_data(part) { "*" } else { part })
    }

    pub(crate) fn asks_as(&self, other: &Self) -> bool {
        self.method == other.method && self.parts().eq(other.parts())
    }

    pub fn writes(&self) -> bool {
        matches!(&*self.method, "POST" | "PUT" | "PATCH" | "DELETE")
    }

    pub fn is_aborted(&self) -> bool {
        self.failure == Some(RequestFailure::Aborted)
    }

    /// Once a test has failed, its teardown may stop the server.
    pub(super) fn stay_open_if_cut_after(&mut self, t: f64) {
        if self.failure == Some(RequestFailure::Failed) && self.end.is_some_and(|end| end > t) {
            (self.failure, self.end) = (None, None);
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        is_error(self.failure, self.status)
    }

    /// When its answer had come. `None` if it never did.
    pub(super) fn answered(&self) -> Option<f64> {
        self.end.filter(|_| !self.is_aborted())
    }

    pub(super) fn is_open_at(&self, t: f64) -> bool {
        self.start < t && self.end.is_none_or(|end| end > t)
    }

    /// How long it took, at least.
    pub(super) fn took_ms(&self, recorded_until: f64) -> f64 {
        self.end.unwrap_or(recorded_until) - self.start
    }
}

pub(super) fn of_requests(requests: &[Request], steps: &[Step], recorded_until: f64) -> Vec<Load> {
    let acting = steps.iter().enumerate().filter(|(_, step)| step.role.acts());
    let from = |step: &Step| (step.moment.unwrap_or(step.start) - CLOCK_SLACK_MS).max(step.start);
    let inputs: Vec<_> = acting.map(|(index, step)| (from(step), index)).collect();
    let mut sent = 0;
    let load = |request: &Request| {
        sent += inputs[sent..].iter().take_while(|input| input.0 <= request.t).count();
        Load {
            cause: sent.checked_sub(1).map(|last| inputs[last].1),
            kind: match &*request.resource {
                "document" => LoadKind::Page,
                "script" => LoadKind::Script,
                "fetch" | "xhr" | "" => LoadKind::Data,
                _ => LoadKind::Looks,
            },
            method: request.method.clone(),
            path: request.path().into(),
            start: request.t,
            end: request.end,
            status: request.status,
            failure: request.failure,
            bytes: None,
            // An answer that has begun and does not end is a stream.
            is_routine: request.answered_at.is_some() && request.end.is_none(),
        }
    };
    let mut loads: Vec<_> = requests.iter().filter(|it| !it.background).map(load).collect();
    mark_polls(&mut loads, steps, recorded_until);
    loads
}

pub(super) fn of_bursts(bursts: &[(usize, Burst)], recorded_until: f64) -> Vec<Load> {
    let load = |&(cause, Burst { from, to, rx }): &(usize, Burst)| Load {
        cause: Some(cause),
        kind: LoadKind::Bytes,
        start: from,
        end: Some(to).filter(|&to| to < recorded_until),
        bytes: Some(rx),
        ..Load::default()
    };
    bursts.iter().map(load).collect()
}

fn mark_polls(loads: &mut [Load], steps: &[Step], recorded_until: f64) {
    let mut by_address = HashMap::<_, Vec<usize>>::new();
    for (index, load) in loads.iter().enumerate().filter(|(_, it)| it.kind == LoadKind::Data) {
        by_address.entry((load.method.clone(), load.pattern())).or_default().push(index);
    }
    let pages: HashSet<_> =
        loads.iter().filter(|it| it.kind == LoadKind::Page).map(|it| it.cause).collect();
    for indices in by_address.into_values() {
        let alike: Vec<_> = indices.iter().map(|&index| &loads[index]).collect();
        // Each page opens a long poll anew, and it is never answered.
        let is_held = alike.windows(2).any(|pair| pair[0].cause != pair[1].cause)
            && alike.iter().all(|it| it.answered().is_none() && pages.contains(&it.cause));
        if !is_held && !is_poll(&alike, steps) {
            continue;
        }
        // An input may ask for what the page also polls. It stands out if it is prompt, and slow.
        let usual_ms = median(alike.iter().map(|load| load.took_ms(recorded_until))).unwrap_or(0.0);
        for index in indices {
            let load = &mut loads[index];
            let is_slow = load.took_ms(recorded_until) >= usual_ms * 4.0 + 1000.0;
            load.is_routine |= !is_slow || delay_after_input(load, steps) > SHORTEST_POLL_MS;
        }
    }
}

fn delay_after_input(load: &Load, steps: &[Step]) -> f64 {
    load.start - load.cause.and_then(|at| steps[at].moment).unwrap_or(0.0)
}

/// Whether the requests for one address keep a beat that the inputs do not share, or follow on each
/// other with no input between.
fn is_poll(loads: &[&Load], steps: &[Step]) -> bool {
    let gaps = || loads.windows(2).map(|pair| pair[1].start - pair[0].start);
    let period = median(gaps()).unwrap_or(0.0);
    let on_beat = gaps().filter(|gap| (gap - period).abs() <= period / 4.0).count();
    let delay = |load: &&Load| delay_after_input(load, steps);
    let drifts = loads.iter().any(|load| (delay(load) - delay(&loads[0])).abs() > period / 4.0);
    let has_beat = on_beat >= 2 && on_beat * 4 >= gaps().count() * 3 && period >= SHORTEST_POLL_MS;

    let is_repeat = |pair: &&[&Load]| {
        pair[0].cause == pair[1].cause && pair[1].start - pair[0].start >= SHORTEST_POLL_MS
    };
    let repeats = loads.windows(2).filter(is_repeat).count();
    has_beat && drifts || repeats >= 2 && repeats * 3 >= loads.len()
}
