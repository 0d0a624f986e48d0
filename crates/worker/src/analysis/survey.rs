//! Measures every frame and judges every step of the session in focus.

use stillframe_core::{
    frames::Paused,
    timeline::Timeline,
    wait::{BurstSearch, Settings, StepReport, export, opening_step},
};
use stillframe_messages::{Focus, Key, Outcome, Outline, Progress, StepResult, Task, Update};

use super::{
    pace,
    rows::{Measured, outcome, outline, tracks},
    tell,
};
use crate::{browser::now, library::Open};

/// A step's verdict rests on footage until this long after the next step,
const LOOK_AHEAD_MS: f64 = 5000.0;
/// and never on any later than this.
const LONGEST_STEP_MS: f64 = 65_000.0;
/// Growth is taken in no more often than this, which is 30 times a second.
const GROWTH_MS: f64 = 33.0;
/// Each batch of verdicts redraws the timeline, so they are sent no more often than this.
const RESULTS_MS: f64 = 50.0;
/// A burst of change this soon after a step is that step's doing.
const EFFECT_MS: f64 = 1000.0;

const UNMEASURED: Measured = Measured { percent: f64::NAN, flags: 0, is_fresh: false };

#[derive(Default)]
pub struct Survey {
    key: Key,
    edition: u32,
    settings: Settings,
    frames: Vec<Measured>,
    /// `None` where a step is still to be judged. They are kept without their polls.
    steps: Vec<Option<StepReport>>,
    was_judged: Vec<bool>,
    reported: Option<usize>,
    /// Goes up whenever the selected step's evidence may have changed.
    revision: u64,
    bursts: BurstSearch,
    offered: Option<Vec<f64>>,
    has_opening: bool,
    has_stale_code: bool,
    is_growing: bool,
    grown_at: f64,
    behind: f64,
    outline: Option<Outline>,
    unsent: Vec<StepResult>,
    flushed_at: f64,
    has_unsent_tracks: bool,
    tracks_due: f64,
}

