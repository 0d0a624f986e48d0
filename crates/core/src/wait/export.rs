//! Settings and findings as code to paste into a test.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    report::{StepReport, Verdict, WaitReport},
    settings::{Rule, Settings, SteadySettings, TestDriverSettings},
    words::count,
};

const MOST_STEPS: usize = 20;
/// The SDK's wait can end this soon, so a slower response is worth waiting for in another way.
const SOONEST_RETURN_MS: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snippet {
    pub title: String,
    /// Otherwise TestDriver takes it as it is today.
    pub needs_waiter: bool,
    pub note: String,
    /// JavaScript.
    pub code: String,
}

/// First what TestDriver takes today, and then what needs `settle`. The reports are those made
/// with these settings, of one run or of several.
pub fn export<'a>(
    settings: &Settings,
    reports: impl IntoIterator<Item = &'a StepReport>,
) -> Vec<Snippet> {
    // Of a step that ran several times, its slowest run speaks.
    let mut steps: Vec<&StepReport> = reports.into_iter().collect();
    steps.sort_by(|a, b| b.ready.earliest.total_cmp(&a.ready.earliest));
    let mut seen = HashSet::new();
    steps.retain(|report| seen.insert(&report.key));
    steps.sort_by_key(|report| report.step);

    if steps.iter().any(|report| report.is_playwright) {
        return vec![waiter(settings, &steps, Driver::PLAYWRIGHT)];
    }
    let mut snippets: Vec<Snippet> = client(settings).into_iter().collect();
    let advice = steps.iter().filter_map(|report| command_advice(settings, report));
    snippets.extend(listing(advice).map(|code| Snippet {
        title: "For single commands".into(),
        needs_waiter: false,
        note: "Element methods take no options, so a click goes through testdriver.click.".into(),
        code,
    }));
    if settings.needs_waiter() {
        snippets.push(waiter(settings, &steps, Driver::TESTDRIVER));
    }
    snippets
}

fn client(settings: &Settings) -> Option<Snippet> {
    if settings.rule != Rule::TestDriver
        || (settings.screen.is_none() && settings.network.is_none())
    {
        return None;
    }
    let redraw = match (settings.screen.unwrap_or(true), settings.network.unwrap_or(false)) {
        (true, false) => "true".into(),
        (false, false) => "false".into(),
        (screen, network) => switches(screen, network),
    };
    Some(Snippet {
        title: "For the client".into(),
        needs_waiter: false,
        note: "TestDriver lets you turn the wait and its two checks on or off, and nothing else."
            .into(),
        code: format!("const testdriver = TestDriver(context, {{ redraw: {redraw} }});"),
    })
}

fn switches(screen: bool, network: bool) -> String {
    match (screen, network) {
        (false, false) => "{ enabled: false }".into(),
        (false, true) => "{ thresholds: { screen: false, network: true } }".into(),
        (true, _) => format!("{{ thresholds: {{ network: {network} }} }}"),
    }
}

/// The SDK's own wait for this step, where a report has it.
fn sdk_wait<'a>(settings: &Settings, report: &'a StepReport) -> Option<&'a WaitReport> {
    let actual = report.actual.as_ref().filter(|wait| wait.rule != Some(Rule::Steady));
    let what_if = Some(&report.what_if).filter(|_| !settings.for_step(&report.key).needs_waiter());
    let is_chosen =
        settings.screen.is_some() || settings.network.is_some() || !settings.steps.is_empty();
    if is_chosen { what_if.or(actual) } else { actual.or(what_if) }
}

fn command_advice(settings: &Settings, report: &StepReport) -> Option<String> {
    let wait = sdk_wait(settings, report);
    let ready_ms = report.ready.latest.unwrap_or(report.ready.earliest);
    let with_margin = |ms: f64| ((ms * 1.5 + 200.0) / 100.0).ceil() * 100.0;
    let heading = heading(report);
    let has_own_switches = settings
        .steps
        .iter()
        .any(|step| step.step == report.key && (step.screen.is_some() || step.network.is_some()));
    let is_early = wait.map_or(ready_ms > SOONEST_RETURN_MS, |wait| wait.verdict == Verdict::Early);
    if is_early {
        let timeout = with_margin(ready_ms).max(5000.0) * 2.0;
        let missing = with_margin(ready_ms) - wait.map_or(0.0, |wait| wait.ended_ms.min(ready_ms));
        return Some(format!(
            "{heading}: after it, wait for its result.\n\
             await testdriver.find(\"something that shows only once it is done\", {{ timeout: {timeout} }});\n\
             // Where there is nothing to find: await testdriver.wait({});",
            (missing / 100.0).ceil() * 100.0
        ));
    }
    let wait = wait?;
    let (why, redraw) = match wait.verdict {
        Verdict::NoChange => {
            ("the wait sees no change, and can only time out", switches(false, false))
        }
        Verdict::NetworkNeverSettled if wait.screen => {
            ("the network never settles", switches(true, false))
        }
        _ if has_own_switches && wait.rule.is_some() => {
            ("its own checks", switches(wait.screen, wait.network))
        }
        _ => return None,
    };
    let mut code = format!("{heading}: {why}.\n{}", command_with(report, &redraw)?);
    if wait.verdict == Verdict::NoChange && ready_ms > 0.0 {
        code += &format!("\nawait testdriver.wait({});", with_margin(ready_ms));
    }
    Some(code)
}

