//! A wait of a TestDriver test's own, after a step whose result came late.

use super::snippet::{Crop, Snippet, heading, quoted};
use crate::{
    diagnose::{StepReport, WaitReport},
    races::{Race, Remedy},
    step::StepId,
    text::numbers::place,
};

/// How long the SDK's `find` goes on looking, and its pause between two tries.
const FIND_TIMEOUT_MS: f64 = 10_000.0;
const FIND_PAUSE_MS: f64 = 5000.0;

/// With the tuner's safety margin, and rounded up.
pub(super) fn with_margin(ms: f64) -> f64 {
    ((ms * 1.5 + 200.0) / 100.0).ceil() * 100.0
}

pub(super) fn for_race(race: &Race, run: usize) -> Snippet {
    let crop = race
        .late
        .and_then(|it| Some(Crop { run, image: it.image?, region: it.region, screen: it.screen }));
    let missing_ms = missing_ms(race.fix.needed_ms, race.action.waited_ms.unwrap_or(0.0));
    let mut snippet = after(&race.action.id, race.fix.remedies.first(), missing_ms, crop);
    snippet
        .code
        .extend(race.fix.sleep.iter().map(|at| format!("\n// Delete the wait at {}.", quoted(at))));
    snippet
}

pub(super) fn for_wait(report: &StepReport, wait: &WaitReport, run: usize) -> Snippet {
    let region = wait.cause.and_then(|cause| cause.region);
    let crop = region.zip(report.ready_image).map(|(region, image)| Crop {
        run,
        image,
        region,
        screen: report.screen,
    });
    after(&report.id, None, missing_ms(report.ready.response_ms(), wait.ended_ms), crop)
}

fn missing_ms(needed_ms: f64, waited_ms: f64) -> f64 {
    ((with_margin(needed_ms) - waited_ms.min(needed_ms)) / 100.0).ceil() * 100.0
}

fn after(action: &StepId, remedy: Option<&Remedy>, missing_ms: f64, crop: Option<Crop>) -> Snippet {
    let timeout = (missing_ms + FIND_PAUSE_MS).max(FIND_TIMEOUT_MS);
    let (note, code) = match remedy {
        Some(Remedy::Find(description)) => (
            "find() tries again only every 5 s, and returns without an error when it finds nothing.".into(),
            format!(
                "if (!(await testdriver.find({}, {{ timeout: {timeout} }})).found())\n  \
                 throw new Error(\"Its result did not show\");",
                quoted(description)
            ),
        ),
        Some(Remedy::AwaitClaim(claim)) => (
            "assert() looks once. waitForImage() looks every 2.5 s until the screen fits the same words.".into(),
            format!("await testdriver.waitForImage({}, {timeout});", quoted(claim)),
        ),
        _ => (
            crop.map_or(String::new(), |crop| format!(
                "What came late is the {}. A find() of that, in your own words, is safer than a \
                 fixed wait.",
                place(crop.region)
            )),
            format!("await testdriver.wait({missing_ms});"),
        ),
    };
    let code = format!("{} ends too soon. After it, add:\n{code}", heading(action));
    Snippet { title: format!("After {}", action.title()), note, code, crop, ..Snippet::default() }
}
