//! A replay, written for people.

use std::io::{self, Write};

use stillframe_core::{
    diagnose::{Basis, Verdict, WaitReport},
    text::{checks, conditions, count, ms, seconds, whole},
    timeline::Timeline,
    tune::Fragility,
};

use super::replayed::{Replayed, warnings};
use crate::output::{paragraph, plain};

const INDENT: &str = "      ";

/// Each step has a replay for each latency.
pub fn write(
    out: &mut dyn Write,
    timeline: &Timeline,
    steps: &[Vec<Replayed>],
    with_polls: bool,
) -> io::Result<()> {
    let (frames, length) = (count(timeline.frames.len(), "frame"), seconds(timeline.end));
    let name = plain(&timeline.name);
    writeln!(out, "{name}: {}, {frames}, {length}", count(steps.len(), "step"))?;
    for warning in warnings(timeline, steps) {
        paragraph(out, "  ", &format!("note: {warning}"))?;
    }
    for replays in steps {
        step(out, replays, with_polls)?;
    }
    writeln!(out, "\n{}", totals(steps))
}

fn step(out: &mut dyn Write, replays: &[Replayed], with_polls: bool) -> io::Result<()> {
    let report = &replays[0].report;
    let location = report.id.location.as_ref().map_or(String::new(), |at| format!(" ({at})"));
    let heading = format!("{}. {}{location}", report.step + 1, report.id.title());
    writeln!(out, "\n{}", plain(&heading))?;
    let mut facts = format!("At {}. {}.", seconds(report.t), report.ready);
    let ambient = report.ambient.iter().map(|it| (it.region, it.kind.to_string()));
    let incidental = report.incidental.iter().map(|it| (it.region, it.kind.to_string()));
    let left_out: Vec<_> = (ambient.chain(incidental))
        .map(|(region, kind)| format!("{} at {},{} ({kind})", region.size(), region.x, region.y))
        .collect();
    if !left_out.is_empty() {
        facts += &format!(" Left out: {}.", left_out.join(", "));
    }
    paragraph(out, "   ", &facts)?;
    let simulated =
        replays.iter().filter(|it| report.shows_what_if(it.viewpoint)).map(Replayed::with_polls);
    let simulated = simulated.filter(|it| it.basis == Basis::Simulated);
    for shown in report.recorded.iter().filter(|it| it.basis != Basis::Simulated).chain(simulated) {
        wait(out, shown)?;
        if with_polls {
            polls(out, shown)?;
        }
    }
    replays[0].fragility.as_ref().map_or(Ok(()), |map| fragility(out, map))
}

fn wait(out: &mut dyn Write, wait: &WaitReport) -> io::Result<()> {
    let checks = checks(wait.checks_screen(), wait.checks_network());
    let rule = wait.rule().map_or("no wait".into(), |rule| format!("{rule}, {checks}"));
    let latency =
        wait.latency_ms.map_or(String::new(), |latency| format!(", latency {}", ms(latency)));
    let basis = if wait.basis == Basis::Simulated { "what if" } else { "as recorded" };
    writeln!(out, "   {}  {basis}: {rule}{latency}", wait.verdict.name().to_uppercase())?;
    let mut text = wait.summary.to_string();
    if let Some(cause) = &wait.cause {
        text += &format!(" {cause}");
        text.extend(cause.region.map(|at| format!(" See {} at {},{}.", at.size(), at.x, at.y)));
    }
    paragraph(out, INDENT, &text)?;
    wait.disagreements.iter().try_for_each(|it| paragraph(out, INDENT, &it.to_string()))
}

fn polls(out: &mut dyn Write, wait: &WaitReport) -> io::Result<()> {
    let Some(plan) = &wait.plan else { return Ok(()) };
    for (number, poll) in (1..).zip(&wait.polls) {
        writeln!(out, "{INDENT}Poll {number} at {}", ms(poll.status.elapsed))?;
        for condition in conditions(poll, plan) {
            let mark = if condition.met { "yes" } else { "no" };
            writeln!(out, "{INDENT}  {mark:3} {:18} {}", condition.label, condition.detail)?;
        }
    }
    Ok(())
}

fn fragility(out: &mut dyn Write, map: &Fragility) -> io::Result<()> {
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

fn totals(steps: &[Vec<Replayed>]) -> String {
    if steps.is_empty() {
        return "The recording has no actions. Open it in the inspector to add steps.".into();
    }
    let mut verdicts: Vec<Verdict> = steps.iter().flatten().filter_map(Replayed::verdict).collect();
    if verdicts.is_empty() {
        return "The test did not wait, and did nothing afterwards, so no wait counts.".into();
    }
    verdicts.sort_by_key(|verdict| (std::cmp::Reverse(verdict.severity()), verdict.name()));
    let kinds = verdicts
        .chunk_by(|a, b| a == b)
        .map(|same| format!("{} {}", whole(same.len() as f64), same[0]));
    format!("{}: {}", count(verdicts.len(), "wait"), kinds.collect::<Vec<_>>().join(", "))
}
