//! What one run did, asked for and showed, without its pixels.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    loads::{self, Load, LoadKind},
    motions::{Aftermath, Motion},
    steps::{self, Role, Step},
};
use crate::{
    diagnose::{Driver, StepReport, Viewpoint},
    geometry::Size,
    step::test_name,
    timeline::{Test, Timeline},
};

/// One page of one run. Steps, loads and motions are in time order, and name steps by index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Story {
    /// That of its test. Runs with the same name and page are held against each other.
    pub name: String,
    pub page: u32,
    pub test: Option<Test>,
    /// The sessions of one run's pages share it.
    pub started_at: Option<String>,
    pub attempt: Option<u32>,
    pub driver: Driver,
    pub screen: Size,
    pub passed: Option<bool>,
    /// The step at which it failed.
    pub failed: Option<usize>,
    pub error: Option<String>,
    pub steps: Vec<Step>,
    pub loads: Vec<Load>,
    pub motions: Vec<Motion>,
    /// Whether the lack of a request in it means that there was none.
    pub knows_requests: bool,
    pub end: f64,
}

impl Story {
    /// `actions` has an entry for each of the timeline's.
    pub fn new<'a>(
        timeline: &Timeline,
        actions: impl IntoIterator<Item = (&'a StepReport, &'a Aftermath)>,
    ) -> Self {
        let actions: Vec<_> = actions.into_iter().collect();
        let mut steps = steps::of(timeline);
        let failed = steps::mark_failure(timeline, &mut steps);
        let (mut motions, mut bursts) = (Vec::new(), Vec::new());
        for (cause, step) in steps.iter_mut().enumerate() {
            let shown = timeline.frame_at(step.time().next_down());
            let looked_up = step.lookup.and_then(|at| timeline.lookups[at].image);
            step.image = looked_up.or(shown.map(|frame| frame.image));
            let Some((report, aftermath)) = step.action.and_then(|at| actions.get(at)) else {
                continue;
            };
            let wait = report.counted(Viewpoint::Recorded);
            (step.verdict, step.ready_ms) = (wait.map(|it| it.verdict), report.ready.at);
            step.waited_ms = wait.filter(|it| it.plan.is_some()).map(|it| it.ended_ms);
            motions.extend(aftermath.motions.iter().map(|&motion| Motion { cause, ..motion }));
            bursts.extend(aftermath.bursts.iter().map(|burst| (cause, *burst)));
        }
        let knows_requests = !timeline.requests.is_empty();
        let mut loads = match knows_requests {
            true => loads::of_requests(&timeline.requests, &steps, timeline.end),
            false => loads::of_bursts(&bursts, timeline.end),
        };
        if let Some(failed) = failed {
            loads.iter_mut().for_each(|load| load.stay_open_if_cut_after(steps[failed].end));
        }
        Self {
            name: test_name(timeline),
            page: timeline.page.unwrap_or(1),
            test: timeline.test.clone(),
            started_at: timeline.started_at.clone(),
            attempt: timeline.attempt,
            driver: Driver::of(timeline),
            screen: timeline.resolution,
            passed: failed.map(|_| false).or(timeline.passed),
            failed,
            error: timeline.failure.as_ref().map(|failure| failure.message.clone()),
            loads,
            steps,
            motions,
            knows_requests,
            end: timeline.end,
        }
    }

    /// What tells which run it is a page of.
    pub fn start(&self) -> Option<(&str, u32)> {
        Some((self.started_at.as_deref()?, self.page))
    }

    /// Whether every index in it points at a step. One that was read from a file may not.
    pub fn is_whole(&self) -> bool {
        let causes = self.loads.iter().filter_map(|load| load.cause);
        let mut indices = causes.chain(self.motions.iter().map(|it| it.cause)).chain(self.failed);
        indices.all(|index| index < self.steps.len())
    }

    /// Notes that the cache's answer to one of the timeline's lookups may have been wrong.
    pub fn doubt_lookup(&mut self, lookup: usize) {
        let its = self.steps.iter_mut().filter(|step| step.lookup == Some(lookup));
        its.for_each(|step| step.is_risky_hit = true);
    }

    pub(crate) fn loads_of(&self, cause: usize) -> &[Load] {
        let later = &self.loads[self.loads.partition_point(|it| it.cause < Some(cause))..];
        &later[..later.partition_point(|it| it.cause == Some(cause))]
    }

    pub(super) fn motions_of(&self, cause: usize) -> &[Motion] {
        let later = &self.motions[self.motions.partition_point(|it| it.cause < cause)..];
        &later[..later.partition_point(|it| it.cause == cause)]
    }

    /// The steps before one that can set something going, the nearest first.
    pub(super) fn causes_before(&self, step: usize) -> impl Iterator<Item = usize> {
        (0..step).rev().filter(|&at| self.steps[at].role.acts())
    }

    pub(super) fn between(&self, action: usize, reader: usize) -> &[Step] {
        self.steps.get(action + 1..reader).unwrap_or_default()
    }

    pub(super) fn loads_page(&self, step: usize) -> bool {
        self.steps[step].role == Role::Navigation
            || self.loads_of(step).iter().any(|load| load.kind == LoadKind::Page)
    }

    /// The last sleep since the input before a step.
    pub(super) fn sleep_before(&self, step: usize) -> Option<usize> {
        let mut since_input = (0..step).rev().take_while(|&at| !self.steps[at].role.acts());
        since_input.find(|&at| self.steps[at].role == Role::Sleep)
    }

    /// The last sleep after an action, if no other input follows it before the reader.
    pub(super) fn sleep_between(&self, action: usize, reader: usize) -> Option<usize> {
        let after = (action + 1..reader).take_while(|&at| !self.steps[at].role.acts());
        after.filter(|&at| self.steps[at].role == Role::Sleep).last()
    }

    /// Whether the test waited for something on the screen between two steps, or in the second.
    pub(super) fn waits_between(&self, action: usize, reader: usize) -> bool {
        self.between(action, reader).iter().any(Step::is_waiting) || self.steps[reader].was_held()
    }

    /// The reads whose results an assertion on a value can be about: the last ones before it that
    /// no other such assertion has had its turn at, else those that the last one had.
    pub(super) fn reads_for(&self, check: usize) -> Range<usize> {
        let role = |at: &usize| self.steps[*at].role;
        let Some(last) = (0..check).rfind(|at| role(at) == Role::Read) else { return 0..0 };
        (0..last).rfind(|at| role(at) == Role::Check).map_or(0, |at| at + 1)..last + 1
    }

    /// Whether the failure is a step's own, or that of an assertion on what it read.
    pub(super) fn feeds_failure(&self, step: usize) -> bool {
        self.failed.is_some_and(|failed| match self.steps[failed].role {
            Role::Check => {
                let (read, check) = (&self.steps[step], &self.steps[failed]);
                // A screenshot that is not compared is for a report.
                let fits = !read.takes_picture() || check.id.command == "toMatchSnapshot";
                read.role == Role::Read && fits && self.reads_for(failed).contains(&step)
            }
            _ => step == failed,
        })
    }

    /// Whether a step that tries again was given less time than any other line of the test.
    pub(super) fn has_short_limit(&self, step: usize) -> bool {
        /// What Playwright gives an assertion.
        const USUAL_LIMIT_MS: f64 = 5000.0;
        let own = &self.steps[step];
        let others = self.steps.iter().filter(|it| it.retries && it.id.location != own.id.location);
        let usual = others.filter_map(|it| it.limit_ms).fold(USUAL_LIMIT_MS, f64::min);
        own.retries && own.limit_ms.is_some_and(|limit| limit < usual)
    }
}
