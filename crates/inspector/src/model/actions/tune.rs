//! The wait's settings, auto-tune, and the wait that they put on show.

use std::sync::LazyLock;

use stillframe_core::{
    diagnose::{StepReport, Viewpoint, WaitReport},
    rule::WaitPoll,
    settings::Settings,
    tune::{Candidate, CandidateKind},
};
use stillframe_messages::{Job, Key, Listing};

use crate::model::{Model, Panel, session::Searched};

static DEFAULTS: LazyLock<Settings> = LazyLock::new(Settings::default);

impl Model {
    pub fn recorded_settings(&self) -> &Settings {
        self.recording.as_ref().map_or(&DEFAULTS, |recording| &recording.outline.settings)
    }

    /// Those of the what-if, else those that the recording's waits ran with.
    pub fn settings(&self) -> &Settings {
        self.place.settings.as_ref().unwrap_or(self.recorded_settings())
    }

    pub fn is_what_if(&self) -> bool {
        self.place.settings.is_some()
    }

    pub fn viewpoint(&self) -> Viewpoint {
        if self.is_what_if() { Viewpoint::WhatIf } else { Viewpoint::Recorded }
    }

    /// A Playwright test runs no wait rule, unless it has `settle`.
    fn has_own_rule(&self) -> bool {
        *self.recorded_settings() != *DEFAULTS
            || self.recording.as_ref().is_none_or(|it| !it.outline.is_playwright)
    }

    pub fn shows_rule(&self) -> bool {
        self.is_what_if() || self.has_own_rule()
    }

    /// One move of a drag.
    pub fn adjust(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings().clone();
        change(&mut settings);
        let is_as_recorded = self.has_own_rule() && settings == *self.recorded_settings();
        self.place.settings = (!is_as_recorded).then_some(settings);
    }

    pub fn tune(&mut self, change: impl FnOnce(&mut Settings)) {
        self.adjust(change);
        self.commit();
    }

    pub fn reset_settings(&mut self) {
        self.place.settings = None;
        self.commit();
    }

    /// Ends a change, for Undo.
    pub fn commit(&mut self) {
        self.settings_undo.commit(&self.place.settings);
        self.thresholds_undo.commit(&self.place.thresholds);
    }

    pub fn can_undo(&self) -> bool {
        self.settings_undo.can_undo()
    }

    /// In the Cache panel a threshold, and elsewhere a setting.
    pub fn undo(&mut self, is_redo: bool) {
        match self.place.panel {
            Panel::Cache => self.thresholds_undo.go(&mut self.place.thresholds, is_redo),
            _ => self.settings_undo.go(&mut self.place.settings, is_redo),
        }
    }

    /// Live recordings come back from storage unasked, so only the one on show is among them.
    pub fn tunable_runs(&self) -> impl Iterator<Item = &Listing> {
        self.library.iter().filter(|it| it.steps > 0 && !it.stored || Some(&it.key) == self.key())
    }

    /// Those that the search and the code are for, each with its number of steps.
    fn searched_runs(&self) -> Vec<(Key, usize)> {
        let is_wanted = |it: &&Listing| !self.place.fits_one_run || Some(&it.key) == self.key();
        self.tunable_runs().filter(is_wanted).map(|it| (it.key.clone(), it.steps)).collect()
    }

    pub fn tuned_runs(&self) -> Vec<Key> {
        self.searched_runs().into_iter().map(|(key, _)| key).collect()
    }

    pub fn start_auto_tune(&mut self) {
        let searched =
            Searched { runs: self.searched_runs(), settings: self.place.settings.clone() };
        let settings = Box::new(searched.settings.clone().unwrap_or_default());
        self.job = Some(Job::Tune { sessions: self.tuned_runs(), settings });
        (self.jobs_asked, self.is_analysis_stopped) = (self.jobs_asked + 1, false);
        if let Some(recording) = &mut self.recording {
            (recording.tuning, recording.searched) = (None, searched);
        }
    }

    /// Whether the runs or the settings have changed since the search, other than to a result of it.
    pub fn is_tuning_outdated(&self) -> bool {
        let Some(recording) = &self.recording else { return false };
        let mut results =
            recording.tuning.iter().flat_map(|it| it.candidates.iter().chain([&it.per_step]));
        let is_known = self.place.settings == recording.searched.settings
            || results.any(|it| self.is_applied(it));
        !is_known || recording.searched.runs != self.searched_runs()
    }

    pub fn is_applied(&self, candidate: &Candidate) -> bool {
        match candidate.kind {
            CandidateKind::AsRecorded => !self.is_what_if(),
            _ => candidate.settings == *self.settings(),
        }
    }

    /// What the search does not vary stays as the user has set it since.
    pub fn apply_candidate(&mut self, kind: CandidateKind, mut chosen: Settings) {
        if kind == CandidateKind::AsRecorded {
            chosen.clone_from(self.recorded_settings());
        }
        if self.is_tuning_outdated() {
            let Settings { ignore, latency_ms, delay_ms, slow_ms, .. } = self.settings().clone();
            chosen = Settings { ignore, latency_ms, delay_ms, slow_ms, ..chosen };
        } else if kind == CandidateKind::AsRecorded {
            return self.reset_settings();
        }
        self.tune(|settings| *settings = chosen);
    }

    pub fn report(&self) -> Option<&StepReport> {
        self.recording.as_ref()?.report.as_ref().filter(|report| Some(report.step) == self.step())
    }

    pub fn shown_wait(&self) -> Option<&WaitReport> {
        self.report().map(|report| report.wait(self.viewpoint()))
    }

    /// The shown wait, or the what-if of a step that did not wait.
    pub fn polled_wait(&self) -> Option<&WaitReport> {
        self.report()?.untaken_wait(self.viewpoint()).or(self.shown_wait())
    }

    pub fn shown_poll(&self) -> Option<&WaitPoll> {
        self.polled_wait()?.polls.get(self.place.poll?)
    }
}
