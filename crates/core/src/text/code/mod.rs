//! Settings and findings as code to paste into a test.
//!
//! A recording holds only part of each call: no typed text, and few of its options. So no snippet
//! writes a call of the user's. It says what to add to the user's own line, or to wrap round it.

mod cache;
mod call;
mod redraw;
mod snippet;
mod waiter;

pub use self::{
    cache::{for_cached_call, for_cached_client},
    snippet::Snippet,
};
use crate::{
    diagnose::{Driver, StepReport},
    settings::Settings,
};

/// First what TestDriver takes today, and then what needs `settle`. The reports are of one run or
/// of several. Unless the settings are for `steady`, they must have been made with these settings.
pub fn export<'a, Run>(settings: &Settings, runs: impl IntoIterator<Item = Run>) -> Vec<Snippet>
where
    Run: IntoIterator<Item = &'a StepReport>,
{
    let runs: Vec<Vec<&StepReport>> = runs.into_iter().map(Vec::from_iter).collect();
    let (playwright, testdriver): (Vec<_>, Vec<_>) = call::of_runs(settings, &runs)
        .into_iter()
        .partition(|call| call.slowest().driver == Driver::Playwright);

    let mut snippets = Vec::new();
    if !testdriver.is_empty() || playwright.is_empty() {
        snippets.extend(redraw::snippets(settings, &testdriver));
        snippets
            .extend(settings.needs_waiter().then(|| waiter::for_testdriver(settings, &testdriver)));
    }
    snippets
        .extend((!playwright.is_empty()).then(|| waiter::for_playwright(settings, &playwright)));
    snippets
}
