//! `stillframe tune`: searches for the wait settings that suit some recordings.

mod json;
mod text;

use std::path::PathBuf;

use anyhow::{Result, bail};
use rayon::prelude::*;
use stillframe_core::{
    diagnose::{Analyser, StepReport, Viewpoint},
    frames::Paused,
    runs::odds,
    settings::Settings,
    text::code::export,
    timeline::Timeline,
    tune::{CandidateKind, Search},
};
use stillframe_session::{Found, Shape, find};

use super::Exit;
use crate::{
    output::{log, print, print_json, save},
    recordings::{OpenRecording, UnmatchedOverrides, progress_bar, read_settings},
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

pub fn run(args: Args) -> Result<Exit> {
    let base = read_settings(args.settings.as_deref())?;
    for &latency_ms in &args.latency {
        Settings { latency_ms: Some(latency_ms), ..Settings::default() }.validate()?;
    }
    let search = match args.latency.is_empty() {
        true => Search::new(&base),
        false => Search::at_latencies(&base, args.latency.clone()),
    };
    let found = recordings(&args.paths)?;
    let unmatched = UnmatchedOverrides::of(&base);
    let runs = map_runs(&found, &unmatched, |analyser, timeline, step| {
        let report = analyser.report(timeline, step, &base)?.without_polls();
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
        bail!("the frames cannot judge any of these waits. The replay command says why.");
    }

    // Advice for the SDK's own rule goes by how each step would do under it.
    let code = if chosen.kind == CandidateKind::Sdk {
        let tuned = map_runs(&found, &unmatched, |analyser, timeline, step| {
            Ok(analyser.report(timeline, step, &chosen.settings)?.without_polls())
        })?;
        export(&chosen.settings, &tuned)
    } else {
        export(&chosen.settings, &reports)
    };
    unmatched.warn();
    let odds = odds(&reports.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let viewpoint = Viewpoint::of(&base);
    if let Some(path) = &args.output {
        save(path, args.force, |file| Ok(writeln!(file, "{:#}", chosen.settings.to_json())?))?;
    }
    if args.json {
        print_json(&json::of(&tuning, chosen, &odds, viewpoint, &code))?;
    } else {
        print(|out| {
            text::table(out, &tuning, steps, args.all)?;
            text::choice(out, &tuning, chosen)?;
            text::odds(out, &odds, viewpoint)?;
            Ok(text::code(out, &code)?)
        })?;
    }
    Ok(if chosen.score.early > 0 { Exit::Finding } else { Exit::Fine })
}

/// As `check` does, it passes over a video unless that is named.
fn recordings(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut found = find(paths).into_iter().collect::<Result<Vec<_>, _>>()?;
    found.retain(|found| found.is_named || found.recording.shape != Shape::CheckResults);
    for video in
        found.extract_if(.., |found| !found.is_named && found.recording.shape == Shape::Video)
    {
        log(&format!("stillframe: {}: a video is passed over.", video.path()));
    }
    Ok(found)
}

/// The results for each step of each recording that has any.
fn map_runs<T: Send>(
    found: &[Found],
    unmatched: &UnmatchedOverrides,
    work: impl Fn(&mut Analyser, &Timeline, usize) -> Result<T, Paused> + Sync,
) -> Result<Vec<Vec<T>>> {
    let progress = progress_bar();
    let runs = found.par_iter().map(|found| {
        let recording = OpenRecording::open(found.clone(), None)?;
        unmatched.see(recording.session.timeline());
        recording.map_steps(&progress, &work)
    });
    let runs = runs.collect::<Result<Vec<_>>>();
    progress.finish_and_clear();
    Ok(runs?.into_iter().filter(|steps| !steps.is_empty()).collect())
}