impl Survey {
    pub fn new(open: &mut Open) -> Self {
        open.grown_from = None;
        let mut survey = Self { key: open.key.clone(), edition: open.edition, ..Self::default() };
        survey.forget_from(open.session.timeline(), f64::NEG_INFINITY);
        survey
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    pub fn revision(&self) -> u64 {
        u64::from(self.edition) << 32 | self.revision
    }

    pub fn is_of(&self, open: &Open) -> bool {
        self.key == open.key && self.edition == open.edition
    }

    pub fn is_holding_back(&self) -> bool {
        self.has_unsent_tracks || self.is_growing || !self.unsent.is_empty()
    }

    /// Marks as stale whatever new settings or new records bear on.
    pub fn catch_up(&mut self, open: &mut Open, focus: &Focus) {
        if self.settings != focus.settings {
            let lens =
                |s: &Settings| (s.testdriver.scale, s.testdriver.pixel_threshold, s.ignore.clone());
            if lens(&self.settings) != lens(&focus.settings) {
                self.frames.iter_mut().for_each(|frame| frame.is_fresh = false);
            }
            let windows = |s: &Settings| (s.testdriver.screen_window, s.testdriver.network_window);
            self.has_unsent_tracks |= windows(&self.settings) != windows(&focus.settings);
            self.settings.clone_from(&focus.settings);
            self.steps.fill(None);
            self.reported = None;
        }
        if now() - self.grown_at >= GROWTH_MS
            && let Some(from) = open.grown_from.take()
        {
            self.grown_at = now();
            self.forget_from(open.session.timeline(), from);
        }
        self.is_growing = open.grown_from.is_some();
    }

    fn forget_from(&mut self, timeline: &Timeline, from: f64) {
        self.frames.truncate(timeline.frames.partition_point(|frame| frame.t < from));
        self.frames.resize(timeline.frames.len(), UNMEASURED);
        self.steps.resize(timeline.actions.len(), None);
        self.was_judged.resize(timeline.actions.len(), false);
        let first = timeline
            .actions
            .partition_point(|action| action.t <= from - LOOK_AHEAD_MS)
            .saturating_sub(1);
        for (step, action) in timeline.actions.iter().enumerate().skip(first) {
            if action.t + LONGEST_STEP_MS >= from {
                self.steps[step] = None;
                self.revision +=
                    u64::from(self.reported.take_if(|reported| *reported == step).is_some());
            }
        }
        self.has_unsent_tracks = true;
    }

    pub fn report_selected(&mut self, open: &mut Open, focus: &Focus) -> Result<(), Paused> {
        let Some(step) = focus.step.filter(|&step| step < self.steps.len()) else {
            self.reported = None;
            return Ok(());
        };
        if self.reported != Some(step) {
            let report = open.analyser.report(open.session.timeline(), step, &self.settings)?;
            self.keep(open, report.clone())?;
            tell(&self.key, Update::Report(Box::new(report)));
            self.flush_results();
            self.export();
            self.reported = Some(step);
        }
        Ok(())
    }

    pub fn work(&mut self, open: &mut Open, focus: &Focus) -> Result<(), Paused> {
        if focus.is_dragging {
            return self.judge_again(open);
        }
        self.sweep(open, focus.visible)?;
        self.sweep(open, (f64::NEG_INFINITY, f64::INFINITY))?;
        if !std::mem::replace(&mut self.has_opening, true) {
            let opening = opening_step(open.session.timeline(), self.steps.iter().flatten());
            self.flush_results();
            opening.into_iter().for_each(|step| tell(&self.key, Update::Opening(step)));
        }
        self.export();
        self.offer_bursts(open)
    }

    fn export(&mut self) {
        if std::mem::take(&mut self.has_stale_code) {
            tell(&self.key, Update::Code(export(&self.settings, self.steps.iter().flatten())));
        }
    }

    fn judge_again(&mut self, open: &mut Open) -> Result<(), Paused> {
        for step in 0..self.steps.len() {
            if self.was_judged[step] && self.steps[step].is_none() {
                self.judge(open, step)?;
            }
        }
        Ok(())
    }

    fn judge(&mut self, open: &mut Open, step: usize) -> Result<(), Paused> {
        let report = open.analyser.brief(open.session.timeline(), step, &self.settings)?;
        self.keep(open, report)?;
        pace::checkpoint()
    }

    /// In time order, so that a step is judged while its frames' measurements are still cached.
    fn sweep(&mut self, open: &mut Open, (from, to): (f64, f64)) -> Result<(), Paused> {
        let timeline = open.session.timeline();
        let frames_before = |t: f64| timeline.frames.partition_point(|frame| frame.t < t);
        let steps_before = |t: f64| timeline.actions.partition_point(|action| action.t < t);
        let (mut frame, last_frame) =
            (frames_before(from), frames_before(to).min(self.frames.len()));
        for step in steps_before(from).saturating_sub(1)..steps_before(to).min(self.steps.len()) {
            if self.steps[step].is_none() {
                let timeline = open.session.timeline();
                let until =
                    timeline.actions.get(step + 1).map_or(to, |next| next.t + LOOK_AHEAD_MS);
                let needed = timeline
                    .frames
                    .partition_point(|frame| frame.t < until)
                    .clamp(frame, last_frame.max(frame));
                self.measure(open, frame..needed)?;
                frame = needed;
                self.judge(open, step)?;
            }
        }
        self.measure(open, frame..last_frame)
    }

    fn measure(&mut self, open: &mut Open, frames: std::ops::Range<usize>) -> Result<(), Paused> {
        for index in frames {
            if self.frames[index].is_fresh {
                continue;
            }
            let timeline = open.session.timeline();
            self.behind = timeline.end - timeline.frames[index].t;
            self.frames[index] = open.analyser.frame_diff(timeline, index, &self.settings)?.into();
            self.has_unsent_tracks = true;
            pace::checkpoint()?;
        }
        Ok(())
    }

    fn keep(&mut self, open: &mut Open, mut report: StepReport) -> Result<(), Paused> {
        let (step, defaults) = (report.step, Settings::default());
        let (shown, before) = if self.settings == defaults {
            (report.headline(), None)
        } else {
            let untuned = open.analyser.brief(open.session.timeline(), step, &defaults)?;
            (&report.what_if, Some(Outcome { polls: Vec::new(), ..outcome(untuned.headline()) }))
        };
        let ready = report
            .ready
            .at
            .map_or((report.ready.earliest, report.ready.latest), |at| (at, Some(at)));
        self.unsent.push(StepResult { step, shown: outcome(shown), before, ready });
        for wait in report.actual.iter_mut().chain([&mut report.what_if]) {
            wait.polls = Vec::new();
        }
        (self.steps[step], self.was_judged[step], self.has_stale_code) = (Some(report), true, true);
        Ok(())
    }

    /// Only where no test drove the screen, as on a video or a desktop.
    fn offer_bursts(&mut self, open: &mut Open) -> Result<(), Paused> {
        let timeline = open.session.timeline();
        let is_undriven = timeline.actions.iter().all(|action| action.command == "action");
        if is_undriven {
            open.analyser.find_bursts(timeline, &mut self.bursts)?;
        }
        let is_unclaimed =
            |t: &f64| timeline.actions.iter().all(|action| (t - action.t).abs() > EFFECT_MS);
        let times = self
            .bursts
            .bursts
            .iter()
            .map(|burst| burst.t)
            .filter(|t| is_undriven && is_unclaimed(t));
        let times: Vec<f64> = times.collect();
        if self.offered.as_ref() != Some(&times) {
            tell(&self.key, Update::Bursts(times.clone()));
            self.offered = Some(times);
        }
        Ok(())
    }

    pub fn progress(&self) -> Option<Progress> {
        let fresh = self.frames.iter().filter(|frame| frame.is_fresh).count()
            + self.steps.iter().flatten().count();
        let total = self.frames.len() + self.steps.len();
        let is_live = now() - self.grown_at < 1000.0;
        let behind = if is_live && self.frames.iter().any(|frame| !frame.is_fresh) {
            self.behind
        } else {
            0.0
        };
        // On a live screen there is always a little to do, which is not worth a flickering bar.
        let is_worth_showing = fresh < total && (!is_live || behind > 1000.0);
        is_worth_showing.then(|| Progress {
            task: Task::Analysing,
            done: fresh as f64 / total as f64,
            behind,
        })
    }

    fn flush_results(&mut self) {
        if !self.unsent.is_empty() {
            tell(&self.key, Update::Results(std::mem::take(&mut self.unsent)));
            self.flushed_at = now();
        }
    }

    pub fn publish(&mut self, open: &Open) {
        if self.has_unsent_tracks && now() >= self.tracks_due {
            let outline = outline(open);
            if self.outline.as_ref() != Some(&outline) {
                tell(&self.key, Update::Outline(Box::new(outline.clone())));
                self.outline = Some(outline);
            }
            let started = now();
            tell(
                &self.key,
                Update::Tracks(tracks(open.session.timeline(), &self.frames, &self.settings)),
            );
            // The whole of a long session's tracks is sent again, so that happens less often.
            self.tracks_due = started + ((now() - started) * 60.0).max(GROWTH_MS);
            self.has_unsent_tracks = false;
        }
        if now() - self.flushed_at >= RESULTS_MS {
            self.flush_results();
        }
    }
}
