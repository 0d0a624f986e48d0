//! `stillframe tune`: searches for the wait settings that suit some recordings.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde_json::json;
use stillframe_core::{
    frames::Paused,
    timeline::Timeline,
    wait::{
        Analyser, Candidate, Odds, Search, Settings, Snippet, StepReport, Tuning, export, odds,
        words::{count, ms, whole},
    },
};
use stillframe_session::{Error, Found, find};

use super::{
    Outcome,
    output::{plain, print_json, save},
    replay::{
        steps::{Recording, progress_bar, read_settings},
        text::paragraph,
        with_whole_numbers,
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// Recordings, or folders of them. Several runs of one test give a held-out result
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The capture latencies that the settings must suit [default: 0,100,250 and as recorded]
    #[arg(long, value_name = "MS,...", value_delimiter = ',', allow_negative_numbers = true)]
    latency: Vec<f64>,
    /// A JSON file of settings to start from, such as ignore regions
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Choose settings for each step
    #[arg(long)]
    per_step: bool,
    /// Write the chosen settings as JSON, for `replay --settings`
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a file that exists
    #[arg(long)]
    force: bool,
    /// List every candidate, and not only the best trade-offs
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let base = read_settings(args.settings.as_deref())?;
    for &latency_ms in &args.latency {
        Settings { latency_ms: Some(latency_ms), ..Settings::default() }.validate()?;
    }
    let search = match args.latency.is_empty() {
        true => Search::new(&base),
        false => Search::at_latencies(&base, args.latency.clone()),
    };
    let found = find(&args.paths).into_iter().collect::<Result<Vec<_>, _>>()?;
    let runs = map_runs(&found, |analyser, timeline, step| {
        let mut report = analyser.brief(timeline, step, &base)?;
        report.what_if.polls = Vec::new();
        Ok((analyser.trials(timeline, step, &search)?, report))
    })?;
    let (trials, reports): (Vec<Vec<_>>, Vec<Vec<StepReport>>) =
        runs.into_iter().map(|run| run.into_iter().unzip()).unzip();
    let steps = reports.iter().map(Vec::len).sum();
    if steps == 0 {
        bail!("there are no actions to tune. Open the recording in the inspector to add steps.");
    }
    let tuning = search.conclude(&trials);
    let chosen = if args.per_step { &tuning.per_step } else { &tuning.candidates[tuning.best] };
    if chosen.score.waits == 0 {
        bail!("the frames cannot judge any of these waits. `stillframe replay` says why.");
    }

    // The code's advice for single commands goes by the SDK's own waits, which `base` has.
    let mut code = export(&base, reports.iter().flatten());
    code.retain(|snippet| !snippet.needs_waiter && chosen.needs_waiter);
    let mut tuned = export(&chosen.settings, reports.iter().flatten());
    tuned.retain(|snippet| snippet.needs_waiter || !chosen.needs_waiter);
    code.extend(tuned);
    let odds = odds(&reports.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let settings = chosen.settings.to_json();
    if let Some(path) = &args.output {
        save(path, args.force, |file| Ok(writeln!(file, "{settings:#}")?))?;
    }
    if args.json {
        let mut all = json!(tuning);
        (all["settings"], all["odds"], all["code"]) = (settings, json!(odds), json!(code));
        print_json(&with_whole_numbers(all))?;
    } else {
        let out = &mut BufWriter::new(io::stdout().lock());
        print_table(out, &tuning, steps, args.all)?;
        print_advice(out, &tuning, chosen, &odds, &code)?;
        out.flush()?;
    }
    Ok(if chosen.score.early > 0 { Outcome::Finding } else { Outcome::Fine })
}

fn map_runs<T: Send>(
    found: &[Found],
    work: impl Fn(&mut Analyser, &Timeline, usize) -> Result<T, Paused> + Sync,
) -> Result<Vec<Vec<T>>> {
    let progress = progress_bar();
    let runs = map_parts(found, &progress, &work);
    progress.finish_and_clear();
    runs
}

type Work<'a, T> = dyn Fn(&mut Analyser, &Timeline, usize) -> Result<T, Paused> + Sync + 'a;

/// A zip may hold several recordings.
fn map_parts<T: Send>(
    found: &[Found],
    progress: &ProgressBar,
    work: &Work<T>,
) -> Result<Vec<Vec<T>>> {
    let runs = found.par_iter().map(|found| match found.open(None) {
        Err(Error::Several { recordings, .. }) => {
            map_parts(&found.parts(recordings), progress, work)
        }
        session => {
            let recording = Recording { found: found.clone(), page: None, session: session? };
            Ok(vec![recording.map_steps(progress, work)?])
        }
    });
    Ok(runs.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn print_table(out: &mut impl Write, tuning: &Tuning, steps: usize, all: bool) -> io::Result<()> {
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
        all || index == 0 || index == tuning.best || candidate.on_front || !candidate.needs_waiter
    };
    let listed = tuning.candidates.iter().enumerate().filter(is_listed).map(|(_, listed)| listed);
    for Candidate { label, score, on_front, .. } in listed.chain([&tuning.per_step]) {
        let early = format!("{} of {}", score.early, score.waits);
        let wasted = if score.early == score.waits { "-".into() } else { ms(score.mean_wasted_ms) };
        let (mark, slower) = (if *on_front { '*' } else { ' ' }, score.early_within_margin);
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

fn print_advice(
    out: &mut impl Write,
    tuning: &Tuning,
    chosen: &Candidate,
    odds: &[Odds],
    code: &[Snippet],
) -> io::Result<()> {
    writeln!(out)?;
    paragraph(out, "", &format!("Chosen: {} ({}).", chosen.label, chosen.score.text))?;
    let alone = "This is fitted to these recordings. Give several runs of one test to see how it holds on others.";
    paragraph(out, "", tuning.held_out.as_ref().map_or(alone, |held_out| &held_out.text))?;
    for odds in odds.iter().filter(|odds| odds.early + odds.what_if_early > 0) {
        writeln!(out, "\n{}", plain(&odds.title))?;
        paragraph(out, "  ", &odds.text.replace("With these settings", "Before tuning"))?;
    }
    for snippet in code {
        let kind = if snippet.needs_waiter { "" } else { ", with TestDriver as it is" };
        writeln!(out, "\n{}{kind}", snippet.title)?;
        paragraph(out, "", &snippet.note)?;
        writeln!(out, "\n{}", textwrap::indent(&snippet.code, "    "))?;
    }
    Ok(())
}
