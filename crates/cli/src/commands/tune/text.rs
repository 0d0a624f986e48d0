//! A search's result, written for people.

use std::{
    collections::{BTreeSet, HashSet},
    io::{self, Write},
    path::{Path, PathBuf},
};

use stillframe_core::{
    diagnose::{StepReport, Viewpoint},
    races::{Findings, Story},
    runs::Odds,
    text::{self, code::Snippet, count, ms, whole},
    tune::{Candidate, Tuning},
};

use crate::{
    output::{code_block, paragraph, plain},
    report::results::own_command,
    source::Patch,
};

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
            || !candidate.settings.needs_waiter() && tuning.offers(candidate)
    };
    let listed = tuning.candidates.iter().enumerate().filter(is_listed).map(|(_, listed)| listed);
    let rows = listed.chain([&tuning.per_step]).map(|it| (it.label(), it.score, it.on_front));
    let learned = tuning.learned.map(|score| ("learned, from the other runs".into(), score, false));
    for (label, score, on_front) in rows.chain(learned) {
        let early = format!("{} of {}", score.early, score.waits);
        let wasted = if score.early == score.waits { "-".into() } else { ms(score.mean_wasted_ms) };
        let (mark, slower) = (if on_front { '*' } else { ' ' }, score.early_within_margin);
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
    paragraph(out, "", &tuning.held_out.map_or(alone.into(), |held_out| held_out.to_string()))?;
    tuning.learning().map_or(Ok(()), |offer| paragraph(out, "", &offer))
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

/// What the code below is for. Of a race in several runs, one telling is enough.
pub fn races(out: &mut dyn Write, stories: &[Story], findings: &[Findings]) -> io::Result<()> {
    let mut told = HashSet::new();
    for (story, findings) in stories.iter().zip(findings) {
        let failure = findings
            .failure
            .iter()
            .map(|it| (it.cause().map_or(&it.step, |race| &race.action), it.to_string()));
        let latent = findings.latent.iter().map(|race| (&race.action, race.as_latent()));
        for (_, text) in
            failure.chain(latent).filter(|(step, _)| told.insert((&story.name, &step.id)))
        {
            writeln!(out, "{}", plain(&story.name))?;
            paragraph(out, "  ", &text)?;
            writeln!(out)?;
        }
    }
    Ok(())
}

/// A score leaves out the waits that cannot be judged, and the one that matters is often among them.
pub fn unproven(
    out: &mut dyn Write,
    reports: &[Vec<StepReport>],
    findings: &[Findings],
) -> io::Result<()> {
    let open_ended = reports.iter().zip(findings).filter_map(|(reports, findings)| {
        let action = &findings.failure.as_ref()?.cause()?.action;
        reports[action.action?].ready.latest.is_none().then(|| action.mention())
    });
    BTreeSet::from_iter(open_ended).iter().try_for_each(|action| {
        paragraph(out, "", &format!(
            "That does not show that the failure is mended: its recording cannot tell when {action} was over. Run the test with the fix."
        ))
    })
}

pub fn code(
    out: &mut dyn Write,
    snippets: &[Snippet],
    crops: &[Option<PathBuf>],
) -> io::Result<()> {
    if snippets.is_empty() {
        return paragraph(
            out,
            "",
            "No step needs a fix. `check` lists sleeps that could go, and --all tries wait rules.",
        );
    }
    for (snippet, crop) in snippets.iter().zip(crops) {
        writeln!(out, "\n{}", plain(&snippet.title))?;
        let picture = match crop {
            Some(path) => format!(" {} shows it.", path.display()),
            None => snippet
                .crop
                .map_or("", |_| " --crops DIR saves a picture of what came late.")
                .into(),
        };
        paragraph(out, "", format!("{}{picture}", snippet.note).trim_start())?;
        writeln!(out)?;
        code_block(out, "    ", &snippet.code)?;
        if let Some(proof) = &snippet.proof {
            writeln!(out, "\nProve it: {}", plain(&own_command(&proof.arguments())))?;
        }
    }
    Ok(())
}

pub fn patch(out: &mut dyn Write, findings: &[Findings]) -> io::Result<()> {
    let mut patch = Patch::of_files_under(Path::new("."));
    findings.iter().flat_map(Findings::races).for_each(|race| _ = patch.add(race));
    let diff = patch.whole();
    if !diff.is_empty() {
        writeln!(out, "\nOr as a change to your files, which `check --patch FILE` saves:\n")?;
    }
    code_block(out, "    ", &diff)
}
