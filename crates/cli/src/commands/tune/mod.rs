//! `stillframe tune`: searches for the wait settings that suit some recordings.

mod crops;
mod json;
mod learning;
mod text;

use std::path::PathBuf;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use rayon::prelude::*;
use stillframe_core::{
    diagnose::Viewpoint,
    races::{Story, find_all},
    runs::odds,
    settings::Settings,
    text::code::export,
    tune::{CandidateKind, Search},
};
use stillframe_session::Found;

use super::Exit;
use crate::{
    learned::Learned,
    output::{print, print_json, save},
    recordings::{OpenRecording, UnmatchedOverrides, find_recordings, progress_bar, read_settings},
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
    #[command(flatten)]
    learned: Learned,
    /// Choose settings for each step
    #[arg(long)]
    per_step: bool,
    /// Write the chosen settings as JSON, for `replay --settings`
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Save a picture of what came late for each of TestDriver's fixes
    #[arg(long, value_name = "DIR")]
    crops: Option<PathBuf>,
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

impl Args {
    fn asks_for_settings(&self) -> bool {
        let has_files =
            self.settings.is_some() || self.output.is_some() || self.learned.rule().is_some();
        has_files || self.all || self.per_step || self.json || !self.latency.is_empty()
    }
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
    let found = find_recordings(&args.paths)?;
    let unmatched = UnmatchedOverrides::of(&base);
    let runs = map_runs(&found, &unmatched, &args.learned, |recording, progress| {
        let steps = recording.map_steps(progress, |analyser, timeline, step| {
            let report = analyser.report(timeline, step, &base)?.without_polls();
            Ok((
                analyser.trials(timeline, step, &search)?,
                report,
                analyser.aftermath(timeline, step)?,
            ))
        })?;
        let (trials, reports, aftermaths): (Vec<_>, Vec<_>, Vec<_>) = steps.into_iter().collect();
        let story = Story::new(recording.session.timeline(), reports.iter().zip(&aftermaths));
        Ok((trials, reports, story))
    })?;
    let with_steps = found.into_iter().zip(runs).filter(|(_, (trials, ..))| !trials.is_empty());
    let (found, (trials, reports, stories)): (Vec<_>, (Vec<_>, Vec<_>, Vec<_>)) =
        with_steps.collect();
    let steps = reports.iter().map(Vec::len).sum();
    if steps == 0 {
        bail!("there are no actions to tune. Open the recording in the inspector to add steps.");
    }
    let findings = find_all(&Vec::from_iter(&stories));
    let mut tuning = search.conclude(&trials);
    if tuning.held_out.is_some() && (tuning.is_for_testdriver || args.asks_for_settings()) {
        tuning.learned = learning::score(&found, &search)?;
    }
    let chosen = if args.per_step { &tuning.per_step } else { &tuning.candidates[tuning.best] };
    // A Playwright test is mended at its own lines, and a wait's settings are only for the asking.
    let shows_search = tuning.is_for_testdriver || args.asks_for_settings();
    let has_races = findings.iter().any(|findings| findings.races().next().is_some());
    if chosen.score.waits == 0 && (args.output.is_some() || shows_search && !has_races) {
        bail!("the frames cannot judge any of these waits. The replay command says why.");
    }

    // Advice for the SDK's own rule goes by how each step would do under it.
    let under_chosen = (chosen.kind == CandidateKind::Sdk).then(|| {
        map_runs(&found, &unmatched, &args.learned, |recording, progress| {
            recording.map_steps(progress, |analyser, timeline, step| {
                Ok(analyser.report(timeline, step, &chosen.settings)?.without_polls())
            })
        })
    });
    let under_chosen = under_chosen.transpose()?;
    let runs = under_chosen.as_ref().unwrap_or(&reports).iter().map(Vec::as_slice).zip(&findings);
    let code = export(&chosen.settings, &runs.collect::<Vec<_>>());
    let crops = crops::save(&found, &code, args.crops.as_deref(), args.force)?;
    unmatched.warn();
    let odds = odds(&reports.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let viewpoint = Viewpoint::of(&base);
    if let Some(path) = &args.output {
        save(path, args.force, |file| Ok(writeln!(file, "{:#}", chosen.settings.to_json())?))?;
    }
    if args.json {
        print_json(&json::of(&tuning, chosen, &odds, viewpoint, &code, &crops))?;
    } else {
        print(|out| {
            text::races(out, &stories, &findings)?;
            if shows_search && chosen.score.waits > 0 {
                text::table(out, &tuning, steps, args.all)?;
                text::choice(out, &tuning, chosen)?;
                text::unproven(out, &reports, &findings)?;
                text::odds(out, &odds, viewpoint)?;
            }
            text::code(out, &code, &crops)?;
            Ok(text::patch(out, &findings)?)
        })?;
    }
    Ok(if shows_search && chosen.score.early > 0 { Exit::Finding } else { Exit::Fine })
}

/// Opens each recording in turn, on all cores.
fn map_runs<T: Send>(
    found: &[Found],
    unmatched: &UnmatchedOverrides,
    learned: &Learned,
    work: impl Fn(&OpenRecording, &ProgressBar) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let progress = progress_bar();
    let runs = found.par_iter().map(|found| {
        let recording = OpenRecording::open(found.clone(), None)?.recalling(learned)?;
        unmatched.see(recording.session.timeline());
        work(&recording, &progress)
    });
    let runs = runs.collect();
    progress.finish_and_clear();
    runs
}
