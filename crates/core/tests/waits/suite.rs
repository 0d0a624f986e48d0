//! Writes a test's run line by line, over a drawn film.

use serde_json::Value;
use stillframe_core::{
    races::{Findings, Story, find_all},
    settings::Settings,
    timeline::{Action, Call, CallKind, Failure, Request, Test},
};

use crate::drawing::*;

/// Times count from [`ACTION_AT`], and each step is on the next line of `a.spec.ts`.
pub struct Run {
    pub film: Film,
    line: u32,
}

impl Run {
    /// It passes, and its recording ends at `end`.
    pub fn playwright(end: f64, page: impl Fn(f64) -> Vec<Shape>) -> Self {
        let mut film = Film::sampled(50.0, ACTION_AT + end, page);
        let timeline = &mut film.timeline;
        (timeline.options, timeline.passed) = (Value::Null, Some(true));
        timeline.producer = Some("stillframe/playwright".into());
        timeline.test = Some(Test { file: "a.spec.ts".into(), name: "loads".into() });
        timeline.actions.clear();
        Self { film, line: 0 }
    }

    pub fn still(end: f64) -> Self {
        Self::playwright(end, |_| page(Some(2)))
    }

    fn next_line(&mut self) -> Option<String> {
        self.line += 1;
        Some(format!("a.spec.ts:{}", self.line))
    }

    pub fn input(mut self, t: f64, command: &str, label: &str) -> Self {
        let (label, location) = (Some(label.into()), self.next_line());
        let action = Action {
            t: ACTION_AT + t,
            command: command.into(),
            label,
            location,
            ..Action::default()
        };
        self.film.timeline.actions.push(action);
        self
    }

    pub fn click(self, t: f64) -> Self {
        let label = format!("locator('#{}')", self.line + 1);
        self.input(t, "click", &label)
    }

    pub fn call(mut self, (from, until): (f64, f64), command: &str, call: Call) -> Self {
        let (t, end, location) = (ACTION_AT + from, Some(ACTION_AT + until), self.next_line());
        self.film.timeline.calls.push(Call {
            t,
            end,
            command: command.into(),
            location,
            passed: Some(true),
            ..call
        });
        self
    }

    pub fn sleep(self, from: f64, ms: f64) -> Self {
        self.call(
            (from, from + ms),
            "sleep",
            Call { kind: CallKind::Sleep, limit_ms: Some(ms), ..Call::default() },
        )
    }

    /// A `count`, and an assertion on it.
    pub fn count(self, t: f64, found: u32) -> Self {
        let (at, label) = (Some(ACTION_AT + t + 5.0), Some("locator('li')".into()));
        self.call(
            (t, t + 5.0),
            "count",
            Call { kind: CallKind::Read, at, label, found: Some(found), ..Call::default() },
        )
        .call(
            (t + 6.0, t + 7.0),
            "toBe",
            Call { kind: CallKind::Assert, ..Call::default() },
        )
    }

    pub fn expect(self, span: (f64, f64), limit_ms: f64) -> Self {
        let call = Call {
            kind: CallKind::Assert,
            retries: true,
            limit_ms: Some(limit_ms),
            ..Call::default()
        };
        self.call(span, "toBeVisible", call)
    }

    /// Such as "GET /api/orders". It is open for good where `end` is infinite.
    pub fn request(mut self, what: &str, t: f64, end: f64) -> Self {
        let (method, path) = what.split_once(' ').unwrap();
        let end = Some(ACTION_AT + end).filter(|end| end.is_finite());
        let request = Request {
            t: ACTION_AT + t,
            answered_at: end,
            end,
            method: method.into(),
            url: format!("http://shop{path}"),
            resource: "fetch".into(),
            status: end.and(Some(200)),
            ..Request::default()
        };
        self.film.timeline.requests.push(request);
        self
    }

    pub fn with_last_request(mut self, change: impl Fn(&mut Request)) -> Self {
        change(self.film.timeline.requests.last_mut().unwrap());
        self
    }

    /// At its last call.
    pub fn fails(mut self) -> Self {
        let timeline = &mut self.film.timeline;
        let call = timeline.calls.last_mut().unwrap();
        (call.passed, timeline.passed) = (Some(false), Some(false));
        timeline.failure = Some(Failure {
            t: call.t,
            message: "It failed".into(),
            location: call.location.clone(),
        });
        self
    }

    pub fn story(mut self) -> Story {
        self.film.timeline.requests.sort_by(|a, b| a.t.total_cmp(&b.t));
        self.film.story()
    }

    pub fn among(self, others: impl IntoIterator<Item = Self>) -> Findings {
        let stories: Vec<_> = [self].into_iter().chain(others).map(Self::story).collect();
        find_all(&Vec::from_iter(&stories)).swap_remove(0)
    }

    pub fn alone(self) -> Findings {
        self.among([])
    }
}

impl Film {
    pub fn story(&self) -> Story {
        let (mut analyser, reports) = (self.analyser(), self.reports(&Settings::default()));
        let aftermath = |step| analyser.aftermath(&self.timeline, step).unwrap();
        let aftermaths: Vec<_> = (0..reports.len()).map(aftermath).collect();
        Story::new(&self.timeline, reports.iter().zip(&aftermaths))
    }
}
