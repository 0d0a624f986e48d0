//! What would mend a race, at which of the test's lines, and how to make it happen every time.

use serde::{Deserialize, Serialize};

use super::{
    loads::{Load, LoadKind},
    motions::Motion,
    steps::{Role, Step},
    story::Story,
    suspect::Suspect,
};
use crate::{diagnose::Driver, timeline::Test};

/// Twice what Playwright gives an assertion, and a third of what it gives a test.
const LEAST_TIMEOUT_MS: f64 = 10_000.0;
/// A slowed request outlasts the step that it races by half again, and by this much.
const PROOF_MARGIN_MS: f64 = 1500.0;

/// Lines are `file:line`, in the function where the action and its reader part ways.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    /// The best first. The last can always be written.
    pub remedies: Vec<Remedy>,
    pub action: Option<String>,
    pub is_in_helper: bool,
    /// The sleep that any remedy makes needless.
    pub sleep: Option<String>,
    pub timeout_ms: f64,
    /// How long the action took to have its effect, at least.
    pub needed_ms: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Remedy {
    /// Before the read, repeat it until the assertion at `check` holds. It needs the source.
    Poll { read: String, check: String },
    /// Before the read, assert on its locator what passing runs found.
    Expect { locator: String, found: u32 },
    /// Repeat these lines until they pass.
    Repeat { from: String, to: String },
    /// Let the step at this line keep trying for longer.
    Longer(String),
    /// Wait for the page that the action loads.
    PageLoad,
    /// Wait for a request's answer, and for the page to draw it if the reader needs that.
    Response { method: String, pattern: String, is_drawn: bool },
    /// Have TestDriver look for this until it is there.
    Find(String),
    /// The same for a claim about the screen.
    AwaitClaim(String),
    /// Wrap the action in `settle`, which must sit out a still screen for this long.
    Settle { pause_ms: f64 },
}

impl Fix {
    pub(super) fn new(
        story: &Story,
        suspect: Suspect,
        usual_result: Option<u32>,
        proof: Option<&Proof>,
        late: &[&Motion],
    ) -> Self {
        let (action, reader) = (&story.steps[suspect.action], &story.steps[suspect.reader]);
        let shared = shared_depth(action, reader);
        let line = |step: &Step| step.lines().rev().nth(shared).cloned();
        // A sleep inside a helper of its own serves other callers too.
        let sleep = story.sleep_between(suspect.action, suspect.reader).map(|at| &story.steps[at]);
        let sleep = sleep.filter(|it| it.callers.len() == shared).and_then(line);
        let answered = suspect.load.map(|load| load.end.unwrap_or(story.end));
        let over = late
            .iter()
            .map(|it| it.last.1)
            .chain(answered)
            .chain(reader.moment)
            .fold(action.end, f64::max);
        let slowest_ms = (over - action.end).max(proof.map_or(0.0, |proof| proof.delay_ms));

        let mut remedies = match story.driver {
            Driver::Playwright => {
                let retrying = retrying(story, suspect.reader, usual_result);
                retrying.into_iter().chain(awaiting(story, suspect, shared)).collect()
            }
            Driver::TestDriver { .. } => Vec::from_iter(looking(story, suspect.reader)),
        };
        remedies.push(Remedy::Settle { pause_ms: longest_pause(story, suspect, over) });
        Self {
            remedies,
            action: line(action),
            is_in_helper: shared > 0,
            sleep,
            timeout_ms: rounded_up(slowest_ms * 2.0, 1000.0).max(LEAST_TIMEOUT_MS),
            needed_ms: over - action.end,
        }
    }
}

fn rounded_up(ms: f64, unit: f64) -> f64 {
    (ms / unit).ceil() * unit
}

/// How many of the outermost lines that led to two steps are the same.
fn shared_depth(a: &Step, b: &Step) -> usize {
    a.callers.iter().rev().zip(b.callers.iter().rev()).take_while(|(a, b)| a == b).count()
}

/// A label with a stand-in for typed text or a secret, or one that was cut, is not the test's own.
fn as_written(step: &Step) -> Option<&String> {
    let is_changed =
        |label: &&String| ["[typed ", "[secret]", "…"].iter().any(|it| label.contains(it));
    step.id.label.as_ref().filter(|label| !is_changed(label))
}

/// The ways to make Playwright's reader try again.
fn retrying(story: &Story, reader: usize, usual_result: Option<u32>) -> Vec<Remedy> {
    let step = &story.steps[reader];
    let Some(read) = step.id.location.clone().filter(|_| !step.takes_picture()) else {
        return Vec::new();
    };
    if step.gave_up() {
        return vec![Remedy::Longer(read)];
    }
    if step.role != Role::Read {
        return Vec::new();
    }
    let next_check =
        || (reader + 1..story.steps.len()).find(|&at| story.steps[at].role == Role::Check);
    let check =
        story.failed.filter(|&at| at != reader && story.feeds_failure(reader)).or_else(next_check);
    let check = check.filter(|&at| story.reads_for(at).contains(&reader));
    let check_line = check.and_then(|at| story.steps[at].id.location.clone());
    let only_reads = check.is_some_and(|at| {
        let mut between = story.between(reader, at).iter();
        story.steps[at].group == step.group
            && between.all(|it| matches!(it.role, Role::Read | Role::Check))
    });
    let lines = check.filter(|_| only_reads).and_then(|at| {
        let shared = shared_depth(step, &story.steps[at]);
        let [from, to] = [step, &story.steps[at]].map(|it| it.lines().rev().nth(shared).cloned());
        Some(Remedy::Repeat { from: from?, to: to? })
    });
    let found = usual_result.or(step.found.filter(|_| story.passed == Some(true)));
    let expect = as_written(step)
        .zip(found)
        .map(|(locator, found)| Remedy::Expect { locator: locator.clone(), found });
    [check_line.map(|check| Remedy::Poll { read, check }), expect, lines]
        .into_iter()
        .flatten()
        .collect()
}

