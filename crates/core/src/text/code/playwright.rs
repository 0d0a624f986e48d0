//! The statements that mend a Playwright test, for a snippet and for a diff of its source alike.

use super::{
    late::with_margin,
    snippet::{Snippet, quoted},
    waiter::{self, OWN_LINE},
};
use crate::{
    races::{Proof, Race, Remedy, Step},
    settings::Settings,
};

pub const SETTLE_IMPORT: &str = "import { settle } from \"stillframe/playwright\";";

/// What goes before an action's line, and after it.
pub struct Around {
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// The line goes inside them.
    pub wraps: bool,
}

/// `page` is how the test's code names its page, and `name` one that is free there. `None` for a
/// remedy that is not about the action's line.
pub fn around_action(race: &Race, remedy: &Remedy, page: &str, name: &str) -> Option<Around> {
    let (before, after) = match remedy {
        Remedy::PageLoad => (
            vec![format!("const {name} = {page}.waitForEvent(\"load\");")],
            vec![format!("await {name};")],
        ),
        Remedy::Response { method, pattern, is_drawn } => {
            let before = vec![
                format!("const {name} = {page}.waitForResponse("),
                format!(
                    "  (it) => it.request().method() === {} && {},",
                    quoted(method),
                    has_path(pattern)
                ),
                ");".into(),
            ];
            let drawn = format!(
                "await {page}.evaluate(() => new Promise(requestAnimationFrame)); // The page draws it."
            );
            (
                before,
                [format!("await (await {name}).finished();")]
                    .into_iter()
                    .chain(is_drawn.then_some(drawn))
                    .collect(),
            )
        }
        &Remedy::Settle { pause_ms } => {
            let mut settings = Settings::steady();
            let steady = &mut settings.steady;
            if pause_ms > steady.quiet_ms / 2.0 {
                steady.quiet_ms = with_margin(pause_ms).max(steady.quiet_ms);
            }
            steady.timeout_ms = steady.timeout_ms.max(race.fix.timeout_ms + steady.quiet_ms);
            (
                vec![format!("await settle({page}, async () => {{")],
                vec![format!("}}, {});", waiter::options(settings))],
            )
        }
        _ => return None,
    };
    Some(Around { before, after, wraps: matches!(remedy, Remedy::Settle { .. }) })
}

fn has_path(pattern: &str) -> String {
    if !pattern.split('/').any(|part| part == "*") {
        return format!("new URL(it.url()).pathname === {}", quoted(pattern));
    }
    let parts =
        pattern.split('/').map(|part| if part == "*" { "[^/]+".into() } else { regex_for(part) });
    format!(
        "new RegExp({}).test(new URL(it.url()).pathname)",
        quoted(&format!("^{}$", parts.collect::<Vec<_>>().join("/")))
    )
}

fn regex_for(text: &str) -> String {
    let escaped = |c: char| "\\^$.*+?()[]{}|".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escaped).collect()
}

/// The assertion that waits for a read to give what it gives in passing runs.
pub fn assertion(race: &Race, locator: &str, found: u32) -> Option<String> {
    let options = format!("{{ timeout: {} }}", race.fix.timeout_ms);
    let matcher = match &*race.reader.id.command {
        "count" => format!("toHaveCount({found}, {options})"),
        command => format!(
            "{}toBe{}({options})",
            if found == 0 { "not." } else { "" },
            command.strip_prefix("is")?
        ),
    };
    Some(format!("await expect({locator}).{matcher};"))
}

/// A label comes from a recording, and so may be anything. Only a chain of Playwright's locator
/// methods with plain arguments becomes code.
fn is_locator(label: &str) -> bool {
    const WORDS: [&str; 30] = [
        "locator",
        "getByRole",
        "getByText",
        "getByLabel",
        "getByPlaceholder",
        "getByAltText",
        "getByTitle",
        "getByTestId",
        "filter",
        "first",
        "last",
        "nth",
        "contentFrame",
        "frameLocator",
        "name",
        "exact",
        "hasText",
        "hasNotText",
        "visible",
        "level",
        "checked",
        "disabled",
        "expanded",
        "pressed",
        "selected",
        "includeHidden",
        "description",
        "true",
        "false",
        "",
    ];
    let is_plain = |code: &str| {
        code.chars().all(|c| c.is_ascii_alphanumeric() || " .,:(){}-".contains(c))
            && code.split(|c: char| !c.is_ascii_alphabetic()).all(|word| WORDS.contains(&word))
    };
    let parts: Vec<_> = label.split('\'').collect();
    !label.contains(|c: char| c == '\\' || c.is_control())
        && parts.len() % 2 == 1
        && parts.into_iter().step_by(2).all(is_plain)
}