/// `None` for a command that takes no redraw options.
fn command_with(report: &StepReport, redraw: &str) -> Option<String> {
    let command = report.command.as_str();
    let pointer = |method: &str, action: &str| {
        format!(
            "{{\n  const {{ x, y }} = await testdriver.find({});\n  await testdriver.{method}({{ x, y, {action}redraw: {redraw} }});\n}}",
            target(report)
        )
    };
    Some(match command {
        "click" | "hover" => pointer(command, ""),
        "doubleClick" => pointer("click", "action: \"double-click\", "),
        "rightClick" => pointer("click", "action: \"right-click\", "),
        _ => format!("await testdriver.{command}({}, {{ redraw: {redraw} }});", argument(command)?),
    })
}

/// Typed text is never recorded, so a variable stands for it.
fn argument(command: &str) -> Option<&'static str> {
    match command {
        "type" => Some("text"),
        "pressKeys" => Some("keys"),
        "scroll" => Some("direction"),
        "focusApplication" => Some("name"),
        _ => None,
    }
}

/// What `settle` is used with.
struct Driver {
    module: &'static str,
    target: &'static str,
    note: &'static str,
    action: fn(&StepReport) -> String,
}

impl Driver {
    const TESTDRIVER: Self = Self {
        module: "testdriver",
        target: "testdriver",
        note: "Leave TestDriver's own redraw off, or both waits run.",
        action,
    };
    const PLAYWRIGHT: Self = Self {
        module: "playwright",
        target: "page",
        note: "Put the step's own call in place of action().",
        action: |_| "action()".into(),
    };
}

fn waiter(settings: &Settings, steps: &[&StepReport], driver: Driver) -> Snippet {
    let Driver { module, target, note, action } = driver;
    let shared = options(settings.for_step(""));
    let is_notable = |report: &&&StepReport| {
        settings.steps.iter().any(|step| step.step == report.key)
            || report.headline().verdict.is_finding()
    };
    let mut listed: Vec<&&StepReport> = steps.iter().filter(is_notable).collect();
    if listed.is_empty() {
        listed.extend(steps.iter().max_by(|a, b| a.ready.earliest.total_cmp(&b.ready.earliest)));
    }
    let calls = listed.into_iter().map(|report| {
        let mut own = settings.for_step(&report.key);
        if own.rule == Rule::TestDriver {
            own.network = own.network.or(report.what_if.network.then_some(true));
        }
        let own = options(own);
        let options = if own == shared { "settings" } else { &own };
        format!("{}\nawait settle({target}, () => {}, {options});", heading(report), action(report))
    });
    let calls = listing(calls).unwrap_or(format!("await settle({target}, action, settings);"));
    let declaration = if calls.contains(", settings);") {
        format!("const settings = {shared};\n\n")
    } else {
        String::new()
    };
    Snippet {
        title: "With Stillframe's waiter".into(),
        needs_waiter: true,
        note: note.into(),
        code: format!("import {{ settle }} from \"stillframe/{module}\";\n\n{declaration}{calls}"),
    }
}

fn action(report: &StepReport) -> String {
    match (report.command.as_str(), argument(&report.command)) {
        (command, Some(argument)) => format!("testdriver.{command}({argument})"),
        (command @ ("click" | "hover" | "doubleClick" | "rightClick"), _) => {
            format!("testdriver.find({}).{command}()", target(report))
        }
        _ => "action()".into(),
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

fn literal(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            let leading = ["rule", "x", "y", "width"];
            fields.sort_by_key(|(name, _)| {
                leading.iter().position(|it| it == name).unwrap_or(leading.len())
            });
            let fields: Vec<_> =
                fields.iter().map(|(name, v)| format!("{name}: {}", literal(v))).collect();
            format!("{{ {} }}", fields.join(", "))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", "))
        }
        plain => plain.to_string(),
    }
}

fn listing(entries: impl Iterator<Item = String>) -> Option<String> {
    let mut entries: Vec<String> = entries.collect();
    if entries.len() > MOST_STEPS {
        let more = count(entries.split_off(MOST_STEPS).len(), "more step");
        entries.push(format!("// And {more}."));
    }
    (!entries.is_empty()).then(|| entries.join("\n\n"))
}

fn heading(report: &StepReport) -> String {
    let location = report.location.as_ref().map(|location| format!(" at {}", quoted(location)));
    format!("// {}{}", quoted(&report.title()), location.unwrap_or_default())
}

fn target(report: &StepReport) -> String {
    quoted(report.label.as_deref().unwrap_or("the element"))
}

/// A string literal that stays on one line, and reads as it runs.
fn quoted(text: &str) -> String {
    let is_hidden =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let escaped =
        |c: char| if is_hidden(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    Value::from(text).to_string().chars().map(escaped).collect()
}