/// A wait for the request, unless it could end on another, or hang on another turn of its line.
fn awaiting(story: &Story, suspect: Suspect, shared: usize) -> Option<Remedy> {
    let load = suspect.load.filter(|load| !load.is_routine && load.kind != LoadKind::Bytes)?;
    let action = &story.steps[suspect.action];
    let line = action.lines().rev().nth(shared);
    let is_on_line = |step: &Step| line.is_some() && step.lines().any(|it| Some(it) == line);
    let before = story.steps[..suspect.action].iter().rev().take_while(|it| is_on_line(it));
    let armed_at = before.last().unwrap_or(action).start;
    let page = story.loads_of(suspect.action).iter().find(|it| it.kind == LoadKind::Page);
    let comes_with_page =
        page.is_some() && load.kind != LoadKind::Data && action.role != Role::Navigation;
    let awaited = page.filter(|_| comes_with_page).unwrap_or(load);

    let moment = story.steps[suspect.reader].moment?;
    let rivals = story.loads.iter().filter(|it| {
        let is_alike = if comes_with_page {
            it.kind == LoadKind::Page && it.cause != awaited.cause
        } else {
            it.asks_as(load) && *it != load
        };
        is_alike && it.start < moment && it.end.is_none_or(|end| end > armed_at)
    });
    let turns =
        story.steps.iter().enumerate().filter(|(_, it)| {
            it.role.acts() && it.id.location == action.id.location && is_on_line(it)
        });
    let always_asks =
        { turns }.all(|(at, _)| story.loads_of(at).iter().any(|it| it.asks_as(awaited)));
    (rivals.count() == 0 && always_asks).then(|| match comes_with_page {
        true => Remedy::PageLoad,
        false => Remedy::Response {
            method: load.method.clone(),
            pattern: load.pattern(),
            is_drawn: story.steps[suspect.reader].role != Role::Navigation,
        },
    })
}

/// What TestDriver's reader missed is the very thing to wait for.
fn looking(story: &Story, reader: usize) -> Option<Remedy> {
    let step = &story.steps[reader];
    let missed = as_written(step).filter(|_| story.feeds_failure(reader))?.clone();
    match &*step.id.command {
        "find" | "findAll" => Some(Remedy::Find(missed)),
        "assert" => Some(Remedy::AwaitClaim(missed)),
        _ => None,
    }
}

/// The longest time before `over` with nothing moving and no request open.
fn longest_pause(story: &Story, suspect: Suspect, over: f64) -> f64 {
    let loads = story
        .loads_of(suspect.action)
        .iter()
        .filter(|it| !it.is_routine && it.kind != LoadKind::Bytes);
    let loads = loads.map(|it| (it.start, it.end.unwrap_or(story.end)));
    let motions = story.motions_of(suspect.action).iter().map(|it| (it.first, it.last.1));
    let mut busy: Vec<_> =
        loads.chain(motions).filter(|span| span.0 <= over).chain([(over, over)]).collect();
    busy.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut until, mut longest) = (story.steps[suspect.action].end, 0.0);
    for (from, to) in busy {
        (longest, until) = (f64::max(longest, from - until), until.max(to));
    }
    // An effect that never showed is later than the recording can say.
    if suspect.load.is_none() && suspect.motion.is_none() { longest * 2.0 } else { longest }
}

/// Which request to hold back, so that the race is lost in every run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub test: Test,
    pub method: String,
    pub pattern: String,
    /// Which of the page's requests that match, from 1. Others may be awaited with a timeout.
    pub nth: usize,
    pub delay_ms: f64,
}

impl Proof {
    pub(super) fn new(story: &Story, suspect: Suspect) -> Option<Self> {
        let test = story.test.clone().filter(|_| story.driver == Driver::Playwright)?;
        let slow = suspect.load.filter(|load| load.kind != LoadKind::Bytes)?;
        // The browser follows a redirect by itself, so it is the first request that can be held.
        let leads_to = |it: &&Load, next: &Load| {
            it.status.is_some_and(|status| (300..400).contains(&status) && status != 304)
                && it.kind == next.kind
                && it.start < next.start
                && it.end.is_some_and(|end| (end - next.start).abs() <= 20.0)
        };
        let redirecting =
            |next: &&Load| story.loads_of(suspect.action).iter().find(|it| leads_to(it, next));
        let load = std::iter::successors(Some(slow), redirecting).last()?;
        let earlier = story.loads.iter().filter(|it| it.start < load.start && it.asks_as(load));
        let lead_ms = story.steps[suspect.reader].moment? - load.start;
        let seen_ms = slow.answered().map_or(0.0, |end| end - load.start);
        Some(Self {
            test,
            method: load.method.clone(),
            pattern: load.pattern(),
            nth: earlier.count() + 1,
            delay_ms: rounded_up((lead_ms.max(0.0) * 1.5 + PROOF_MARGIN_MS).max(seen_ms), 500.0),
        })
    }
}
