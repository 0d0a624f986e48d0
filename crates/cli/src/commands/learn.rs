//! `stillframe learn`: writes what passing runs show of each step.

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde_json::json;
use stillframe_core::{
    learn::{Taught, teaches},
    memory::StepName,
    text::count,
};

use super::Exit;
use crate::{
    learned,
    output::{plain, print, print_json, save},
    recordings::{OpenRecording, find_recordings, progress_bar},
};

#[derive(clap::Args)]
pub struct Args {
    /// Recordings, or folders of them. One that does not say how it ended is taken to have passed
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The folder for a file a test. What it holds already is added to
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What a run does to its test's memory.
enum News {
    Passed(Taught),
    /// The lessons that made its waits end too soon.
    Failed(Vec<StepName>),
}

fn news_of(recording: &OpenRecording, progress: &ProgressBar) -> Result<News> {
    Ok(if teaches(recording.session.timeline()) {
        News::Passed(
            recording
                .map_steps(progress, |analyser, timeline, step| analyser.lesson(timeline, step))?,
        )
    } else {
        let names = recording.map_steps(progress, |analyser, timeline, step| {
            analyser.misleading_lesson(timeline, step)
        })?;
        News::Failed(names.into_iter().flatten().collect())
    })
}

pub fn run(args: Args) -> Result<Exit> {
    let (found, progress) = (find_recordings(&args.paths)?, progress_bar());
    let runs = found.par_iter().map(|found| {
        let recording = OpenRecording::open(found.clone(), None)?;
        let (timeline, news) = (recording.session.timeline(), news_of(&recording, &progress)?);
        Ok((timeline.started_at.clone(), learned::file_for(&args.output, timeline), news))
    });
    let mut runs = runs.collect::<Result<Vec<_>>>()?;
    progress.finish_and_clear();
    // The latest run has the last word on a screen that was redesigned.
    runs.sort_by(|a, b| a.0.cmp(&b.0));
    let passed = runs.iter().filter(|run| matches!(run.2, News::Passed(_))).count();
    let mut by_file = BTreeMap::<PathBuf, Vec<News>>::new();
    runs.into_iter().for_each(|(_, file, news)| by_file.entry(file).or_default().push(news));

    fs::create_dir_all(&args.output)
        .with_context(|| format!("cannot write {}", args.output.display()))?;
    let (mut steps, mut changed) = (0, Vec::new());
    for (file, runs) in by_file {
        let old = learned::read(&file)?.unwrap_or_default();
        let mut memory = old.clone();
        for news in runs {
            match news {
                News::Passed(taught) => memory.learn(taught),
                News::Failed(misleading) => memory.forget(&misleading),
            }
        }
        steps += memory.lessons.len();
        let text = memory.to_text();
        if text != old.to_text() {
            save(&file, true, |out| Ok(out.write_all(text.as_bytes())?))?;
            changed.push(file.to_string_lossy().into_owned());
        }
    }
    if args.json {
        print_json(
            &json!({ "runs": passed, "passedOver": found.len() - passed, "steps": steps, "changed": changed }),
        )?;
    } else {
        print(|out| {
            changed.iter().try_for_each(|file| writeln!(out, "Wrote {}", plain(file)))?;
            let (runs, all) = (count(passed, "passing run"), count(found.len(), "recording"));
            let why = if steps == 0 && passed > 0 {
                " None is seen to come to rest: record the test with its waits."
            } else {
                ""
            };
            Ok(writeln!(
                out,
                "{runs} of {all}, with {} known. {} changed.{why}",
                count(steps, "step"),
                count(changed.len(), "file")
            )?)
        })?;
    }
    Ok(if steps == 0 { Exit::Finding } else { Exit::Fine })
}
