//! Opens each recording and judges its waits, on every core.

use std::{
    collections::BTreeMap,
    panic::{self, AssertUnwindSafe},
};

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use rayon::prelude::*;
use stillframe_core::{
    diagnose::{Basis, StepReport, Viewpoint, WaitReport},
    frames::Frames,
    races::Story,
    runs::StepVerdict,
    settings::Settings,
    text,
    timeline::{ImageId, Timeline},
};
use stillframe_session::{Found, Shape};

use super::progress::Progress;
use crate::{
    learned::Learned,
    recordings::{OpenRecording, UnmatchedOverrides},
    report::results::{
        CheckedSession, CheckedWait, KeyFrame, Origin, Problem, Results, open_command,
    },
};

pub struct Judge<'a> {
    pub settings: &'a Settings,
    pub viewpoint: Viewpoint,
    pub learned: &'a Learned,
    pub unmatched: UnmatchedOverrides<'a>,
}

/// What later passes need of a recording, which is closed in between to bound memory.
pub struct Opened {
    pub found: Found,
    /// Its header and lookups alone.
    pub outline: Timeline,
}

impl Judge<'_> {
    /// Fills `results`, and gives one entry for each of its sessions.
    pub fn all(&self, recordings: Vec<Found>, results: &mut Results) -> Vec<Opened> {
        let progress = Progress::new("Judging waits", recordings.len());
        let judge = |found: &Found| {
            let attempt = panic::catch_unwind(AssertUnwindSafe(|| self.recording(found)));
            progress.advance();
            attempt.unwrap_or_else(|_| {
                Err(anyhow!("{}: Stillframe crashed on it. Please report this bug.", found.path()))
            })
        };
        // Recordings differ a lot in length, so cores take them one at a time.
        let judged: Vec<_> = recordings.par_iter().with_max_len(1).map(judge).collect();

        let mut all = Vec::new();
        for (found, judged) in recordings.iter().zip(judged) {
            let problem = |message| Problem { path: found.path(), message };
            let is_images = matches!(found.recording.shape, Shape::Screenshots(_));
            match judged {
                Ok((opened, session))
                    if is_images
                        && session.waits.is_empty()
                        && opened.outline.lookups.is_empty() =>
                {
                    results.skipped.push(problem(
                        "These images hold no steps, so they are not judged.".into(),
                    ));
                }
                Ok((opened, mut session)) => {
                    let frames = session.waits.iter_mut().flat_map(|wait| &mut wait.key_frames);
                    frames
                        .flat_map(|frame| &mut frame.origin)
                        .for_each(|at| at.session = all.len());
                    all.push(opened);
                    results.sessions.push(session);
                }
                Err(error) => results.errors.push(problem(format!("{error:#}"))),
            }
        }
        all
    }

    fn recording(&self, found: &Found) -> Result<(Opened, CheckedSession)> {
        let recording = OpenRecording::open(found.clone(), None)?.recalling(self.learned)?;
        let timeline = recording.session.timeline();
        let mut checked = CheckedSession {
            path: found.path(),
            name: timeline.name.clone(),
            passed: timeline.passed,
            flagged: false,
            failure: None,
            latent: Vec::new(),
            sleeps: Vec::new(),
            stories: Vec::new(),
            frames: timeline.frames.len(),
            duration_ms: timeline.end,
            waits: Vec::new(),
            lookups: Vec::new(),
            warnings: timeline.warnings.iter().map(|warning| warning.message.clone()).collect(),
        };
        self.add_waits(&recording, &mut checked)?;
        let pages = recording.session.pages().iter().enumerate();
        for (page, _) in pages.filter(|(_, page)| !page.shown) {
            match OpenRecording::open(found.clone(), Some(page))
                .and_then(|it| it.recalling(self.learned))
            {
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

    fn add_waits(&self, recording: &OpenRecording, checked: &mut CheckedSession) -> Result<()> {
        let (path, page) = (&checked.path, recording.page);
        self.unmatched.see(recording.session.timeline());
        let steps = recording.map_steps(&ProgressBar::hidden(), |analyser, timeline, step| {
            let report = analyser.report(timeline, step, self.settings)?;
            let (wait, aftermath) =
                (self.wait(path, page, timeline, &report), analyser.aftermath(timeline, step)?);
            Ok((
                wait,
                faults(&analyser.meter.frames, timeline, step),
                (report.without_polls(), aftermath),
            ))
        })?;
        let (waits, faults, steps): (Vec<_>, Vec<_>, Vec<_>) = steps.into_iter().collect();
        checked.waits.extend(waits);
        checked
            .warnings
            .extend(steps.iter().find_map(|(report, _)| report.odd_frame).map(|it| it.to_string()));
        checked
            .stories
            .push(Story::new(recording.session.timeline(), steps.iter().map(|(a, b)| (a, b))));

        // The session has a warning of its own for those that are missing.
        let mut broken: BTreeMap<_, _> = faults.into_iter().flatten().collect();
        broken.retain(|&image, _| !recording.session.images().is_missing(image));
        if let Some(first) = broken.values().next() {
            let (count, first) =
                (text::count(broken.len(), "broken image"), first.trim_end_matches('.'));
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
        let (wait, judged) = (report.wait(self.viewpoint), StepVerdict::of(report, self.viewpoint));
        let key_frames = judged.is_finding().then(|| key_frames(timeline, page, report, wait));
        let on_page = page.map_or(String::new(), |page| format!("--page {} ", page + 1));
        CheckedWait {
            step: report.step + 1,
            page: page.map(|page| page + 1),
            t: report.t,
            judged,
            ready_at: report.ready.at,
            ended_at: wait.ended_ms,
            complete: wait.complete,
            summary: wait.summary.to_string(),
            cause: wait.cause.map(Into::into),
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
        Basis::TestEnd => "The test ended",
        Basis::Recorded => "The wait ended",
        Basis::Simulated => "The wait would end",
    };
    let region = wait.cause.as_ref().and_then(|cause| cause.region);
    let mut moments = vec![
        (-1.0, "Before the action".into(), timeline.baseline(&timeline.actions[report.step]), None),
        (
            wait.ended_ms,
            format!("{ending} at {}", text::ms(wait.ended_ms)),
            seen.or(at(wait.ended_ms)),
            region,
        ),
    ];
    if let Some(ready) = report.ready.at.or(report.ready.latest) {
        moments.push((ready, report.ready.to_string(), at(ready), None));
    }
    moments.sort_by(|a, b| a.0.total_cmp(&b.0));
    let frames = moments.into_iter().filter_map(|(ms, caption, image, region)| {
        let origin = Some(Origin { session: 0, page, image: image?, crop: None });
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
        calls: Vec::new(),
        requests: Vec::new(),
        gaps: Vec::new(),
        ..timeline.clone()
    };
    for lookup in &mut outline.lookups {
        lookup.image = timeline.screen_of(lookup);
    }
    outline
}
