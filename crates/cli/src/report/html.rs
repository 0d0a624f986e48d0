//! The report as one HTML file, with no script and nothing to fetch.

use std::{
    fmt::{self, Display},
    io::{self, Write},
};

use stillframe_core::wait::{Verdict, words};
use stillframe_session::ranking::RankedStep;

use super::{
    Report, how_often,
    results::{CheckedSession, CheckedWait, KeyFrame},
    seconds, whereabouts,
};
use crate::commands::output::plain;

const STYLE: &str = include_str!("report.css");
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const LOGO: &str = r##"<svg viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#4457e6"/><path d="M5 16h2.5l2.5-8 3.5 15 3-10.5 2.2 5.2L20.5 16H27" fill="none" stroke="#fff" stroke-width="2.4" stroke-linecap="round" stroke-linejoin="round"/></svg>"##;
/// The ranking also has the steps that wasted the most time without a finding, up to this length.
const SHORTEST_RANKING: usize = 10;

/// Anything from a recording is written through this.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;")];
        f.write_str(&escapes.iter().fold(plain(self.0), |text, (from, to)| text.replace(from, to)))
    }
}

struct Page<'a> {
    report: &'a Report<'a>,
    out: &'a mut dyn Write,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (tone, mark, result) =
        if report.passed { ("good", "✓", "passed") } else { ("bad", "✕", "failed") };
    write!(
        out,
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>Stillframe check {result}</title><style>{STYLE}</style></head>
<body><main><header><p class="brand"><span aria-hidden="true">{LOGO}</span>Stillframe</p>
<h1 class="{tone}"><span class="mark" aria-hidden="true">{mark}</span>Check {result}</h1>
<p class="muted">{}.</p>"#,
        report.summary()
    )?;
    let mut page = Page { report, out };
    page.list("breaches", report.breaches.iter().map(|breach| &*breach.message))?;
    writeln!(page.out, "</header>")?;
    page.tiles()?;
    page.ranking()?;
    page.findings()?;
    page.risky_hits()?;
    if !report.results.errors.is_empty() {
        writeln!(page.out, "<h2>Unreadable files</h2>")?;
        page.list("card notes", report.results.errors.iter().map(|error| &*error.message))?;
    }
    if let notes @ [_, ..] = &report.notes()[..] {
        writeln!(page.out, "<h2>What the recordings cannot show</h2>")?;
        page.list("card notes", notes.iter().map(String::as_str))?;
    }
    page.recordings()?;
    writeln!(page.out, "</main></body></html>")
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

