//! A search's result, written for people.

use std::io::{self, Write};

use stillframe_core::{
    diagnose::Viewpoint,
    runs::Odds,
    text::{self, code::Snippet, count, ms, whole},
    tune::{Candidate, Tuning},
};

use crate::output::{paragraph, plain};

pub fn table(out: &mut dyn Write, tuning: &Tuning, steps: usize, all: bool) -> io::Result<()> {
    let latencies: Vec<String> = tuning.latencies.iter().map(|&latency| whole(latency)).collect();
    let (runs, steps) = (count(tuning.runs, "recording"), count(steps, "step"));
    let measured = tuning
        .measured_ms
        .map_or(String::new(), |it| format!(" and as recorded (about {})", ms(it)));
    writeln!(
        out,
        "{runs}, {steps}, at capture latencies of {} ms{measured}\n",
        latencies.join(", ")
    )?;
    writeln!(
        out,
        "  {:38}{:>12}{:>11}{:>10}{:>11}",
        "settings", "early", "if slower", "timeouts", "wasted"
    )?;
    let is_listed = |&(index, candidate): &(usize, &Candidate)| {
        all || index == 0
            || index == tuning.best
            || candidate.on_front
            || !candidate.settings.needs_waiter()
    };
    let listed = tuning.candidates.iter().enumerate().filter(is_listed).map(|(_, listed)| listed);
    for candidate in listed.chain([&tuning.per_step]) {
        let (label, score) = (candidate.label(), candidate.score);
        let early = format!("{} of {}", score.early, score.waits);
        let wasted = if score.early == score.waits { "-".into() } else { ms(score.mean_wasted_ms) };
        let (mark, slower) =
            (if candidate.on_front { '*' } else { ' ' }, score.early_within_margin);
        writeln!(
            out,
            "{mark} {label:38}{early:>12}{slower:>11}{:>10}{wasted:>11}",
            score.timeouts
        )?;
    }
    writeln!(
        out,
        "\n* A best trade-off. \"If slower\": early with the response 50 % and 200 ms slower."
    )
}

pub fn choice(out: &mut dyn Write, tuning: &Tuning, chosen: &Candidate) -> io::Result<()> {
    writeln!(out)?;
    paragraph(out, "", &format!("Chosen: {} ({}).", chosen.label(), chosen.score))?;
    let alone = "This is fitted to these recordings. Give several runs of one test to see how it holds on others.";
    paragraph(out, "", &tuning.held_out.map_or(alone.into(), |held_out| held_out.to_string()))
}

pub fn odds(out: &mut dyn Write, all: &[Odds], viewpoint: Viewpoint) -> io::Result<()> {
    let was_early = |odds: &&Odds| {
        odds.recorded.early > 0 || viewpoint == Viewpoint::WhatIf && odds.what_if.early > 0
    };
    for odds in all.iter().filter(was_early) {
        writeln!(out, "\n{}", plain(&odds.id.title()))?;
        paragraph(out, "  ", &text::odds(odds, viewpoint))?;
    }
    Ok(())
}

pub fn code(out: &mut dyn Write, snippets: &[Snippet]) -> io::Result<()> {
    for snippet in snippets {
        let kind = if snippet.needs_waiter { "" } else { ", with TestDriver as it is" };
        writeln!(out, "\n{}{kind}", snippet.title)?;
        paragraph(out, "", &snippet.note)?;
        writeln!(out, "\n{}", textwrap::indent(&snippet.code, "    "))?;
    }
    Ok(())
}
