//! A test's inputs, calls and lookups as one list, each with what it takes on trust.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{
    diagnose::{Driver, Verdict},
    geometry::Rect,
    step::StepId,
    timeline::{Action, Call, CallKind, ImageId, Lookup, Timeline},
};

/// A step that finds its element at once is done in less, on a busy machine too.
const HELD_MS: f64 = 600.0;
/// A recorder stamps an error this long after the step that threw it, at most.
const THROWN_MS: f64 = 100.0;
const ERROR: &str = "error";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// An input to an element that it waits for.
    Input,
    /// An input to whatever is at a point.
    Pointer,
    /// An input to whatever has the focus.
    Keys,
    Navigation,
    /// It may change the page, and takes nothing on it for final: a script, or an input elsewhere.
    Change,
    /// It takes what the screen shows for final.
    Read,
    /// It goes on until something holds, and takes nothing from the screen.
    Wait,
    /// An assertion on a value, or an error that the test threw.
    Check,
    Sleep,
    #[default]
    Other,
}

impl Role {
    pub fn acts(self) -> bool {
        matches!(self, Self::Input | Self::Pointer | Self::Keys | Self::Navigation | Self::Change)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Step {
    /// Without its test.
    pub id: StepId,
    /// The lines that led to its own, the nearest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub callers: Vec<String>,
    /// The line of the nearest `test.step` around it, which is not among its callers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub role: Role,
    pub start: f64,
    pub end: f64,
    /// When it acted on the screen, read it, or gave up on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moment: Option<f64>,
    /// The screen that it then had before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<ImageId>,
    /// What it aimed at or found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Rect>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub retries: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<u32>,
    /// Its index among the timeline's actions, and how its own wait ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waited_ms: Option<f64>,
    /// The index of its last try among the timeline's lookups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lookup: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_risky_hit: bool,
}

/// A step by its number among those of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Listed {
    /// Among the timeline's actions.
    Step(usize),
    Lookup(usize),
    /// Among what [`plain_calls`] gives.
    Call(usize),
}

/// The reads, assertions, sleeps, waits and scripts of a test that are no input and no lookup.
pub fn plain_calls(timeline: &Timeline) -> Vec<Step> {
    of(timeline).into_iter().filter(Step::is_plain_call).collect()
}

/// `None` for each of a story's steps that says nothing about the screen.
pub(crate) fn listed(steps: &[Step]) -> impl Iterator<Item = Option<Listed>> {
    let mut calls = 0..;
    steps.iter().map(move |step| match step.is_plain_call() {
        true => calls.next().map(Listed::Call),
        false => step.action.map(Listed::Step).or(step.lookup.map(Listed::Lookup)),
    })
}

impl Step {
    fn is_plain_call(&self) -> bool {
        self.action.or(self.lookup).is_none() && self.role != Role::Other && !self.is_error()
    }

    /// When it used the screen, else when it ended.
    pub fn time(&self) -> f64 {
        self.moment.unwrap_or(self.end)
    }

    /// Whatever was found out about either since.
    pub fn is(&self, other: &Self) -> bool {
        self.start == other.start && self.id == other.id
    }

    pub fn gave_up(&self) -> bool {
        self.retries && self.passed != Some(true) && self.moment.is_some()
    }

    /// Whether it stands for an error of the test's own, which no call threw.
    pub fn is_error(&self) -> bool {
        self.id.command == ERROR
    }

    pub fn takes_picture(&self) -> bool {
        matches!(&*self.id.command, "screenshot" | "toHaveScreenshot")
    }

    /// Its own line, and then those that led to it.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &String> {
        self.id.location.iter().chain(&self.callers)
    }

    /// Whether it tried until something held. A load state is reached once for each document, so a
    /// wait for one mostly returns at once.
    pub(super) fn is_waiting(&self) -> bool {
        self.retries && self.passed == Some(true) && self.id.command != "waitForLoadState"
    }

    /// Whether it takes whatever is there, with no element to wait for.
    pub(super) fn is_blind(&self) -> bool {
        matches!(self.role, Role::Pointer | Role::Keys) || self.role == Role::Read && !self.retries
    }

    /// Whether it matters to it where things are, and not only what they say.
    pub(super) fn minds_motion(&self) -> bool {
        self.role == Role::Pointer
            || self.takes_picture()
            || matches!(&*self.id.command, "boundingBox" | "evaluate")
    }

    /// Whether it looks only once, but had to wait for its element first.
    pub(super) fn was_held(&self) -> bool {
        let waits_for_element = matches!(self.role, Role::Input | Role::Read) && !self.retries;
        waits_for_element && self.moment.is_some_and(|moment| moment - self.start >= HELD_MS)
    }

    fn of_action(index: usize, action: &Action, driver: Driver) -> Self {
        let Action { command, label, location, .. } = action.clone();
        let moment = action.input_time();
        // Only a locator is written as a call.
        let has_locator =
            driver == Driver::Playwright && label.as_ref().is_some_and(|it| it.ends_with(')'));
        let role = match &*command {
            "goto" | "reload" | "goBack" | "goForward" => Role::Navigation,
            "exec" | "focusApplication" => Role::Change,
            _ if has_locator => Role::Input,
            "type" | "pressKeys" | "keyDown" | "keyUp" => Role::Keys,
            _ => Role::Pointer,
        };
        let point = action.point.map(|it| Rect::new(it.x as u32, it.y as u32, 1, 1));
        Self {
            id: StepId { command, label, location, ..StepId::default() },
            callers: action.callers.clone(),
            role,
            start: action.called_at.map_or(moment, |called| called.min(moment)),
            end: action.t,
            moment: Some(moment),
            place: if has_locator { action.target.or(point) } else { point.or(action.target) },
            action: Some(index),
            ..Self::default()
        }
    }

