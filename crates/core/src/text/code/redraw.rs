//! What TestDriver takes today: its three switches, and waits of the test's own.

use std::collections::BTreeMap;

use super::{
    call::Call,
    snippet::{Snippet, heading, listing},
};
use crate::{
    diagnose::{Driver, StepReport, Verdict, Viewpoint, WaitReport},
    options::Switches,
    settings::{Rule, Settings, StepSettings},
};

/// How long the SDK's `find` goes on looking, and its pause between two tries.
const FIND_TIMEOUT_MS: f64 = 10_000.0;
const FIND_PAUSE_MS: f64 = 5000.0;

pub(super) fn snippets(settings: &Settings, calls: &[Call]) -> Vec<Snippet> {
    // Settings that the SDK takes replace the test's waits. With any others, those stay as they are.
    let viewpoint =
        if settings.needs_waiter() { Viewpoint::Recorded } else { Viewpoint::of(settings) };
    let (mut too_soon, mut switched) = (Vec::new(), Vec::new());
    for call in calls {
        let overrides = call.overrides.filter(|_| viewpoint == Viewpoint::WhatIf);
        let waits = call.reports.iter().filter_map(|&it| Some((it, it.counted(viewpoint)?)));
        let mut waits = waits.filter(|(_, wait)| wait.rule() != Some(Rule::Steady));
        match waits.clone().find(|(_, wait)| wait.verdict == Verdict::Early) {
            Some((report, wait)) => too_soon.push(wait_for_result(report, wait)),
            None => switched
                .extend(waits.find_map(|(report, wait)| own_switches(report, wait, overrides))),
        }
    }
    let client = calls.iter().find_map(|call| match call.slowest().driver {
        Driver::TestDriver { client } => Some(client),
        Driver::Playwright => None,
    });
    let parts = [
        (
            "For the client",
            "TestDriver lets you turn the wait and its two checks on or off, and nothing else.",
            for_client(settings, client),
        ),
        (
            "After single commands",
            "find() tries again only every 5 s, and returns without an error when it finds nothing.",
            listing(too_soon.into_iter()),
        ),
        (
            "For single commands",
            "Spread it into your own call's options, as in { ...yourOptions, ...noRedraw }. A click or hover takes \
             options only as testdriver.click({ x, y }), and an element's takes none. The SDK reads redraw there but \
             its types lack it, hence Object().",
            for_commands(switched),
        ),
    ];
    let snippet = |(title, note, code): (&str, &str, Option<String>)| {
        Some(Snippet { title: title.into(), needs_waiter: false, note: note.into(), code: code? })
    };
    parts.into_iter().filter_map(snippet).collect()
}

/// The screen check and the network check.
type Checks = (bool, bool);

/// A name for a constant, and the `redraw` option that it holds.
fn redraw_option(checks: Checks) -> (&'static str, &'static str) {
    match checks {
        (false, false) => ("noRedraw", "{ enabled: false }"),
        (false, true) => ("networkRedraw", "{ screenRedraw: false, networkMonitor: true }"),
        (true, false) => ("screenRedraw", "{ thresholds: { network: false } }"),
        (true, true) => ("fullRedraw", "{ thresholds: { network: true } }"),
    }
}

/// A check that the settings leave unset stays as the what-if had it.
fn for_client(settings: &Settings, client: Option<Switches>) -> Option<String> {
    settings.screen.or(settings.network).filter(|_| settings.rule == Rule::TestDriver)?;
    let (screen, network) = client.map_or((true, false), Switches::checks_if_waiting);
    let (_, redraw) =
        redraw_option((settings.screen.unwrap_or(screen), settings.network.unwrap_or(network)));
    Some(format!(
        "// Spread it into your own options: TestDriver(context, {{ ...yourOptions, ...clientRedraw }})\n\
         const clientRedraw = {{ redraw: {redraw} }};"
    ))
}

/// With the tuner's safety margin, and rounded up.
fn with_margin(ms: f64) -> f64 {
    ((ms * 1.5 + 200.0) / 100.0).ceil() * 100.0
}

fn wait_for_result(report: &StepReport, wait: &WaitReport) -> String {
    let ready_ms = report.ready.response_ms();
    let missing_ms = ((with_margin(ready_ms) - wait.ended_ms.min(ready_ms)) / 100.0).ceil() * 100.0;
    let timeout = Some(missing_ms + FIND_PAUSE_MS).filter(|&needed| needed > FIND_TIMEOUT_MS);
    let options = timeout.map_or(String::new(), |timeout| format!(", {{ timeout: {timeout} }}"));
    format!(
        "{} ends too soon. After it, add:\n\
         if (!(await testdriver.find(\"something that shows only once it is done\"{options})).found())\n  \
         throw new Error(\"Its result did not show\");\n\
         // Where there is nothing to find: await testdriver.wait({missing_ms});",
        heading(&report.id)
    )
}

/// The checks that a step should have, and a comment that says why.
fn own_switches(
    report: &StepReport,
    wait: &WaitReport,
    overrides: Option<&StepSettings>,
) -> Option<(Checks, String)> {
    let (checks, why) = match wait.verdict {
        Verdict::NoChange => ((false, false), "the wait sees no change, and can only time out"),
        Verdict::NetworkNeverSettled if wait.checks_screen() => {
            ((true, false), "the network never settles")
        }
        _ if overrides.is_some_and(|own| own.screen.or(own.network).is_some()) => {
            ((wait.checks_screen(), wait.checks_network()), "it has checks of its own")
        }
        _ => return None,
    };
    let mut comment = format!("{}: {why}.", heading(&report.id));
    let ready_ms = report.ready.response_ms();
    if wait.verdict == Verdict::NoChange && ready_ms > 0.0 {
        comment +=
            &format!("\n//   After it, add: await testdriver.wait({});", with_margin(ready_ms));
    }
    Some((checks, comment))
}

/// One constant for each set of checks, under the steps that need it.
fn for_commands(steps: Vec<(Checks, String)>) -> Option<String> {
    let mut by_checks = BTreeMap::<Checks, Vec<String>>::new();
    steps.into_iter().for_each(|(checks, why)| by_checks.entry(checks).or_default().push(why));
    listing(by_checks.into_iter().filter_map(|(checks, comments)| {
        let (name, redraw) = redraw_option(checks);
        let comments = listing(comments.into_iter())?;
        Some(format!("{comments}\nconst {name} = Object({{ redraw: {redraw} }});"))
    }))
}
