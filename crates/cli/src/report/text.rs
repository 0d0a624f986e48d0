//! The report for a terminal. Files that cannot be read are named on standard error instead.

use std::io::{self, Write};

use stillframe_core::{text, text::seconds};

use super::{Report, how_often, whereabouts};
use crate::output::plain;

/// Of each list.
const SHOWN: usize = 20;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut line = |text: String| writeln!(out, "{}", plain(&text));
    let more = |all: usize, noun| {
        let rest = all.checked_sub(SHOWN).filter(|&rest| rest > 0)?;
        Some(format!("... and {}. --html or --json lists them all.", text::count(rest, noun)))
    };

    for (rank, step) in (1..=SHOWN).zip(report.steps_with_findings()) {
        let (_, worst) = report.findings_of(step)[0];
        let wasted = Some(step.wasted_ms).filter(|&ms| ms >= 50.0);
        let wasted = wasted.map_or(String::new(), |ms| format!(", {} wasted", seconds(ms)));
        line(format!("{rank:>2}. {}  ({})", step.title, whereabouts(step)))?;
        line(format!("    {}{wasted}", how_often(step)))?;
        line(format!("    {}: {}", worst.verdict(), worst.explanation()))?;
        line(format!("    {}", worst.open))?;
        line(String::new())?;
    }
    more(report.steps_with_findings().count(), "more step").map(&mut line).transpose()?;

    for (session, lookup) in report.risky_hits().take(SHOWN) {
        let place = lookup.location.as_ref().unwrap_or(&session.name);
        line(format!("Risky hit: {}  ({place})", lookup.title()))?;
        line(format!("    {}", lookup.explanation()))?;
        line(format!("    {}", lookup.open))?;
        line(String::new())?;
    }
    more(report.totals.risky_hits, "more risky hit").map(&mut line).transpose()?;

    let notes = report.notes();
    for note in notes.iter().take(SHOWN) {
        line(format!("Note: {note}"))?;
    }
    more(notes.len(), "more note").map(&mut line).transpose()?;

    line(format!("{}: {}.", if report.passed { "Passed" } else { "Failed" }, report.summary()))?;
    report.breaches.iter().try_for_each(|breach| line(format!("  {}", breach.message)))
}
