//! A summary that fits in a pull request's comment.

use std::io::{self, Write};

use stillframe_core::{
    runs::RankedStep,
    text::{quoting, seconds, whole},
};

use super::{Report, how_often, tests::Repeated, whereabouts};
use crate::output::{code_block, plain};

/// Of each list.
const SHOWN: usize = 10;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## Stillframe check {}\n", if report.passed { "passed" } else { "failed" })?;
    let sentences: Vec<_> = report.outcome().into_iter().chain([report.summary()]).collect();
    writeln!(out, "{}.\n", sentences.join(". "))?;
    list(out, report.breaches.iter().map(|breach| breach.message.clone()).collect())?;

    let tests = &report.tests;
    for (heading, all) in [("Why tests failed", &tests.failures), ("Latent races", &tests.latent)] {
        let all: Vec<_> = all.iter().filter(|it| !it.finding.accepted).collect();
        if !all.is_empty() {
            writeln!(out, "### {heading}\n")?;
            all.iter().take(SHOWN).try_for_each(|it| finding(out, it))?;
            more(out, all.len())?;
        }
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

    if !tests.sleeps.is_empty() {
        writeln!(out, "### Time to be saved in sleeps\n")?;
        list(
            out,
            tests.sleeps.iter().map(|it| format!("{}: {}", it.title(), it.explanation())).collect(),
        )?;
    }
    steps(report, out, "Time to be saved in waits", &report.wasteful_steps())?;
    steps(report, out, "Early steps", &report.early_steps())?;

    let errors = report.results.errors.iter().map(|error| error.message.clone()).collect();
    for (heading, items) in [("Unreadable files", errors), ("Notes", report.notes())] {
        if !Vec::is_empty(&items) {
            writeln!(out, "### {heading}\n")?;
            list(out, items)?;
        }
    }
    Ok(())
}

fn finding(out: &mut dyn Write, repeated: &Repeated) -> io::Result<()> {
    let (finding, name) = (repeated.finding, text(repeated.test.name));
    writeln!(out, "**{}**, {}: {name}\n", repeated.kind(), repeated.how_often())?;
    let parts = quoting(&finding.summary).map(|(part, is_code)| match is_code {
        true => format!("<code>{}</code>", text(part)),
        false => text(part),
    });
    writeln!(out, "{}\n", parts.collect::<String>())?;
    let title = if finding.fix.is_some() { "Fix" } else { "Commands" };
    writeln!(out, "<details><summary>{title}</summary>\n")?;
    if let Some(fix) = &finding.fix {
        writeln!(out, "{}\n", text(&fix.note))?;
        match &fix.diff {
            Some(diff) => fenced(out, "diff", diff)?,
            None => fenced(out, "js", &fix.code)?,
        }
    }
    let prove = finding.prove.iter().map(|command| format!("# Prove it\n{}\n", plain(command)));
    fenced(out, "sh", &format!("{}# See it\n{}", prove.collect::<String>(), plain(&finding.open)))?;
    writeln!(out, "</details>\n")
}

/// The fence is longer than any in the code, so nothing there can close it.
fn fenced(out: &mut dyn Write, language: &str, code: &str) -> io::Result<()> {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    writeln!(out, "{fence}{language}")?;
    code_block(out, "", code)?;
    writeln!(out, "{fence}\n")
}

fn steps(
    report: &Report,
    out: &mut dyn Write,
    heading: &str,
    steps: &[&RankedStep],
) -> io::Result<()> {
    if steps.is_empty() {
        return Ok(());
    }
    writeln!(out, "### {heading}\n\n| Step | Test | Runs | Wasted | Worst run |")?;
    writeln!(out, "| --- | --- | --- | ---: | --- |")?;
    for step in steps.iter().take(SHOWN) {
        let (_, worst) = report.findings_of(step)[0];
        let (title, place) = (text(&step.title), text(&whereabouts(step)));
        let (runs, wasted) = (how_often(step), seconds(step.wasted_ms));
        let (verdict, why) = (worst.verdict(), text(&worst.explanation()));
        writeln!(out, "| {title} | {place} | {runs} | {wasted} | **{verdict}**: {why} |")?;
    }
    more(out, steps.len())?;
    commands(out, steps.iter().map(|step| &*report.findings_of(step)[0].1.open))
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
