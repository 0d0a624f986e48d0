//! The wait's settings, and the way back.

use stillframe_core::wait::{Settings, StepReport, WaitPoll, WaitReport};

use stillframe_messages::{Key, Study};

use super::Model;

#[derive(Default)]
pub struct Tuning {
    pub settings: Settings,
    /// What differs from the defaults, as the worker last wrote it.
    pub as_json: String,
    /// Auto-tune leaves the other open sessions out.
    pub fits_one_run: bool,
    /// As they were when the last change was finished. One drag is one change.
    committed: Settings,
    undone: Vec<Settings>,
    done: Vec<Settings>,
}

impl Tuning {
    pub fn is_changed(&self) -> bool {
        self.settings != Settings::default()
    }

    pub fn commit(&mut self) {
        if self.settings != self.committed {
            self.done.push(std::mem::replace(&mut self.committed, self.settings.clone()));
            self.undone.clear();
        }
    }

    pub fn change(&mut self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings);
        self.commit();
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn undo(&mut self) {
        self.commit();
        if let Some(earlier) = self.done.pop() {
            self.undone.push(std::mem::replace(&mut self.committed, earlier.clone()));
            self.settings = earlier;
        }
    }

    pub fn redo(&mut self) {
        if let Some(later) = self.undone.pop() {
            self.done.push(std::mem::replace(&mut self.committed, later.clone()));
            self.settings = later;
        }
    }
}

impl Model {
    /// Live recordings come back from storage unasked, so only the one on show is among them.
    pub fn tunable_runs(&self) -> impl Iterator<Item = &Key> {
        self.library.iter().filter(|it| !it.stored || Some(&it.key) == self.key()).map(|it| &it.key)
    }

    pub fn start_auto_tune(&mut self) {
        let sessions = self
            .tunable_runs()
            .filter(|key| !self.tuning.fits_one_run || Some(*key) == self.key())
            .cloned()
            .collect();
        self.ask(Some(Study::Tune { sessions, settings: Box::new(self.tuning.settings.clone()) }));
        self.recording.iter_mut().for_each(|recording| recording.tuning = None);
    }

    pub fn report(&self) -> Option<&StepReport> {
        self.recording.as_ref()?.report.as_ref().filter(|report| Some(report.step) == self.step())
    }

    /// What really happened; once the settings are changed, what would.
    pub fn shown_wait(&self) -> Option<&WaitReport> {
        self.report().map(|report| {
            if self.tuning.is_changed() { &report.what_if } else { report.headline() }
        })
    }

    pub fn shown_poll(&self) -> Option<&WaitPoll> {
        self.shown_wait()?.polls.get(self.poll?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drag_is_undone_in_one_go() {
        let mut tuning = Tuning::default();
        for latency in [10.0, 20.0, 30.0] {
            tuning.settings.latency_ms = Some(latency);
        }
        tuning.commit();
        tuning.undo();
        assert!(!tuning.is_changed() && !tuning.can_undo());
        tuning.redo();
        assert_eq!(tuning.settings.latency_ms, Some(30.0));
    }
}
