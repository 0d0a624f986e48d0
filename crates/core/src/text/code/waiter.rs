//! `settle`, to wrap round the steps that need it.

use super::{
    call::Call,
    snippet::{Snippet, heading, listing, literal},
};
use crate::{
    diagnose::{Verdict, Viewpoint},
    settings::{Rule, Settings, SteadySettings, TestDriverSettings},
};

/// Marks where a snippet takes the user's own line.
pub(super) const OWN_LINE: &str = "// Your own line, unchanged.";

/// For the steps that were too short, and those at which the SDK's wait wastes time.
pub(super) fn for_testdriver(settings: &Settings, calls: &[Call]) -> Snippet {
    let wastes_time = |call: &Call| {
        let mut waits =
            call.turns.iter().filter_map(|turn| turn.report.counted(Viewpoint::Recorded));
        waits.any(|wait| {
            wait.plan.is_some() && wait.verdict.is_finding() && wait.verdict != Verdict::Early
        })
    };
    let listed: Vec<_> =
        calls.iter().filter(|call| call.is_too_short() || wastes_time(call)).collect();
    let note = "Move each step's own line into the braces. TestDriver's redraw runs too unless you turn \
        it off, and then every step that relied on it needs wrapping.";
    snippet(settings, &listed, "testdriver", "testdriver", note)
}

/// Only for early steps of runs that do not say how they ended, as all others have a better fix or
/// need none.
pub(super) fn for_playwright(settings: &Settings, calls: &[&Call]) -> Option<Snippet> {
    let listed: Vec<_> = calls.iter().copied().filter(|call| call.is_too_short()).collect();
    let settings = if settings.needs_waiter() { settings } else { &Settings::steady() };
    let note = "Move each step's own line into the braces.";
    (!listed.is_empty()).then(|| snippet(settings, &listed, "playwright", "page", note))
}

fn snippet(
    settings: &Settings,
    calls: &[&Call],
    module: &str,
    target: &str,
    note: &str,
) -> Snippet {
    let wrapper = |own: Settings| {
        format!("await settle({target}, async () => {{\n  {OWN_LINE}\n}}, {});", options(own))
    };
    let wrappers = calls.iter().map(|call| {
        let (report, mut own) = (call.worst().report, settings.overridden(call.overrides));
        if own.rule == Rule::TestDriver {
            own.screen = Some(report.what_if.checks_screen());
            own.network = Some(report.what_if.checks_network());
        }
        format!("{}\n{}", heading(&report.id), wrapper(own))
    });
    let for_any = || {
        format!(
            "// No recorded step needs it. For any other:\n{}",
            wrapper(settings.overridden(None))
        )
    };
    let wrappers = listing(wrappers).unwrap_or_else(for_any);
    Snippet {
        title: "With Stillframe's waiter".into(),
        needs_waiter: true,
        note: note.into(),
        code: format!("import {{ settle }} from \"stillframe/{module}\";\n\n{wrappers}"),
        ..Snippet::default()
    }
}

/// Only what a real wait uses, as an object for `settle`.
pub(super) fn options(settings: Settings) -> String {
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
