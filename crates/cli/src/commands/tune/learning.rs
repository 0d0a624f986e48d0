//! Tries learned waits on each run, with what the other runs of its test teach.

use anyhow::Result;
use indicatif::ProgressBar;
use rayon::prelude::*;
use stillframe_core::{
    learn::{memories_of_others, teaches},
    step::test_name,
    tune::{LearnedTrial, Score, Search},
};
use stillframe_session::Found;

use crate::recordings::OpenRecording;

pub fn score(runs: &[Found], search: &Search) -> Result<Option<Score>> {
    let progress = ProgressBar::hidden();
    let taught = runs.par_iter().map(|found| {
        let recording = OpenRecording::open(found.clone(), None)?;
        let timeline = recording.session.timeline();
        let lessons = || {
            recording
                .map_steps(&progress, |analyser, timeline, step| analyser.lesson(timeline, step))
        };
        Ok((test_name(timeline), teaches(timeline).then(lessons).transpose()?))
    });
    let memories = memories_of_others(&taught.collect::<Result<Vec<_>>>()?);
    let trials = runs.par_iter().zip(memories).map(|(found, memory)| {
        OpenRecording::open(found.clone(), None)?.map_steps(
            &progress,
            |analyser, timeline, step| {
                analyser.learned_trial(timeline, step, search, memory.clone())
            },
        )
    });
    Ok(LearnedTrial::score(&trials.collect::<Result<Vec<_>>>()?.concat()))
}
