//! The report for a terminal. Files that cannot be read are named on standard error instead.

use std::io::{self, Write};

use stillframe_core::{runs::RankedStep, text, text::seconds};

use super::{Report, how_often, limits::Kind, tests::Repeated, whereabouts};
use crate::output::{code_block, paragraph, plain};

/// Of each list of findings, and of each list that fails nothing.
const SHOWN: usize = 20;
const SHOWN_ASIDE: usize = 5;
const INDENT: &str = "    ";

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let tests = &report.tests;
    for (heading, all) in [("Why tests failed", &tests.failures), ("Latent races", &tests.latent)] {
        let all: Vec<_> = all.iter().filter(|it| !it.finding.accepted).collect();
        list(out, heading, &all, SHOWN, |out, it| finding(report, out, it))?;
    }
    let risky: Vec<_> = report.risky_hits().collect();
    list(out, "Risky cache hits", &risky, SHOWN, |out, (session, lookup)| {
        let place = lookup.location.as_ref().unwrap_or(&session.name);
        writeln!(out, "{}", plain(&format!("{}  ({place})", lookup.title())))?;
        paragraph(out, INDENT, &lookup.explanation())?;
        writeln!(out, "{INDENT}{}", plain(&lookup.open))
    })?;

    let shown = |kinds: &[Kind]| {
        if kinds.iter().any(|&it| report.is_over(it)) { SHOWN } else { SHOWN_ASIDE }
    };
    list(out, "Time to be saved in sleeps", &tests.sleeps, SHOWN_ASIDE, |out, sleep| {
        writeln!(out, "{}", plain(&sleep.title()))?;
        paragraph(out, INDENT, &sleep.explanation())
    })?;
    let of_step = |out: &mut dyn Write, it: &&RankedStep| step(report, out, it);
    list(
        out,
        "Time to be saved in waits",
        &report.wasteful_steps(),
        shown(&[Kind::Slow, Kind::Timeouts]),
        of_step,
    )?;
    list(out, "Early steps", &report.early_steps(), shown(&[Kind::Early]), of_step)?;

    let notes = report.notes();
    notes.iter().take(SHOWN).try_for_each(|note| writeln!(out, "Note: {}", plain(note)))?;
    more(out, notes.len(), SHOWN)?;
    let result = if report.passed { "Passed" } else { "Failed" };
    let sentences: Vec<_> = report.outcome().into_iter().chain([report.summary()]).collect();
    writeln!(out, "{result}: {}.", sentences.join(". "))?;
    report.breaches.iter().try_for_each(|breach| writeln!(out, "  {}", plain(&breach.message)))
}

fn list<T>(
    out: &mut dyn Write,
    heading: &str,
    all: &[T],
    most: usize,
    item: impl Fn(&mut dyn Write, &T) -> io::Result<()>,
) -> io::Result<()> {
    if !all.is_empty() {
        writeln!(out, "{heading}\n")?;
    }
    for (number, entry) in (1..=most).zip(all) {
        write!(out, "{number:>2}. ")?;
        item(out, entry)?;
        writeln!(out)?;
    }
    more(out, all.len(), most)
}

fn more(out: &mut dyn Write, all: usize, shown: usize) -> io::Result<()> {
    match all.saturating_sub(shown) {
        0 => Ok(()),
        rest => writeln!(
            out,
            "... and {} more. --html or --json lists them all.\n",
            text::whole(rest as f64)
        ),
    }
}

fn finding(report: &Report, out: &mut dyn Write, repeated: &Repeated) -> io::Result<()> {
    let (finding, name) = (repeated.finding, plain(repeated.test.name));
    writeln!(out, "{name}  ({}; {})", repeated.kind(), repeated.how_often())?;
    paragraph(out, INDENT, &finding.summary)?;
    let diff = report.diffs.by_finding.get(&finding.id).map(|(note, diff)| (*note, diff));
    if let Some((note, code)) = diff.or(finding.fix.as_ref().map(|fix| (&*fix.note, &fix.code))) {
        writeln!(out)?;
        paragraph(out, INDENT, format!("Fix: {note}").trim_end())?;
        code_block(out, "      ", code)?;
        writeln!(out)?;
    }
    if let Some(prove) = &finding.prove {
        writeln!(out, "{INDENT}Prove it: {}", plain(prove))?;
    }
    writeln!(out, "{INDENT}See it:   {}", plain(&finding.open))
}

fn step(report: &Report, out: &mut dyn Write, step: &RankedStep) -> io::Result<()> {
    let (_, worst) = report.findings_of(step)[0];
    let wasted = Some(step.wasted_ms).filter(|&ms| ms >= 50.0);
    let wasted = wasted.map_or(String::new(), |ms| format!(", {} wasted", seconds(ms)));
    writeln!(out, "{}", plain(&format!("{}  ({})", step.title, whereabouts(step))))?;
    writeln!(out, "{INDENT}{}{wasted}", how_often(step))?;
    paragraph(out, INDENT, &format!("{}: {}", worst.verdict(), worst.explanation()))?;
    writeln!(out, "{INDENT}{}", plain(&worst.open))
}
