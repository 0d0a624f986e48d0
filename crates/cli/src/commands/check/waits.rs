//! Opens each recording and judges its waits, on every core.

use std::{
    collections::BTreeMap,
    panic::{self, AssertUnwindSafe},
};

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use rayon::prelude::*;
use stillframe_core::{
    frames::Frames,
    timeline::{ImageId, Timeline},
    wait::{Basis, Settings, StepReport, WaitReport, words},
};
use stillframe_session::{Error, Found, ranking::Outcome};

use super::progress::Progress;
use crate::commands::replay::steps::Recording;
use crate::report::results::{
    CheckedSession, CheckedWait, KeyFrame, Origin, Problem, Results, open_command,
};

pub struct Judge {
    pub settings: Settings,
    /// Judge the simulated wait, even where the recording shows what happened.
    pub what_if: bool,
}

/// What later passes need of a recording, which is closed in between to bound memory.
pub struct Opened {
    pub found: Found,
    /// Its header and lookups alone.
    pub outline: Timeline,
}

enum Judged {
    Session(Box<(Opened, CheckedSession)>),
    Unreadable(Problem),
    Skipped(Problem),
}

impl Judge {
    /// Fills `results`, and gives one entry for each of its sessions.
    pub fn all(&self, recordings: Vec<(Found, bool)>, results: &mut Results) -> Vec<Opened> {
        let progress = Progress::new("Judging waits", recordings.len());
        let mut all = Vec::new();
        for judged in self.each(recordings, &progress) {
            match judged {
                Judged::Session(both) => {
                    let (opened, mut session) = *both;
                    let frames = session.waits.iter_mut().flat_map(|wait| &mut wait.key_frames);
                    frames
                        .flat_map(|frame| &mut frame.origin)
                        .for_each(|at| at.session = all.len());
                    all.push(opened);
                    results.sessions.push(session);
                }
                Judged::Unreadable(problem) => results.errors.push(problem),
                Judged::Skipped(problem) => results.skipped.push(problem),
            }
        }
        if all.is_empty() && results.errors.is_empty() {
            // With nothing else to judge, passing over them would pass the check.
            let named =
                |Problem { path, message }| Problem { message: format!("{path}: {message}"), path };
            results.errors.extend(results.skipped.drain(..).map(named));
        }
        all
    }

    fn each(&self, recordings: Vec<(Found, bool)>, progress: &Progress) -> Vec<Judged> {
        let judge = |(found, is_named): (Found, bool)| {
            let path = found.path();
            let problem = |message| Problem { path: path.clone(), message };
            let crashed =
                |_| Err(anyhow!("{path}: Stillframe crashed on it. Please report this bug."));
            let attempt = panic::catch_unwind(AssertUnwindSafe(|| self.recording(&found)));
            let judged = match attempt.unwrap_or_else(crashed).map_err(anyhow::Error::downcast) {
                Ok(both) => vec![Judged::Session(Box::new(both))],
                Err(Ok(Error::Several { recordings, .. })) => {
                    progress.extend(recordings.len());
                    let parts = found.parts(recordings).into_iter().map(|part| (part, false));
                    self.each(parts.collect(), progress)
                }
                Err(Ok(Error::Video { .. })) if !is_named => {
                    let message = "A video is not judged here. Open it in the inspector.";
                    vec![Judged::Skipped(problem(message.into()))]
                }
                Err(Ok(error)) => vec![Judged::Unreadable(problem(error.to_string()))],
                Err(Err(error)) => vec![Judged::Unreadable(problem(error.to_string()))],
            };
            progress.advance();
            judged
        };
        // Recordings differ a lot in length, so cores take them one at a time.
        recordings.into_par_iter().with_max_len(1).flat_map_iter(judge).collect()
    }

    fn recording(&self, found: &Found) -> Result<(Opened, CheckedSession)> {
        let recording = Recording::open(found.clone(), None)?;
        let timeline = recording.session.timeline();
        let mut checked = CheckedSession {
            path: found.path(),
            name: timeline.name.clone(),
            passed: timeline.passed,
            frames: timeline.frames.len(),
            duration_ms: timeline.end,
            waits: Vec::new(),
            lookups: Vec::new(),
            warnings: timeline.warnings.iter().map(|warning| warning.message.clone()).collect(),
        };
        self.add_waits(&recording, &mut checked)?;
        let pages = recording.session.pages().iter().enumerate();
        for (page, _) in pages.filter(|(_, page)| !page.shown) {
            match Recording::open(found.clone(), Some(page)) {
                Ok(other) => self.add_waits(&other, &mut checked)?,
                Err(error) => {
                    checked.warnings.push(format!("Page {} is not judged: {error}", page + 1))
                }
            }
        }
        if checked.waits.is_empty() && timeline.lookups.is_empty() {
            let message =
                "It has no steps to judge. The inspector offers its bursts of change as steps.";
            checked.warnings.push(message.into());
        }
        Ok((Opened { found: found.clone(), outline: outline(timeline) }, checked))
    }

