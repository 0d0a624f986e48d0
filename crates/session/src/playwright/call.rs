//! One call of the test, and the record that it makes.

use stillframe_core::timeline::{self, CallKind};

use super::{
    part::Part,
    vocabulary::{Meaning, Role},
};
use crate::{Record, Secrets, record::Action};

/// A page object's helper in a helper in a step in a test needs half as many.
const MOST_CALLERS: usize = 8;
/// An input and the reply to its call are about three repaints apart.
const UNHEARD_INPUT_MS: f64 = 50.0;

#[derive(Clone)]
pub struct Call {
    /// The browser's, else the runner's.
    pub part: Part,
    /// The runner's, where the browser has one too.
    pub step: Option<Part>,
    /// It is inside `expect.poll` or `toPass`, or is one.
    is_polled: bool,
}

impl Call {
    pub fn new(part: Part, step: Option<Part>) -> Self {
        Self { part, step, is_polled: false }
    }

    /// Whether a session has it.
    pub fn has_meaning(&self) -> bool {
        self.part.meaning.is_some()
    }

    fn role(&self) -> Option<Role> {
        self.part.meaning.as_ref().map(|meaning| meaning.role)
    }

    /// An assertion on a value takes no time, unless it polls. Then it repeats what starts inside it.
    pub fn start_inside(&mut self, running: &mut Self) {
        if matches!(running.role(), Some(Role::AssertValue { .. })) && self.has_meaning() {
            (self.is_polled, running.is_polled) = (true, true);
        }
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        [&self.part].into_iter().chain(&self.step)
    }

    fn is_first_half(&self) -> bool {
        self.part.meaning.as_ref().is_some_and(|meaning| meaning.is_first_half)
    }

    pub fn end(&self) -> Option<f64> {
        let step_end =
            self.step.as_ref().and_then(|step| step.end).filter(|_| self.is_first_half());
        self.part.end.map(|end| step_end.map_or(end, |step_end| step_end.max(end)))
    }

    /// The kind of its error. A group only passes on that of a call inside it.
    pub fn error(&self) -> Option<&str> {
        let error = self.parts().find_map(|part| part.error.as_deref());
        error.filter(|_| self.role() != Some(Role::Group))
    }

    pub fn places(&self) -> &[String] {
        self.parts().map(|part| &*part.places).find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// When its input began, and when the wait for the screen starts. `None` for a call that is no
    /// input, or never found its element.
    pub fn input_times(&self) -> Option<(f64, f64)> {
        let part = &self.part;
        let end = self.end().filter(|_| self.error().is_none());
        if !part.is_input() || end.is_none() && part.selector.is_some() && part.input_at.is_none() {
            return None;
        }
        // Where the input was not heard, it came once the element was there.
        let found_at = part.end.filter(|_| part.selector.is_some());
        let lead_ms = if self.is_first_half() { 0.0 } else { UNHEARD_INPUT_MS };
        let input =
            part.input_at.or(found_at.map(|at| at - lead_ms)).unwrap_or(0.0).max(part.start);
        Some((input, part.input_done.or(end).unwrap_or(input).max(input)))
    }

    /// Whether the browser may show something else than the page while it runs.
    pub fn takes_screenshot(&self) -> bool {
        matches!(self.command(), "screenshot" | "toHaveScreenshot")
    }

    pub fn command(&self) -> &str {
        // In older versions, only the runner names an assertion's matcher.
        let commands = self.parts().filter_map(|part| Some(&*part.meaning.as_ref()?.command));
        commands.min_by_key(|&command| command == "expect").unwrap_or_default()
    }

    /// Where it navigates to.
    pub fn address(&self, secrets: &Secrets) -> Option<String> {
        self.part.url.as_ref().map(|url| secrets.scrub_address(url))
    }

    /// Tests often look for the text that they typed, which would bring it back in a selector.
    pub fn label(&self, secrets: &Secrets) -> Option<String> {
        let locator = self.parts().filter_map(|part| part.locator.as_ref()).last();
        let texts = [self.part.detail.as_ref(), locator.or(self.part.selector.as_ref())];
        let scrubbed = texts.into_iter().flatten().map(|text| secrets.scrub(text));
        scrubbed.chain(self.address(secrets)).reduce(|label, part| format!("{label} {part}"))
    }

    /// Its line in the session of one page. `time` puts a time on that session's clock.
    pub fn record(
        &self,
        page: &str,
        secrets: &Secrets,
        time: &dyn Fn(f64) -> f64,
    ) -> Option<Record> {
        let &Meaning { role, .. } = self.part.meaning.as_ref()?;
        let elsewhere = self.part.page.as_ref().is_some_and(|own| own != page);
        let (command, label) = (self.command().to_owned(), self.label(secrets));
        let mut places = self.places().iter().cloned();
        let (location, callers) = (places.next(), places.take(MOST_CALLERS).collect());
        let input = self.input_times();
        if let Some((input, done)) = input.filter(|_| !elsewhere) {
            return Some(Record::Action(Box::new(Action {
                t: time(done),
                command,
                label,
                location,
                callers,
                called_at: Some(time(self.part.start)),
                input_at: Some(time(input)),
                point: self.part.point,
                target: self.part.target,
                ..Action::default()
            })));
        }

        let (start, end) = (self.part.start, self.end());
        // A read waits for its element, if it has one, and then looks once.
        let read_at = self.part.end.filter(|_| self.part.error.is_none() && !self.is_polled);
        let (kind, at, retries, changes) = match (role, input) {
            (_, Some((input, _))) => (CallKind::Other, Some(input), false, true),
            (Role::Input | Role::Wait, _) => (CallKind::Wait, None, true, false),
            (Role::Read, _) => (CallKind::Read, read_at, false, false),
            (Role::Script, _) => {
                // What it changes can show before it returns.
                let at = if self.is_first_half() { read_at } else { read_at.and(Some(start)) };
                (CallKind::Read, at, false, at.is_some())
            }
            (Role::Assert, _) => (CallKind::Assert, None, true, false),
            (Role::CompareScreenshot, _) => (CallKind::Assert, read_at, true, false),
            (Role::AssertValue { polls }, _) => (CallKind::Assert, None, polls, false),
            (Role::Sleep, _) => (CallKind::Sleep, None, false, false),
            (Role::Group, _) => (CallKind::Group, None, false, false),
            (Role::Change, _) => (CallKind::Other, Some(start), false, !self.is_polled),
        };
        Some(Record::Call(Box::new(timeline::Call {
            t: time(start),
            end: end.map(time),
            kind,
            command,
            label,
            location,
            callers,
            at: at.map(time),
            retries: retries || self.is_polled,
            limit_ms: self.part.limit_ms.filter(|_| retries || kind == CallKind::Sleep),
            passed: end.map(|_| self.parts().all(|part| part.error.is_none())),
            found: self.part.found,
            changes,
            elsewhere,
        })))
    }
}
