//! `settle`, to wrap round the steps that need it.

use super::{
    call::Call,
    snippet::{Snippet, heading, listing, literal},
};
use crate::{
    diagnose::Viewpoint,
    settings::{Rule, Settings, SteadySettings, TestDriverSettings},
};

pub(super) fn for_testdriver(settings: &Settings, calls: &[Call]) -> Snippet {
    let note = "Move each step's own line into the braces. Turn TestDriver's redraw off, or both waits run.";
    snippet(settings, calls, "testdriver", "testdriver", note)
}

pub(super) fn for_playwright(settings: &Settings, calls: &[Call]) -> Snippet {
    snippet(settings, calls, "playwright", "page", "Move each step's own line into the braces.")
}

fn snippet(settings: &Settings, calls: &[Call], module: &str, target: &str, note: &str) -> Snippet {
    let is_notable = |call: &&Call| {
        let mut waits =
            call.reports.iter().filter_map(|report| report.counted(Viewpoint::Recorded));
        call.overrides.is_some() || waits.any(|wait| wait.verdict.is_finding())
    };
    let mut listed: Vec<&Call> = calls.iter().filter(is_notable).collect();
    if listed.is_empty() {
        let ready_ms = |call: &Call| call.slowest().ready.earliest;
        listed.extend(calls.iter().max_by(|a, b| ready_ms(a).total_cmp(&ready_ms(b))));
    }
    let wrapper = |own: Settings| {
        format!(
            "await settle({target}, async () => {{\n  // Your own line, unchanged.\n}}, {});",
            options(own)
        )
    };
    let wrappers = listed.into_iter().map(|call| {
        let (report, mut own) = (call.slowest(), settings.overridden(call.overrides));
        if own.rule == Rule::TestDriver {
            own.screen = Some(report.what_if.checks_screen());
            own.network = Some(report.what_if.checks_network());
        }
        format!("{}\n{}", heading(&report.id), wrapper(own))
    });
    let wrappers = listing(wrappers).unwrap_or_else(|| wrapper(settings.overridden(None)));
    Snippet {
        title: "With Stillframe's waiter".into(),
        needs_waiter: true,
        note: note.into(),
        code: format!("import {{ settle }} from \"stillframe/{module}\";\n\n{wrappers}"),
    }
}

/// Only what a real wait uses, as an object for `settle`.
fn options(settings: Settings) -> String {
    let is_steady = settings.rule == Rule::Steady;
    let mut json = Settings {
        screen: settings.screen.filter(|&screen| !screen),
        network: settings.network.filter(|&network| network != is_steady),
        testdriver: if is_steady { TestDriverSettings::default() } else { settings.testdriver },
        steady: if is_steady { settings.steady } else { SteadySettings::default() },
        ignore: settings.ignore,
        ..Settings::default()
    }
    .to_json();
    json["rule"] = settings.rule.to_string().into();
    literal(&json)
}