    fn add_waits(&self, recording: &Recording, checked: &mut CheckedSession) -> Result<()> {
        let (path, page) = (&checked.path, recording.page);
        let steps = recording.map_steps(&ProgressBar::hidden(), |analyser, timeline, step| {
            let report = analyser.brief(timeline, step, &self.settings)?;
            Ok((
                self.wait(path, page, timeline, &report),
                faults(analyser.frames(), timeline, step),
            ))
        })?;
        let (waits, faults): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        checked.waits.extend(waits);

        // The session has a warning of its own for those that are missing.
        let mut broken: BTreeMap<_, _> = faults.into_iter().flatten().collect();
        broken.retain(|&image, _| !recording.session.images().is_missing(image));
        if let Some(first) = broken.values().next() {
            let (count, first) =
                (words::count(broken.len(), "broken image"), first.trim_end_matches('.'));
            checked.warnings.push(format!("It has {count}, starting with {first}."));
        }
        Ok(())
    }

    fn wait(
        &self,
        path: &str,
        page: Option<usize>,
        timeline: &Timeline,
        report: &StepReport,
    ) -> CheckedWait {
        let (wait, outcome) = match self.what_if {
            true => (&report.what_if, Outcome::of_wait(timeline, report, &report.what_if)),
            false => (report.headline(), Outcome::of(timeline, report)),
        };
        let key_frames = outcome.is_finding().then(|| key_frames(timeline, page, report, wait));
        let on_page = page.map_or(String::new(), |page| format!("--page {} ", page + 1));
        CheckedWait {
            step: report.step + 1,
            page: page.map(|page| page + 1),
            t: report.t,
            outcome,
            ready_at: report.ready.at,
            ended_at: wait.ended_ms,
            complete: wait.complete,
            summary: wait.summary.clone(),
            cause: wait.cause.clone(),
            open: open_command(&[path], &format!("{on_page}--step {}", report.step + 1)),
            key_frames: key_frames.unwrap_or_default(),
        }
    }
}

/// The frames of a step that its analysis could not decode.
fn faults(frames: &Frames, timeline: &Timeline, step: usize) -> Vec<(ImageId, String)> {
    let index_at = |step: usize| timeline.frame_index_at(timeline.actions.get(step)?.t);
    let until = index_at(step + 1).map_or(timeline.frames.len(), |last| last + 1);
    let shown = timeline.frames[index_at(step).unwrap_or(0)..until].iter();
    shown.filter_map(|frame| Some((frame.image, frames.fault(frame.image)?.into()))).collect()
}

/// The screen before the action, at the end of the wait, and when it was ready.
fn key_frames(
    timeline: &Timeline,
    page: Option<usize>,
    report: &StepReport,
    wait: &WaitReport,
) -> Vec<KeyFrame> {
    let at = |ms: f64| timeline.frame_at(report.t + ms).map(|frame| frame.image);
    let seen =
        wait.polls.last().and_then(|poll| poll.image).filter(|_| wait.basis == Basis::Recorded);
    let ending = match wait.basis {
        Basis::NextCommand => "The next step ran",
        Basis::Recorded => "The wait ended",
        Basis::Simulated => "The wait would end",
    };
    let region = wait.cause.as_ref().and_then(|cause| cause.region);
    let mut moments = vec![
        (-1.0, "Before the action".into(), timeline.baseline(&timeline.actions[report.step]), None),
        (
            wait.ended_ms,
            format!("{ending} at {}", words::ms(wait.ended_ms)),
            seen.or(at(wait.ended_ms)),
            region,
        ),
    ];
    if let Some(ready) = report.ready.at.or(report.ready.latest) {
        moments.push((ready, report.ready.text.clone(), at(ready), None));
    }
    moments.sort_by(|a, b| a.0.total_cmp(&b.0));
    let frames = moments.into_iter().filter_map(|(ms, caption, image, region)| {
        let origin = Some(Origin { session: 0, page, image: image? });
        let screen = timeline.resolution_at(report.t + ms);
        Some(KeyFrame { caption, screen, regions: Vec::from_iter(region), image: None, origin })
    });
    frames.collect()
}

fn outline(timeline: &Timeline) -> Timeline {
    let mut outline = Timeline {
        frames: Vec::new(),
        network: Vec::new(),
        actions: Vec::new(),
        gaps: Vec::new(),
        ..timeline.clone()
    };
    for lookup in &mut outline.lookups {
        lookup.image = lookup.image.or(timeline.frame_at(lookup.t).map(|frame| frame.image));
    }
    outline
}
