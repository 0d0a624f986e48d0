//! Why tests failed, their latent races, and their idle sleeps.

use maud::{Markup, html};
use stillframe_core::text::{quoting, seconds};

use super::parts::{cell, command, frames, table};
use crate::{
    output::plain_code,
    report::{
        Report,
        results::{FindingKind, WordedFix},
        tests::Repeated,
    },
};

pub fn section(report: &Report, heading: &str, about: &str, all: &[Repeated]) -> Markup {
    html! {
        @if !all.is_empty() { h2 { (heading) " " small { (about) } } }
        @for repeated in all { (finding(report, repeated)) }
    }
}

fn finding(report: &Report, repeated: &Repeated) -> Markup {
    let finding = repeated.finding;
    let tone = match finding.kind {
        _ if finding.accepted => "neutral",
        FindingKind::Race => "bad",
        FindingKind::Latent => "warn",
        FindingKind::NotTiming => "stuck",
        FindingKind::Unknown => "neutral",
    };
    html! {
        article.card {
            div.head { h3 { (repeated.test.name) } span.muted { (repeated.how_often()) } }
            section class=(tone) {
                p.told {
                    span.badge { (repeated.kind()) } " "
                    @for (part, is_code) in quoting(&finding.summary) {
                        @if is_code { code { (part) } } @else { (part) }
                    }
                }
                (frames(report, &finding.key_frames))
                @if let Some(it) = &finding.fix { (fix(it)) }
                @if let Some(prove) = &finding.prove { (command("Prove it", prove)) }
                (command("Open in the inspector", &finding.open))
            }
        }
    }
}

fn fix(fix: &WordedFix) -> Markup {
    let tone = |line: &str| match line.as_bytes() {
        _ if fix.diff.is_none() && line.trim_start().starts_with("//") => "muted",
        _ if fix.diff.is_none() => "",
        [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] | [b'@', ..] => "muted",
        [b'+', ..] => "changed good",
        [b'-', ..] => "changed bad",
        _ => "",
    };
    html! {
        div.fix {
            p { b { "Fix" } " " span.muted { (fix.note) } }
            pre tabindex="0" {
                @for line in fix.diff.as_ref().unwrap_or(&fix.code).lines() {
                    div class=(tone(line)) { (plain_code(line).replace('\t', "  ")) @if line.is_empty() { br; } }
                }
            }
        }
    }
}

pub fn sleeps(report: &Report) -> Markup {
    let rows = report.tests.sleeps.iter().map(|sleep| {
        html! {
            tr {
                td.name { (sleep.title()) small { (sleep.explanation()) } }
                (cell(sleep.turns, ""))
                td.number { (seconds(sleep.idle_ms)) }
            }
        }
    });
    html! {
        h2 { "Time to be saved " small { "in sleeps, with the page at rest" } }
        (table(&["Sleep"], &["Turns", "Idle"], rows))
    }
}