pub(super) fn snippet(race: &Race) -> Snippet {
    let written = race.fix.remedies.iter().find_map(|remedy| Some((remedy, code(race, remedy)?)));
    let Some((remedy, mut code)) = written else { return Snippet::default() };
    code.extend(
        race.fix.sleep.iter().map(|at| format!("\n// Delete the sleep at {}.", quoted(at))),
    );
    if race.fix.is_in_helper && code.contains("page") {
        code += "\n// In a page object, write this.page for page.";
    }
    Snippet {
        title: format!("After {}", race.action.id.short_title()),
        needs_waiter: matches!(remedy, Remedy::Settle { .. }),
        note: note(remedy).into(),
        code,
        crop: None,
        proof: race.proof.clone(),
    }
}

pub fn note(remedy: &Remedy) -> &'static str {
    match remedy {
        Remedy::Longer(_) => "It still ends as soon as it holds.",
        Remedy::PageLoad => "It waits for the new page and its scripts.",
        Remedy::Response { .. } => {
            "The wait starts before the action, so a quick answer is not missed."
        }
        Remedy::Settle { .. } => {
            "No one request or assertion tells when this is over, so it waits for the screen to rest."
        }
        _ => "It tries again until it holds, so it waits just as long as the page needs.",
    }
}

fn code(race: &Race, remedy: &Remedy) -> Option<String> {
    let timeout = race.fix.timeout_ms;
    let at = |line: Option<&String>, step: &Step| quoted(line.unwrap_or(&step.id.short_title()));
    Some(match remedy {
        Remedy::Expect { locator, found } if is_locator(locator) => {
            let assertion = assertion(race, &format!("page.{locator}"), *found)?;
            format!(
                "// Before {}, add:\n{assertion}",
                at(race.reader.id.location.as_ref(), &race.reader)
            )
        }
        Remedy::Repeat { from, to } => {
            let lines = if from == to {
                quoted(from)
            } else {
                format!("{} to {}", quoted(from), quoted(to))
            };
            format!(
                "// Around {lines}:\nawait expect(async () => {{\n  {OWN_LINE}\n}}).toPass({{ timeout: {timeout} }});"
            )
        }
        Remedy::Longer(line) => format!(
            "// Spread it into the options at {}, as in {{ ...yourOptions, ...patient }}.\nconst patient = {{ timeout: {timeout} }};",
            quoted(line)
        ),
        _ => {
            let Around { before, after, wraps } =
                around_action(race, remedy, "page", name_for(remedy))?;
            let (import, indent) =
                if wraps { (format!("{SETTLE_IMPORT}\n\n"), "  ") } else { (String::new(), "") };
            let line = at(race.fix.action.as_ref(), &race.action);
            format!(
                "{import}// Around {line}:\n{}\n{indent}{OWN_LINE}\n{}",
                before.join("\n"),
                after.join("\n")
            )
        }
    })
}

/// For the constant that a remedy declares.
pub fn name_for(remedy: &Remedy) -> &'static str {
    if *remedy == Remedy::PageLoad { "loaded" } else { "answered" }
}

impl Proof {
    /// Those of the `stillframe` command that reruns the test with its request held back.
    pub fn arguments(&self) -> Vec<String> {
        // Playwright matches the titles joined by spaces, with any tags after them.
        let title = regex_for(&self.test.name.replace(" › ", " ").replace(" > ", " "));
        let request = format!("{} {}", self.method, self.pattern);
        let nth = (self.nth > 1).then(|| ["--nth".into(), self.nth.to_string()]);
        let own = ["slow".into(), request, "--by".into(), self.delay_ms.to_string()];
        let file =
            self.test.file.trim_start_matches('-').replace(|c| "()[]{}$^*+?|\\".contains(c), ".");
        let runner = [
            "--",
            "npx",
            "playwright",
            "test",
            &file,
            "--retries=0",
            "-g",
            &format!(" {title}( @|$)"),
        ]
        .map(String::from);
        own.into_iter().chain(nth.into_iter().flatten()).chain(runner).collect()
    }
}
