//! Auto-tune, and the wait that the settings put on show.

use stillframe_core::{
    diagnose::{StepReport, WaitReport},
    rule::WaitPoll,
};
use stillframe_messages::{Job, Key};

use crate::model::Model;

impl Model {
    /// Live recordings come back from storage unasked, so only the one on show is among them.
    pub fn tunable_runs(&self) -> impl Iterator<Item = &Key> {
        self.library.iter().filter(|it| !it.stored || Some(&it.key) == self.key()).map(|it| &it.key)
    }

    /// Those that the search and the code are for.
    pub fn tuned_runs(&self) -> Vec<Key> {
        let is_wanted = |key: &&Key| !self.tuning.fits_one_run || Some(*key) == self.key();
        self.tunable_runs().filter(is_wanted).cloned().collect()
    }

    /// A Playwright test runs no wait rule, so none is shown until its user tries one.
    pub fn shows_rule(&self) -> bool {
        self.tuning.is_changed()
            || self.recording.as_ref().is_none_or(|it| !it.outline.is_playwright)
    }

    pub fn start_auto_tune(&mut self) {
        let sessions = self.tuned_runs();
        self.ask(Some(Job::Tune { sessions, settings: Box::new(self.tuning.settings.clone()) }));
        self.recording.iter_mut().for_each(|recording| recording.tuning = None);
    }

    pub fn report(&self) -> Option<&StepReport> {
        self.recording.as_ref()?.report.as_ref().filter(|report| Some(report.step) == self.step())
    }

    pub fn shown_wait(&self) -> Option<&WaitReport> {
        self.report().map(|report| report.wait(self.tuning.viewpoint()))
    }

    pub fn shown_poll(&self) -> Option<&WaitPoll> {
        self.shown_wait()?.polls.get(self.poll?)
    }
}
