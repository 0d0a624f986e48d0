//! A summary that fits in a pull request's comment.

use std::io::{self, Write};

use stillframe_core::text::{seconds, whole};

use super::{Report, how_often, whereabouts};
use crate::output::plain;

/// Of each list.
const SHOWN: usize = 10;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## Stillframe check {}\n", if report.passed { "passed" } else { "failed" })?;
    writeln!(out, "{}.\n", report.summary())?;
    list(out, report.breaches.iter().map(|breach| breach.message.clone()).collect())?;

    let steps: Vec<_> = report.steps_with_findings().collect();
    if !steps.is_empty() {
        writeln!(out, "### Steps to fix\n\n| Step | Test | Runs | Wasted | Worst run |")?;
        writeln!(out, "| --- | --- | --- | ---: | --- |")?;
        for step in steps.iter().take(SHOWN) {
            let (_, worst) = report.findings_of(step)[0];
            let (title, place) = (text(&step.title), text(&whereabouts(step)));
            let (runs, wasted) = (how_often(step), seconds(step.wasted_ms));
            let (verdict, why) = (worst.verdict(), text(&worst.explanation()));
            writeln!(out, "| {title} | {place} | {runs} | {wasted} | **{verdict}**: {why} |")?;
        }
        more(out, steps.len())?;
        commands(out, steps.iter().map(|step| &*report.findings_of(step)[0].1.open))?;
    }

    if report.totals.risky_hits > 0 {
        writeln!(out, "### Risky cache hits\n\n| Lookup | Test | Why |\n| --- | --- | --- |")?;
        for (session, lookup) in report.risky_hits().take(SHOWN) {
            let place = text(lookup.location.as_ref().unwrap_or(&session.name));
            writeln!(
                out,
                "| {} | {place} | {} |",
                text(&lookup.title()),
                text(&lookup.explanation())
            )?;
        }
        more(out, report.totals.risky_hits)?;
        commands(out, report.risky_hits().map(|(_, lookup)| &*lookup.open))?;
    }

    let errors = report.results.errors.iter().map(|error| error.message.clone()).collect();
    for (heading, items) in [("Unreadable files", errors), ("Notes", report.notes())] {
        if !Vec::is_empty(&items) {
            writeln!(out, "### {heading}\n")?;
            list(out, items)?;
        }
    }
    Ok(())
}

fn list(out: &mut dyn Write, items: Vec<String>) -> io::Result<()> {
    for item in items.iter().take(SHOWN) {
        // At the start of a line, these would open a list or a block of their own.
        let is_numbered =
            item.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['.', ')']);
        let guard = if is_numbered || item.starts_with(['-', '+', ' ']) { "&#8203;" } else { "" };
        writeln!(out, "- {guard}{}", text(item))?;
    }
    if items.is_empty() { Ok(()) } else { more(out, items.len()) }
}

fn more(out: &mut dyn Write, all: usize) -> io::Result<()> {
    if all > SHOWN {
        writeln!(out, "\nThe HTML report has {} more.", whole((all - SHOWN) as f64))?;
    }
    writeln!(out)
}

/// Each is one line that starts with the program's name, so none can close the block.
fn commands<'a>(out: &mut dyn Write, all: impl Iterator<Item = &'a str>) -> io::Result<()> {
    writeln!(out, "<details><summary>Open them in the inspector</summary>\n\n```sh")?;
    let is_ours =
        |command: &&str| command.starts_with("stillframe ") || command.starts_with("npx ");
    for command in all.filter(is_ours).take(SHOWN) {
        writeln!(out, "{}", plain(command))?;
    }
    writeln!(out, "```\n\n</details>\n")
}

/// Text that makes no markup, link, mention or emoji, and is short enough for a comment.
fn text(raw: &str) -> String {
    const LONGEST: usize = 500;
    let raw = plain(raw);
    let mut escaped = String::new();
    for (at, c) in raw.char_indices().take(LONGEST) {
        let joins_words =
            || raw[at + 1..].starts_with(|next: char| next.is_ascii_lowercase() || next == '/');
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            '@' | '#' => escaped += &format!("{c}&#8203;"),
            ':' if joins_words() => escaped += ":&#8203;",
            '.' if raw[..at].ends_with("www") => escaped += "&#8203;.",
            _ => escaped.push(c),
        }
    }
    if raw.chars().nth(LONGEST).is_some() { escaped + "…" } else { escaped }
}
