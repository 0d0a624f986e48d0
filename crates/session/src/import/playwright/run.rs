//! How a test's run ended, from the runner's log.

use serde_json::Value;
use stillframe_core::timeline::Outcome;

use super::log::places_of;

#[derive(Default)]
pub struct RunEnd {
    pub has_runner: bool,
    /// The types of the test's annotations.
    marks: Vec<String>,
    /// The id of the step that follows the test's body, and whether it is over.
    after_hooks: Option<(Value, bool)>,
    /// Of the first error: whether it is the test's timeout, and its line.
    error: Option<(bool, Option<String>)>,
}

impl RunEnd {
    pub fn add(&mut self, event: &Value) {
        self.has_runner |= event["class"] == "Test";
        let is_titled = |title: &str| event["title"] == title || event["apiName"] == title;
        match (event["type"].as_str().unwrap_or_default(), &mut self.after_hooks) {
            ("context-options", _) => {
                let annotations = event["annotations"].as_array().into_iter().flatten();
                self.marks =
                    annotations.filter_map(|it| Some(it["type"].as_str()?.into())).collect();
            }
            ("before", _) if is_titled("After Hooks") => {
                self.after_hooks = Some((event["callId"].clone(), false));
            }
            ("after", Some((id, is_over))) => *is_over |= event["callId"] == *id,
            ("error", _) if self.error.is_none() => {
                let message = event["message"].as_str().unwrap_or_default();
                let is_timeout =
                    message.lines().next().is_some_and(|it| it.contains("Test timeout"));
                self.error = Some((is_timeout, places_of(&event["stack"]).into_iter().next()));
            }
            _ => {}
        }
    }

    /// `logs_errors` is false for versions in which a log without an error shows nothing.
    pub fn outcome(&self, logs_errors: bool) -> Option<Outcome> {
        let is_marked = |mark: &str| self.marks.iter().any(|it| it == mark);
        let is_whole = logs_errors && matches!(self.after_hooks, Some((_, true)));
        Some(match self.error {
            Some((true, _)) => Outcome::TimedOut,
            Some(_) if is_marked("fail") => Outcome::FailedAsExpected,
            Some(_) => Outcome::Failed,
            None if !is_whole => return None,
            None if is_marked("skip") || is_marked("fixme") => Outcome::Skipped,
            None if is_marked("fail") => Outcome::Failed,
            None => Outcome::Passed,
        })
    }

    /// The `file:line` at which the test failed.
    pub fn location(&self) -> Option<&String> {
        self.error.as_ref()?.1.as_ref()
    }
}

/// Playwright names a run's folder after its test file, and numbers retries. A trace that was moved
/// out of that folder does not say.
pub fn attempt(trace: &str, test_file: &str) -> Option<u32> {
    let folder = trace.rsplit(['/', '\\']).find(|name| !name.is_empty() && *name != "trace.zip")?;
    let retry = folder.split('-').rev().find_map(|part| part.strip_prefix("retry")?.parse().ok());
    let first_word = |name: &str| name.split(['/', '\\', '.', '-']).next().map(str::to_owned);
    let first_try = (first_word(folder) == first_word(test_file)).then_some(0);
    retry.or(first_try).map(|retry: u32| retry.saturating_add(1))
}
