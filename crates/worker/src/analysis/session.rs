//! Keeps the analysis of the session in focus up with its records and the settings.

use stillframe_core::{frames::Paused, measure::evidence_until, settings::Settings};
use stillframe_messages::{Focus, Key, Progress, Task};

use super::{burst_offers::BurstOffers, frame_tracks::FrameTracks, step_verdicts::StepVerdicts};
use crate::{browser::now, library::OpenSession};

/// Growth is taken in no more often than this, which is 30 times a second.
const GROWTH_MS: f64 = 33.0;
/// A session that grew this lately is live, and analysis that trails it by less is not mentioned.
const LIVE_MS: f64 = 1000.0;

#[derive(Default)]
pub struct SessionAnalysis {
    key: Key,
    edition: u32,
    settings: Settings,
    frames: FrameTracks,
    steps: StepVerdicts,
    bursts: BurstOffers,
    has_untaken_growth: bool,
    grown_at: f64,
}

impl SessionAnalysis {
    pub fn new(open: &mut OpenSession) -> Self {
        open.grown_from = None;
        let mut analysis = Self { key: open.key.clone(), edition: open.edition, ..Self::default() };
        analysis.forget_from(open, f64::NEG_INFINITY);
        analysis
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    pub fn revision(&self) -> u64 {
        u64::from(self.edition) << 32 | self.steps.revision
    }

    pub fn is_of(&self, open: &OpenSession) -> bool {
        self.key == open.key && self.edition == open.edition
    }

    pub fn is_holding_back(&self) -> bool {
        self.has_untaken_growth || self.frames.has_unsent() || self.steps.has_unsent()
    }

    /// Marks as stale whatever new settings or new records bear on.
    pub fn catch_up(&mut self, open: &mut OpenSession, focus: &Focus) {
        if (&self.settings, self.steps.viewpoint()) != (&focus.settings, focus.viewpoint) {
            self.frames.change_settings(&self.settings, &focus.settings);
            self.steps.start_over(focus.viewpoint);
            self.settings.clone_from(&focus.settings);
        }
        if now() - self.grown_at >= GROWTH_MS
            && let Some(from) = open.grown_from.take()
        {
            self.grown_at = now();
            self.forget_from(open, from);
        }
        self.has_untaken_growth = open.grown_from.is_some();
    }

    fn forget_from(&mut self, open: &OpenSession, from: f64) {
        self.frames.forget_from(open.session.timeline(), from);
        self.steps.forget_from(open.session.timeline(), from);
    }

    pub fn report_selected(&mut self, open: &mut OpenSession, focus: &Focus) -> Result<(), Paused> {
        self.steps.report_selected(open, focus.step, &self.settings)
    }

    pub fn work(&mut self, open: &mut OpenSession, focus: &Focus) -> Result<(), Paused> {
        if focus.is_dragging {
            return self.steps.judge_again(open, &self.settings);
        }
        self.sweep(open, focus.visible)?;
        self.sweep(open, (f64::NEG_INFINITY, f64::INFINITY))?;
        self.steps.conclude(open);
        self.bursts.work(open)
    }

    /// In time order, so that a step is judged while its frames' measurements are still cached.
    fn sweep(&mut self, open: &mut OpenSession, (from, to): (f64, f64)) -> Result<(), Paused> {
        let frames_before = |open: &OpenSession, t: f64| {
            open.session.timeline().frames.partition_point(|frame| frame.t < t)
        };
        let steps_before =
            |t: f64| open.session.timeline().actions.partition_point(|action| action.t < t);
        let (mut frame, last_frame) = (frames_before(open, from), frames_before(open, to));
        for step in steps_before(from).saturating_sub(1)..steps_before(to) {
            if self.steps.is_due(step) {
                let until = evidence_until(open.session.timeline(), step);
                let needed = frames_before(open, until).min(last_frame).max(frame);
                self.frames.measure(open, frame..needed, &self.settings)?;
                frame = needed;
                self.steps.judge(open, step, &self.settings)?;
            }
        }
        self.frames.measure(open, frame..last_frame, &self.settings)
    }

    pub fn progress(&self) -> Option<Progress> {
        let (frames, steps) = (self.frames.progress(), self.steps.progress());
        let (done, total) = (frames.0 + steps.0, frames.1 + steps.1);
        let is_live = now() - self.grown_at < LIVE_MS;
        let behind = if is_live { self.frames.behind_ms() } else { 0.0 };
        // On a live screen there is always a little to do, which is not worth a flickering bar.
        let is_worth_showing = done < total && (!is_live || behind > LIVE_MS);
        is_worth_showing.then(|| Progress {
            task: Task::Analysing,
            done: done as f64 / total as f64,
            behind,
        })
    }

    pub fn publish(&mut self, open: &OpenSession) {
        self.frames.publish(open, &self.settings);
        self.steps.publish(&self.key);
    }
}
