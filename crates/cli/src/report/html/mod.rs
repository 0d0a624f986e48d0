//! The report as one HTML file, with no script and nothing to fetch.

mod findings;
mod parts;
mod steps;

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use stillframe_core::text::{count, seconds, whole};

use self::parts::{cell, evidence, table};
use super::{Report, results::CheckedSession};
use crate::output::plain;

const STYLE: &str = include_str!("report.css");
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const LOGO: &str = r##"<svg viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#4457e6"/><path d="M5 16h2.5l2.5-8 3.5 15 3-10.5 2.2 5.2L20.5 16H27" fill="none" stroke="#fff" stroke-width="2.4" stroke-linecap="round" stroke-linejoin="round"/></svg>"##;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // The template escapes markup in text, but leaves control characters in.
    writeln!(out, "{}", plain(&page(report).into_string()))
}

fn page(report: &Report) -> Markup {
    let (tone, mark, result) =
        if report.passed { ("good", "✓", "passed") } else { ("bad", "✕", "failed") };
    let (errors, notes) = (&report.results.errors, report.notes());
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Stillframe check " (result) }
                style { (PreEscaped(STYLE.replace(char::is_control, " "))) }
            }
            body { main {
                header {
                    p.brand { span aria-hidden="true" { (PreEscaped(LOGO)) } "Stillframe" }
                    h1 class=(tone) { span.mark aria-hidden="true" { (mark) } "Check " (result) }
                    @if let Some(outcome) = report.outcome() { p { (outcome) "." } }
                    p.muted { (report.summary()) "." }
                    ul.breaches { @for breach in &report.breaches { li { (breach.message) } } }
                }
                (tiles(report))
                (findings::section(report, "Why tests failed", "worked back from the step that failed", &report.tests.failures))
                (findings::section(report, "Latent races", "a step that does not retry used something that was still changing", &report.tests.latent))
                @if report.totals.risky_hits > 0 { (risky_hits(report)) }
                @if !report.tests.sleeps.is_empty() { (findings::sleeps(report)) }
                @if !report.ranking.is_empty() { (steps::section(report)) }
                @if !errors.is_empty() {
                    h2 { "Unreadable files" }
                    ul.card.notes { @for error in errors { li { (error.message) } } }
                }
                @if !notes.is_empty() {
                    h2 { "What the recordings cannot show" }
                    ul.card.notes { @for note in &notes { li { (note) } } }
                }
                (recordings(&report.results.sessions))
            } }
        }
    }
}

fn tiles(report: &Report) -> Markup {
    let totals = &report.totals;
    let toned = |count, tone| (whole(count as f64), if count > 0 { tone } else { "" });
    let waits_ms = report.wasteful_steps().iter().fold(0.0, |sum, step| sum + step.wasted_ms);
    let tiles = [
        ("Failed or flaky", toned(totals.failed + totals.flaky, "stuck"), "tests, for any cause"),
        ("Races", toned(totals.races, "bad"), "runs failed by their timing"),
        ("Latent races", toned(totals.latent, "warn"), "could fail another run"),
        ("To be saved", (seconds(totals.idle_ms + waits_ms), ""), "waiting on a ready screen"),
    ];
    let risky = ("Risky hits", toned(totals.risky_hits, "warn"), "cached answers to doubt");
    let tiles = tiles.into_iter().chain((totals.lookups > 0).then_some(risky));
    html! {
        ul.tiles {
            @for (name, (value, tone), meaning) in tiles {
                li class={ "card " (tone) } { (name) strong { (value) } small { (meaning) } }
            }
        }
    }
}

fn risky_hits(report: &Report) -> Markup {
    html! {
        h2 { "Risky cache hits " small { "in a model of TestDriver's documented rules" } }
        @for (session, lookup) in report.risky_hits() {
            article.card {
                div.head { h3 {
                    (lookup.title())
                    small { (lookup.location.as_ref().unwrap_or(&session.name)) }
                } }
                section.warn {
                    p { span.badge { "risky hit" } " " (lookup.explanation()) }
                    (evidence(report, &lookup.key_frames, &lookup.open))
                }
            }
        }
    }
}

fn recordings(sessions: &[CheckedSession]) -> Markup {
    let numbers = ["Length", "Frames", "Steps", "Lookups", "Findings"];
    html! {
        details.all {
            summary { (count(sessions.len(), "recording")) }
            (table(&["Recording", "Test"], &numbers, sessions.iter().map(recording)))
        }
    }
}

fn recording(session: &CheckedSession) -> Markup {
    let CheckedSession { path, name, passed, frames, duration_ms, waits, lookups, .. } = session;
    let findings = session.findings().filter(|it| it.counts()).count()
        + lookups.iter().filter(|it| it.counts()).count();
    html! {
        tr {
            td.name { (name) small { (path) } }
            td { (passed.map_or("", |passed| if passed { "passed" } else { "failed" })) }
            td.number { (seconds(*duration_ms)) }
            @for count in [*frames, waits.len(), lookups.len()] { (cell(count, "")) }
            (cell(findings, "bad"))
        }
    }
}
