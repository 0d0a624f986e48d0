//! A replay, written for people.

use std::io::{self, BufWriter, Write};

use stillframe_core::{
    timeline::Timeline,
    wait::{
        Basis, Fragility, Verdict, WaitReport,
        words::{count, ms, whole},
    },
};

use super::Replay;
use crate::commands::output::plain;

const WIDTH: usize = 100;
const INDENT: &str = "      ";

/// Each step has a replay for each latency.
pub fn print(timeline: &Timeline, steps: &[Vec<Replay>]) -> io::Result<()> {
    let out = &mut BufWriter::new(io::stdout().lock());
    let (frames, seconds) = (count(timeline.frames.len(), "frame"), timeline.end / 1000.0);
    let name = plain(&timeline.name);
    writeln!(out, "{name}: {}, {frames}, {seconds:.1} s", count(steps.len(), "step"))?;
    for warning in &timeline.warnings {
        paragraph(out, "  ", &format!("note: {}", warning.message))?;
    }
    for replays in steps {
        step(out, replays)?;
    }
    writeln!(out, "\n{}", totals(steps))?;
    out.flush()
}

fn step(out: &mut impl Write, replays: &[Replay]) -> io::Result<()> {
    let report = &replays[0].report;
    let location = report.location.as_ref().map_or(String::new(), |at| format!(" ({at})"));
    let heading = format!("{}. {}{location}", report.step + 1, report.title());
    writeln!(out, "\n{}", plain(&heading))?;
    let mut facts = format!("At {:.1} s. {}.", report.t / 1000.0, report.ready.text);
    if !report.ambient.is_empty() {
        let ambient = report.ambient.iter().map(|ambient| {
            let region = ambient.region;
            format!("{} at {},{} ({})", region.size(), region.x, region.y, ambient.label)
        });
        facts += &format!(" Left out: {}.", ambient.collect::<Vec<_>>().join(", "));
    }
    paragraph(out, "   ", &facts)?;
    if let Some(actual) = &report.actual {
        wait(out, actual)?;
    }
    for replay in replays.iter().filter(|replay| replay.wait().basis == Basis::Simulated) {
        wait(out, replay.wait())?;
    }
    replays[0].fragility.as_ref().map_or(Ok(()), |map| fragility(out, map))
}

fn wait(out: &mut impl Write, wait: &WaitReport) -> io::Result<()> {
    let checks = match (wait.screen, wait.network) {
        (true, true) => "screen and network",
        (true, false) => "screen",
        (false, true) => "network",
        (false, false) => "no checks",
    };
    let rule = wait.rule.map_or("no wait".into(), |rule| format!("{rule}, {checks}"));
    let latency =
        wait.latency_ms.map_or(String::new(), |latency| format!(", latency {}", ms(latency)));
    let basis = if wait.basis == Basis::Simulated { "what if" } else { "as recorded" };
    writeln!(out, "   {}  {basis}: {rule}{latency}", wait.verdict.name().to_uppercase())?;
    let mut text = wait.summary.clone();
    if let Some(cause) = &wait.cause {
        text += &format!(" {}", cause.message);
        text.extend(cause.region.map(|at| format!(" See {} at {},{}.", at.size(), at.x, at.y)));
    }
    paragraph(out, INDENT, &text)?;
    for disagreement in &wait.disagreements {
        paragraph(out, INDENT, disagreement)?;
    }
    for (index, poll) in
        wait.polls.iter().enumerate().filter(|(_, poll)| !poll.conditions.is_empty())
    {
        writeln!(out, "{INDENT}Poll {} at {}", index + 1, ms(poll.status.elapsed))?;
        for condition in &poll.conditions {
            let mark = if condition.met { "yes" } else { "no" };
            writeln!(out, "{INDENT}  {mark:3} {:18} {}", condition.label, condition.detail)?;
        }
    }
    Ok(())
}

fn fragility(out: &mut impl Write, map: &Fragility) -> io::Result<()> {
    writeln!(out, "   {}", map.margin)?;
    let delays = map.delays.iter().map(|&delay| format!("{:>7}", whole(delay)));
    writeln!(out, "{INDENT}{:>15}{}", "delay, ms:", delays.collect::<String>())?;
    for (&latency, row) in map.latencies.iter().zip(&map.cells) {
        let cells = row.iter().map(|cell| match cell.verdict {
            Verdict::Unknown => "      ?".into(),
            Verdict::Early => "  EARLY".into(),
            verdict if verdict.is_timeout() => "  t/out".into(),
            verdict => format!("{verdict:>7}"),
        });
        writeln!(out, "{INDENT}latency {:>7}{}", ms(latency), cells.collect::<String>())?;
    }
    Ok(())
}

fn totals(steps: &[Vec<Replay>]) -> String {
    let mut verdicts: Vec<Verdict> =
        steps.iter().flatten().map(|replay| replay.judged().verdict).collect();
    if verdicts.is_empty() {
        return "The recording has no actions. Open it in the inspector to add steps.".into();
    }
    verdicts.sort_by_key(|verdict| (std::cmp::Reverse(verdict.severity()), verdict.name()));
    let kinds = verdicts
        .chunk_by(|a, b| a == b)
        .map(|same| format!("{} {}", whole(same.len() as f64), same[0]));
    format!("{}: {}", count(verdicts.len(), "wait"), kinds.collect::<Vec<_>>().join(", "))
}

pub fn paragraph(out: &mut impl Write, indent: &str, text: &str) -> io::Result<()> {
    let options = textwrap::Options::new(WIDTH).initial_indent(indent).subsequent_indent(indent);
    writeln!(out, "{}", textwrap::fill(&plain(text), options))
}