    fn of_call(call: &Call, recorded_until: f64) -> Self {
        let Call { command, label, location, callers, retries, limit_ms, passed, found, .. } =
            call.clone();
        let end = call.end.unwrap_or(recorded_until).max(call.t);
        let role = match call.kind {
            CallKind::Sleep => Role::Sleep,
            CallKind::Other if call.changes => Role::Change,
            CallKind::Group | CallKind::Other => Role::Other,
            _ if call.elsewhere && !retries => Role::Other,
            _ if call.read_at().is_some() => Role::Read,
            _ if retries => Role::Wait,
            CallKind::Assert => Role::Check,
            _ => Role::Other,
        };
        let gave_up = (retries && passed != Some(true) && !call.elsewhere).then_some(end);
        Self {
            id: StepId { command, label, location, ..StepId::default() },
            callers,
            role,
            start: call.t,
            end,
            moment: call.at.filter(|_| role != Role::Other).or(gave_up),
            retries,
            limit_ms,
            passed,
            found,
            ..Self::default()
        }
    }

    /// A lookup is one try. Outside any call, it is all that is known of one.
    fn of_lookup(lookup: &Lookup) -> Self {
        let Lookup { t, command, description, location, passed, .. } = lookup.clone();
        let id = StepId { command, label: Some(description), location, ..StepId::default() };
        Self { id, start: t, end: t, passed, ..Self::default() }
    }

    fn add_try(&mut self, index: usize, lookup: &Lookup) {
        (self.lookup, self.place) = (Some(index), lookup.boxes.first().copied());
        if self.role != Role::Wait || self.id.command == lookup.command {
            (self.role, self.moment) = (Role::Read, Some(lookup.t));
        }
    }
}

/// In the order of their starts.
pub(super) fn of(timeline: &Timeline) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut polling_until = f64::NEG_INFINITY;
    for call in timeline.calls.iter().filter(|call| call.kind != CallKind::Group) {
        let step = Step::of_call(call, timeline.end);
        // How often a poll repeats what is inside it differs from run to run.
        if !(call.retries && step.start < polling_until && step.end <= polling_until) {
            polling_until = if call.retries { step.end } else { polling_until };
            steps.push(step);
        }
    }
    let calls = steps.len();
    for (index, lookup) in timeline.lookups.iter().enumerate() {
        let started = steps[..calls].partition_point(|step| step.start <= lookup.t);
        let around = started.checked_sub(1).filter(|&at| lookup.t <= steps[at].end);
        let at = around.unwrap_or_else(|| {
            steps.push(Step::of_lookup(lookup));
            steps.len() - 1
        });
        steps[at].add_try(index, lookup);
    }
    let driver = Driver::of(timeline);
    steps.extend(
        timeline.actions.iter().enumerate().map(|(at, it)| Step::of_action(at, it, driver)),
    );
    let groups = timeline.calls.iter().filter(|call| call.kind == CallKind::Group);
    let groups: HashSet<_> = groups.filter_map(|call| call.location.as_ref()).collect();
    for step in &mut steps {
        let around: Vec<_> = step.callers.extract_if(.., |line| groups.contains(&*line)).collect();
        step.group = around.into_iter().next();
    }
    steps.sort_by(|a, b| a.start.total_cmp(&b.start).then(a.end.total_cmp(&b.end)));
    steps
}

/// The step at which the run failed. Where no step did, one is added for the test's own error.
pub(super) fn mark_failure(timeline: &Timeline, steps: &mut Vec<Step>) -> Option<usize> {
    let has_failed = |step: &Step| step.passed == Some(false);
    let Some(failure) = &timeline.failure else {
        timeline.passed.filter(|passed| !passed)?;
        let last_read = || steps.iter().rposition(|step| step.role == Role::Read);
        let known = steps.iter().rposition(has_failed).or_else(last_read);
        return Some(known.unwrap_or_else(|| add_error(steps, timeline.end, None)));
    };
    let is_then = |step: &Step| (step.start - 1.0..=step.end + THROWN_MS).contains(&failure.t);
    let is_there = |step: &Step| {
        step.id.location.as_ref().zip(failure.location.as_ref()).is_none_or(|(a, b)| a == b)
    };
    let never_ended = |step: &Step| step.passed.is_none() && step.role != Role::Other;
    let that_is = |has_its_fate: &dyn Fn(&Step) -> bool| {
        steps.iter().rposition(|step| is_then(step) && is_there(step) && has_its_fate(step))
    };
    // TestDriver's `find` returns when it finds nothing, and the error comes from a later line.
    let last = steps.iter().rposition(|step| step.start <= failure.t);
    let known = (that_is(&has_failed).or(last.filter(|&at| has_failed(&steps[at]))))
        .or_else(|| that_is(&never_ended));
    Some(known.unwrap_or_else(|| add_error(steps, failure.t, failure.location.clone())))
}

fn add_error(steps: &mut Vec<Step>, t: f64, location: Option<String>) -> usize {
    let at = steps.partition_point(|step| step.start <= t);
    // With no read on record since the last input, the error itself is all that saw the screen.
    let has_read =
        steps[..at].iter().rev().take_while(|it| !it.role.acts()).any(|it| it.role == Role::Read);
    let error = Step {
        id: StepId { command: ERROR.into(), location, ..StepId::default() },
        role: if has_read { Role::Check } else { Role::Read },
        start: t,
        end: t,
        moment: (!has_read).then_some(t),
        passed: Some(false),
        ..Step::default()
    };
    steps.insert(at, error);
    at
}
