//! Every step's waits across runs, whether or not they did harm.

use maud::{Markup, html};
use stillframe_core::{
    diagnose::Verdict,
    runs::RankedStep,
    text::{count, ms, seconds},
};

use super::parts::{cell, evidence, table};
use crate::report::{Report, how_often, limits::Kind, results::CheckedWait, whereabouts};

/// The ranking also has the steps that wasted the most time without a finding, up to this length.
const SHORTEST_RANKING: usize = 10;

/// Folded away, unless a limit is about them or there is nothing else to show.
pub fn section(report: &Report) -> Markup {
    let is_over =
        [Kind::Early, Kind::Timeouts, Kind::Slow].into_iter().any(|it| report.is_over(it));
    let is_open =
        is_over || !report.early_steps().is_empty() || !report.wasteful_steps().is_empty();
    html! {
        details.all open[is_open] {
            summary { "Waits across runs " small { "by how often they ran early, then by time wasted" } }
            (ranking(report))
            @for (rank, step) in (1..).zip(report.steps_with_findings()) { (step_findings(report, rank, step)) }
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

fn ranking(report: &Report) -> Markup {
    let shown = report.steps_with_findings().count().max(SHORTEST_RANKING);
    let rows = (1..=shown).zip(&report.ranking).map(|(rank, step)| ranked_step(rank, step));
    table(&["#", "Step", "Outcomes"], &["Runs", "Early", "Timed out", "Slow", "Wasted"], rows)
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
