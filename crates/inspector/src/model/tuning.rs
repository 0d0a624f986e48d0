//! The wait's settings, and the way back.

use stillframe_core::{diagnose::Viewpoint, settings::Settings};

#[derive(Default)]
pub struct Tuning {
    pub settings: Settings,
    /// Auto-tune leaves the other open sessions out.
    pub fits_one_run: bool,
    /// As they were when the last change was finished. One drag is one change.
    committed: Settings,
    undone: Vec<Settings>,
    done: Vec<Settings>,
}

impl Tuning {
    pub fn viewpoint(&self) -> Viewpoint {
        Viewpoint::of(&self.settings)
    }

    pub fn is_changed(&self) -> bool {
        self.viewpoint() == Viewpoint::WhatIf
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