/// A count in a table, which stands out unless it is zero.
fn cell(count: usize, tone: &str) -> String {
    match count {
        0 => r#"<td class="number muted">0</td>"#.into(),
        _ => format!(r#"<td class="number toned {tone}">{}</td>"#, words::whole(count as f64)),
    }
}

impl Page<'_> {
    fn list<'a>(&mut self, class: &str, items: impl Iterator<Item = &'a str>) -> io::Result<()> {
        let items: String = items.map(|item| format!("<li>{}</li>", Text(item))).collect();
        writeln!(self.out, r#"<ul class="{class}">{items}</ul>"#)
    }

    fn tiles(&mut self) -> io::Result<()> {
        let totals = &self.report.totals;
        let count = |count, tone| (words::whole(count as f64), if count > 0 { tone } else { "" });
        let tiles = [
            ("Early", count(totals.early, "bad"), "before the screen was ready"),
            ("Timed out", count(totals.timed_out, "stuck"), "never saw the screen settle"),
            ("Slow", count(totals.slow, "warn"), "long after it was ready"),
            ("Wasted", (seconds(totals.wasted_ms), ""), "waiting on a ready screen"),
            ("Risky hits", count(totals.risky_hits, "warn"), "cached answers to doubt"),
        ];
        write!(self.out, r#"<ul class="tiles">"#)?;
        for (name, (value, tone), meaning) in tiles {
            write!(
                self.out,
                r#"<li class="card {tone}">{name}<strong>{value}</strong><small>{meaning}</small></li>"#
            )?;
        }
        writeln!(self.out, "</ul>")
    }

    fn table(&mut self, texts: &[&str], numbers: &[&str]) -> io::Result<()> {
        write!(self.out, r#"<div class="card scroll" tabindex="0"><table><thead><tr>"#)?;
        texts.iter().try_for_each(|name| write!(self.out, "<th>{name}</th>"))?;
        numbers
            .iter()
            .try_for_each(|name| write!(self.out, r#"<th class="number">{name}</th>"#))?;
        writeln!(self.out, "</tr></thead><tbody>")
    }

    fn ranking(&mut self) -> io::Result<()> {
        let report = self.report;
        if report.ranking.is_empty() {
            return Ok(());
        }
        writeln!(
            self.out,
            r#"<h2>Steps across runs <small>by how often they ran early, then by time wasted</small></h2>"#
        )?;
        self.table(&["#", "Step", "Outcomes"], &["Runs", "Early", "Timed out", "Slow", "Wasted"])?;
        let shown = report.steps_with_findings().count().max(SHORTEST_RANKING);
        for (rank, step) in (1..=shown).zip(&report.ranking) {
            let title = match step.findings() {
                0 => Text(&step.title).to_string(),
                _ => format!(r##"<a href="#step-{rank}">{}</a>"##, Text(&step.title)),
            };
            let fine = step.runs - step.findings() - step.unknown;
            let parts = [
                (step.early, "bad"),
                (step.timed_out, "stuck"),
                (step.slow, "warn"),
                (step.unknown, "neutral"),
                (fine, "good"),
            ];
            let part = |&(count, tone): &(usize, &str)| {
                format!(r#"<i class="{tone}" style="flex:{count}"></i>"#)
            };
            let bar: String = parts.iter().filter(|(count, _)| *count > 0).map(part).collect();
            let counts: String =
                parts[..3].iter().map(|&(count, tone)| cell(count, tone)).collect();
            writeln!(
                self.out,
                r#"<tr><td class="muted">{rank}</td><td class="name">{title}{}<small>{}</small></td><td><span class="bar" aria-hidden="true">{bar}</span></td>{}{counts}<td class="number">{}</td></tr>"#,
                if step.what_ifs > 0 { WHAT_IF } else { "" },
                Text(&whereabouts(step)),
                cell(step.runs, ""),
                seconds(step.wasted_ms),
            )?;
        }
        writeln!(self.out, "</tbody></table></div>")
    }

    fn findings(&mut self) -> io::Result<()> {
        let report = self.report;
        for (rank, step) in (1..).zip(report.steps_with_findings()) {
            if rank == 1 {
                writeln!(self.out, "<h2>Findings</h2>")?;
            }
            self.step(rank, step)?;
        }
        Ok(())
    }

    fn step(&mut self, rank: usize, step: &RankedStep) -> io::Result<()> {
        let findings = self.report.findings_of(step);
        let (title, place) = (Text(&step.title), whereabouts(step));
        writeln!(
            self.out,
            r#"<article class="card" id="step-{rank}"><div class="head"><h3>{title}<small>{}</small></h3><span class="muted">{}</span></div>"#,
            Text(&place),
            how_often(step),
        )?;
        self.finding(findings[0].1)?;
        if let others @ [_, ..] = &findings[1..] {
            writeln!(
                self.out,
                "<details><summary>{}</summary>",
                words::count(others.len(), "more run")
            )?;
            others.iter().try_for_each(|(_, wait)| self.finding(wait))?;
            writeln!(self.out, "</details>")?;
        }
        writeln!(self.out, "</article>")
    }

    fn finding(&mut self, wait: &CheckedWait) -> io::Result<()> {
        let verdict = wait.outcome.verdict;
        writeln!(
            self.out,
            r#"<section class="{}"><p><span class="badge" title="{}">{verdict}</span>{} {}</p>"#,
            tone(verdict),
            verdict.meaning(),
            if wait.outcome.what_if { WHAT_IF } else { "" },
            Text(&wait.explanation()),
        )?;
        if let Some(ready) = wait.ready_at {
            let longest = ready.max(wait.ended_at).max(1.0);
            write!(self.out, r#"<dl class="race">"#)?;
            for (name, ms, tone) in
                [("Wait ended", wait.ended_at, ""), ("Screen ready", ready, "good")]
            {
                let (width, time) = (100.0 * ms / longest, words::ms(ms));
                write!(
                    self.out,
                    r#"<dt>{name}</dt><dd class="{tone}"><span><i style="width:{width:.1}%"></i></span>{time}</dd>"#
                )?;
            }
            writeln!(self.out, "</dl>")?;
        }
        self.evidence(&wait.key_frames, &wait.open)
    }

    fn risky_hits(&mut self) -> io::Result<()> {
        let report = self.report;
        if report.totals.risky_hits > 0 {
            writeln!(
                self.out,
                "<h2>Risky cache hits <small>in a model of TestDriver's documented rules</small></h2>"
            )?;
        }
        for (session, lookup) in report.risky_hits() {
            let place = Text(lookup.location.as_ref().unwrap_or(&session.name));
            writeln!(
                self.out,
                r#"<article class="card"><div class="head"><h3>{}<small>{place}</small></h3></div><section class="warn"><p><span class="badge">risky hit</span> {}</p>"#,
                Text(&lookup.title()),
                Text(&lookup.explanation()),
            )?;
            self.evidence(&lookup.key_frames, &lookup.open)?;
            writeln!(self.out, "</article>")?;
        }
        Ok(())
    }

    /// Ends a finding's section.
    fn evidence(&mut self, frames: &[KeyFrame], open: &str) -> io::Result<()> {
        write!(self.out, r#"<div class="frames">"#)?;
        for frame in frames {
            let image = frame.image.as_ref().and_then(|name| self.report.results.images.get(name));
            let Some(image) = image else { continue };
            let caption = Text(&frame.caption);
            write!(
                self.out,
                r#"<figure><div><img alt="Screen: {caption}" src="data:image/jpeg;base64,{}">"#,
                Text(image)
            )?;
            for region in &frame.regions {
                let percent =
                    |part: u32, whole: u32| 100.0 * f64::from(part) / f64::from(whole.max(1));
                let [left, width] =
                    [region.x, region.width].map(|x| percent(x, frame.screen.width));
                let [top, height] =
                    [region.y, region.height].map(|y| percent(y, frame.screen.height));
                write!(
                    self.out,
                    r#"<i style="left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%"></i>"#
                )?;
            }
            write!(self.out, "</div><figcaption>{caption}</figcaption></figure>")?;
        }
        writeln!(
            self.out,
            r#"</div><p class="open">Open in the inspector <code>{}</code></p></section>"#,
            Text(open)
        )
    }

    fn recordings(&mut self) -> io::Result<()> {
        let sessions = &self.report.results.sessions;
        let all = words::count(sessions.len(), "recording");
        writeln!(self.out, r#"<details class="all"><summary>{all}</summary>"#)?;
        self.table(&["Recording", "Test"], &["Length", "Frames", "Steps", "Lookups", "Findings"])?;
        for CheckedSession { path, name, passed, frames, duration_ms, waits, lookups, .. } in
            sessions
        {
            let findings = waits.iter().filter(|wait| wait.outcome.is_finding()).count()
                + lookups.iter().filter(|lookup| lookup.risky).count();
            let counts: String =
                [*frames, waits.len(), lookups.len()].map(|count| cell(count, "")).concat();
            writeln!(
                self.out,
                r#"<tr><td class="name">{}<small>{}</small></td><td>{}</td><td class="number">{}</td>{counts}{}</tr>"#,
                Text(name),
                Text(path),
                passed.map_or("", |passed| if passed { "passed" } else { "failed" }),
                seconds(*duration_ms),
                cell(findings, "bad"),
            )?;
        }
        writeln!(self.out, "</tbody></table></div></details>")
    }
}

const WHAT_IF: &str =
    r#" <span class="tag" title="A simulated wait, not one that was recorded">what-if</span>"#;
