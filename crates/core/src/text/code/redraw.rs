//! What TestDriver takes today: its three switches, and waits of the test's own.

use std::collections::BTreeMap;

use super::{
    call::Call,
    late::{self, with_margin},
    snippet::{MOST_STEPS, Snippet, heading, listing},
};
use crate::{
    diagnose::{Driver, StepReport, Verdict, Viewpoint, WaitReport},
    options::Switches,
    settings::{Rule, Settings, StepSettings},
};

pub(super) fn snippets(settings: &Settings, calls: &[Call]) -> Vec<Snippet> {
    // Settings that the SDK takes replace the test's waits. With any others, those stay as they are.
    let viewpoint =
        if settings.needs_waiter() { Viewpoint::Recorded } else { Viewpoint::of(settings) };
    let (mut too_soon, mut switched) = (Vec::new(), Vec::new());
    for call in calls {
        let overrides = call.overrides.filter(|_| viewpoint == Viewpoint::WhatIf);
        let is_sdks = |wait: &WaitReport| wait.rule() != Some(Rule::Steady);
        let own_wait = call.turns.iter().find_map(|turn| match turn.race {
            Some(race) => Some(late::for_race(race, turn.run)),
            None => turn
                .too_short(viewpoint)
                .filter(|it| is_sdks(it))
                .map(|it| late::for_wait(turn.report, it, turn.run)),
        });
        let waits =
            call.turns.iter().filter_map(|it| Some((it.report, it.report.counted(viewpoint)?)));
        let mut waits = waits.filter(|(_, wait)| is_sdks(wait));
        match own_wait {
            Some(snippet) => too_soon.push(snippet),
            None => switched
                .extend(waits.find_map(|(report, wait)| own_switches(report, wait, overrides))),
        }
    }
    too_soon.truncate(MOST_STEPS);
    let client = calls.iter().find_map(|call| match call.worst().report.driver {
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
            "For single commands",
            "Spread it into your own call's options, as in { ...yourOptions, ...noRedraw }. A click or hover takes \
             options only as testdriver.click({ x, y }), and an element's takes none. The SDK reads redraw there but \
             its types lack it, hence Object().",
            for_commands(switched),
        ),
    ];
    let snippet = |(title, note, code): (&str, &str, Option<String>)| {
        Some(Snippet { title: title.into(), note: note.into(), code: code?, ..Snippet::default() })
    };
    let [client, commands] = parts.map(snippet);
    client.into_iter().chain(too_soon).chain(commands).collect()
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
