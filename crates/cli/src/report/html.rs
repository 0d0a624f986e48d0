//! The report as one HTML file, with no script and nothing to fetch.

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use stillframe_core::{
    diagnose::Verdict,
    geometry::{Rect, Size},
    runs::RankedStep,
    text::{count, ms, seconds, whole},
};

use super::{
    Report, how_often,
    results::{CheckedSession, CheckedWait, KeyFrame},
    whereabouts,
};
use crate::output::plain;

const STYLE: &str = include_str!("report.css");
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const LOGO: &str = r##"<svg viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#4457e6"/><path d="M5 16h2.5l2.5-8 3.5 15 3-10.5 2.2 5.2L20.5 16H27" fill="none" stroke="#fff" stroke-width="2.4" stroke-linecap="round" stroke-linejoin="round"/></svg>"##;
/// The ranking also has the steps that wasted the most time without a finding, up to this length.
const SHORTEST_RANKING: usize = 10;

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
                    p.muted { (report.summary()) "." }
                    ul.breaches { @for breach in &report.breaches { li { (breach.message) } } }
                }
                (tiles(report))
                @if !report.ranking.is_empty() { (ranking(report)) }
                @for (rank, step) in (1..).zip(report.steps_with_findings()) {
                    @if rank == 1 { h2 { "Findings" } }
                    (step_findings(report, rank, step))
                }
                @if report.totals.risky_hits > 0 { (risky_hits(report)) }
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

fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Early => "bad",
        Verdict::Slow => "warn",
        Verdict::Ok => "good",
        Verdict::Unknown => "neutral",
        _ => "stuck",
    }
}

fn what_if_tag(is_shown: bool) -> Markup {
    html! {
        @if is_shown { " " span.tag title="A simulated wait, not one that was recorded" { "what-if" } }
    }
}

/// A count in a table, which stands out unless it is zero.
fn cell(count: usize, tone: &str) -> Markup {
    html! {
        @if count == 0 { td.number.muted { "0" } }
        @else { td class={ "number toned " (tone) } { (whole(count as f64)) } }
    }
}

fn table(texts: &[&str], numbers: &[&str], rows: impl Iterator<Item = Markup>) -> Markup {
    html! {
        div.card.scroll tabindex="0" { table {
            thead { tr {
                @for name in texts { th { (name) } }
                @for name in numbers { th.number { (name) } }
            } }
            tbody { @for row in rows { (row) } }
        } }
    }
}

fn tiles(report: &Report) -> Markup {
    let totals = &report.totals;
    let toned = |count, tone| (whole(count as f64), if count > 0 { tone } else { "" });
    let tiles = [
        ("Early", toned(totals.early, "bad"), "before the screen was ready"),
        ("Timed out", toned(totals.timed_out, "stuck"), "never saw the screen settle"),
        ("Slow", toned(totals.slow, "warn"), "long after it was ready"),
        ("Wasted", (seconds(totals.wasted_ms), ""), "waiting on a ready screen"),
        ("Risky hits", toned(totals.risky_hits, "warn"), "cached answers to doubt"),
    ];
    html! {
        ul.tiles {
            @for (name, (value, tone), meaning) in tiles {
                li class={ "card " (tone) } { (name) strong { (value) } small { (meaning) } }
            }
        }
    }
}

fn ranking(report: &Report) -> Markup {
    let shown = report.steps_with_findings().count().max(SHORTEST_RANKING);
    let rows = (1..=shown).zip(&report.ranking).map(|(rank, step)| ranked_step(rank, step));
    html! {
        h2 { "Steps across runs " small { "by how often they ran early, then by time wasted" } }
        (table(&["#", "Step", "Outcomes"], &["Runs", "Early", "Timed out", "Slow", "Wasted"], rows))
    }
}

fn ranked_step(rank: usize, step: &RankedStep) -> Markup {
    let findings = [(step.early, "bad"), (step.timed_out, "stuck"), (step.slow, "warn")];
    let others = [(step.unknown, "neutral"), (step.runs - step.findings() - step.unknown, "good")];
    html! {
        tr {
            td.muted { (rank) }
            td.name {
                @if step.findings() == 0 { (step.title) }
                @else { a href={ "#step-" (rank) } { (step.title) } }
                (what_if_tag(step.what_ifs > 0))
                small { (whereabouts(step)) }
            }
            td { span.bar aria-hidden="true" {
                @for (count, tone) in findings.iter().chain(&others).filter(|(count, _)| *count > 0) {
                    i class=(tone) style={ "flex:" (count) } {}
                }
            } }
            (cell(step.runs, ""))
            @for (count, tone) in findings { (cell(count, tone)) }
            td.number { (seconds(step.wasted_ms)) }
        }
    }
}

fn step_findings(report: &Report, rank: usize, step: &RankedStep) -> Markup {
    let findings = report.findings_of(step);
    html! {
        article.card id={ "step-" (rank) } {
            div.head {
                h3 { (step.title) small { (whereabouts(step)) } }
                span.muted { (how_often(step)) }
            }
            (finding(report, findings[0].1))
            @if let others @ [_, ..] = &findings[1..] {
                details {
                    summary { (count(others.len(), "more run")) }
                    @for (_, wait) in others { (finding(report, wait)) }
                }
            }
        }
    }
}

fn finding(report: &Report, wait: &CheckedWait) -> Markup {
    let verdict = wait.judged.verdict;
    html! {
        section class=(tone(verdict)) {
            p {
                span.badge title=(verdict.meaning()) { (verdict) }
                (what_if_tag(wait.judged.what_if)) " " (wait.explanation())
            }
            @if let Some(ready_ms) = wait.ready_at { (race(wait.ended_at, ready_ms)) }
            (evidence(report, &wait.key_frames, &wait.open))
        }
    }
}

/// Two bars on one scale.
fn race(ended_ms: f64, ready_ms: f64) -> Markup {
    let width = |time: f64| format!("width:{:.1}%", 100.0 * time / ready_ms.max(ended_ms).max(1.0));
    html! {
        dl.race {
            @for (name, time, tone) in [("Wait ended", ended_ms, ""), ("Screen ready", ready_ms, "good")] {
                dt { (name) }
                dd class=(tone) { span { i style=(width(time)) {} } (ms(time)) }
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

fn evidence(report: &Report, frames: &[KeyFrame], open: &str) -> Markup {
    let images = &report.results.images;
    let drawn = frames.iter().filter_map(|frame| Some((frame, images.get(frame.image.as_ref()?)?)));
    html! {
        div.frames {
            @for (frame, image) in drawn {
                figure {
                    div {
                        img alt={ "Screen: " (frame.caption) } src={ "data:image/jpeg;base64," (image) };
                        @for &region in &frame.regions { i style=(placed(region, frame.screen)) {} }
                    }
                    figcaption { (frame.caption) }
                }
            }
        }
        p.open { "Open in the inspector " code { (open) } }
    }
}

fn placed(region: Rect, screen: Size) -> String {
    let percent = |part: u32, whole: u32| 100.0 * f64::from(part) / f64::from(whole.max(1));
    let [left, width] = [region.x, region.width].map(|x| percent(x, screen.width));
    let [top, height] = [region.y, region.height].map(|y| percent(y, screen.height));
    format!("left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%")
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
    let findings = waits.iter().filter(|wait| wait.judged.is_finding()).count()
        + lookups.iter().filter(|lookup| lookup.risky).count();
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
