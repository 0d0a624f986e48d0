//! Settings and findings as code to paste into a test.
//!
//! A recording holds only part of each call: no typed text, and few of its options. So no snippet
//! writes a call of the user's. It says what to add to the user's own line, or to wrap round it.

mod cache;
mod call;
mod late;
pub mod playwright;
mod redraw;
mod snippet;
mod waiter;

pub use self::{
    cache::{for_cached_call, for_cached_client},
    snippet::{Crop, Snippet, quoted},
};
use crate::{
    diagnose::{Driver, StepReport},
    races::{Findings, Race},
    settings::Settings,
};

/// First what the runner takes as it is, and then what needs `settle`. Each run is its reports and
/// its findings. Unless the settings are for `steady`, the reports must have been made with them.
pub fn export(settings: &Settings, runs: &[(&[StepReport], &Findings)]) -> Vec<Snippet> {
    let (playwright, testdriver): (Vec<_>, Vec<_>) = call::of_runs(settings, runs)
        .into_iter()
        .partition(|call| call.worst().report.driver == Driver::Playwright);

    let (raced, unraced): (Vec<_>, Vec<_>) =
        playwright.iter().partition(|it| it.worst().race.is_some());
    let fixes =
        raced.iter().filter_map(|call| Some(for_race(call.worst().race?, call.worst().run)));
    let mut snippets: Vec<_> = fixes.take(snippet::MOST_STEPS).collect();
    snippets.extend(waiter::for_playwright(settings, &unraced));
    if !testdriver.is_empty() || playwright.is_empty() {
        snippets.extend(redraw::snippets(settings, &testdriver));
        snippets
            .extend(settings.needs_waiter().then(|| waiter::for_testdriver(settings, &testdriver)));
    }
    snippets
}

/// The best fix that can be written without the test's source. `run` is that of the race.
pub fn for_race(race: &Race, run: usize) -> Snippet {
    match race.driver {
        Driver::Playwright => playwright::snippet(race),
        Driver::TestDriver { .. } => late::for_race(race, run),
    }
}
