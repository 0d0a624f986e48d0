//! The selected lookup, and lookups of the user's own.

use stillframe_core::{
    cache::{LookupReport, Measurement, Thresholds, Verdict, judge},
    geometry::Rect,
};
use stillframe_messages::Shot;

use crate::model::{Model, Panel, Selection, cache::Trial, stage::Tool};

impl Model {
    pub fn lookup(&self) -> Option<&LookupReport> {
        let Selection::Lookup(index) = self.selection? else { return None };
        self.recording.as_ref()?.lookups.get(index).filter(|_| self.trial().is_none())
    }

    pub fn trial(&self) -> Option<&Trial> {
        self.cache.trial.as_ref().filter(|_| self.panel == Panel::Cache)
    }

    /// The trial or the selected lookup, under the thresholds in force.
    pub fn cache_case(&self) -> Option<(&Measurement, Verdict)> {
        if let Some(trial) = self.trial() {
            let measured = trial.measured.as_ref()?.as_ref().ok()?;
            return Some((measured, judge(measured, self.cache.thresholds(Thresholds::default()))));
        }
        let lookup = self.lookup()?;
        Some((lookup.measurement.as_ref()?, self.cache.verdict(lookup)))
    }

    /// Caches the frame at `t`.
    pub fn start_trial(&mut self, t: f64, element: Option<Rect>) {
        let Some(recording) = &self.recording else { return };
        let Some(frame) = recording.frame_at(t) else { return };
        let cached = Shot { session: recording.key.clone(), image: frame.image() };
        self.cache.trial =
            Some(Trial { cached, cached_at: frame.t, element, measured: None, scores: Vec::new() });
        self.panel = Panel::Cache;
    }

    pub fn box_element(&mut self, element: Rect) {
        match &mut self.cache.trial {
            Some(trial) => {
                (trial.element, trial.measured, trial.scores) = (Some(element), None, Vec::new())
            }
            None => self.start_trial(self.playhead, Some(element)),
        }
    }

    /// While its box is drawn, the stage shows a trial's cached frame.
    pub fn boxing_on(&self) -> Option<&Shot> {
        self.trial().filter(|_| self.stage.tool == Some(Tool::Element)).map(|trial| &trial.cached)
    }
}
