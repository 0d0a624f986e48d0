//! The selected lookup, and lookups of the user's own.

use stillframe_core::{
    cache::{Chosen, LookupReport, Measurement, Thresholds, Verdict, judge},
    geometry::Rect,
    text,
};
use stillframe_messages::Shot;

use crate::model::{Model, Panel, Selection, Trial, stage::Tool};

impl Model {
    pub fn lookup(&self) -> Option<&LookupReport> {
        let Selection::Lookup(index) = self.place.selection? else { return None };
        self.recording.as_ref()?.lookups.get(index).filter(|_| self.trial().is_none())
    }

    pub fn trial(&self) -> Option<&Trial> {
        self.place.trial.as_ref().filter(|_| self.place.panel == Panel::Cache)
    }

    /// The trial or the selected lookup, under the thresholds in force.
    pub fn cache_case(&self) -> Option<(&Measurement, Verdict)> {
        if self.trial().is_some() {
            let measured = self.cache.measured.as_ref()?.as_ref().ok()?;
            return Some((
                measured,
                judge(measured, self.place.thresholds.over(Thresholds::default())),
            ));
        }
        let lookup = self.lookup()?;
        Some((lookup.measurement.as_ref()?, self.lookup_verdict(lookup)))
    }

    pub fn has_chosen_thresholds(&self) -> bool {
        self.place.thresholds != Chosen::default()
    }

    pub fn lookup_verdict(&self, lookup: &LookupReport) -> Verdict {
        match self.has_chosen_thresholds() {
            true => lookup.under(self.place.thresholds.over(lookup.settings.thresholds)),
            false => lookup.verdict.clone(),
        }
    }

    pub fn set_trial(&mut self, trial: Option<Trial>) {
        if trial != self.place.trial {
            (self.cache.measured, self.cache.scores, self.place.trial) = (None, Vec::new(), trial);
        }
    }

    pub fn start_trial(&mut self, cached: Shot, element: Option<Rect>) {
        self.set_trial(Some(Trial { cached, element }));
        self.place.panel = Panel::Cache;
    }

    pub fn cache_frame(&mut self, t: f64) {
        let Some(recording) = &self.recording else { return };
        let Some(frame) = recording.frame_at(t) else { return };
        self.start_trial(Shot { session: recording.key.clone(), image: frame.image() }, None);
    }

    /// Such as "at 0:01.250", or "in yesterday.zip".
    pub fn whereabouts(&self, shot: &Shot) -> String {
        let frames = self.recording.iter().flat_map(|recording| &recording.tracks().frames);
        match frames.into_iter().find(|frame| frame.image() == shot.image) {
            _ if self.key() != Some(&shot.session) => format!("in {}", shot.session),
            Some(frame) => format!("at {}", text::clock(frame.t, 3)),
            None => "in this run".into(),
        }
    }

    /// While its box is drawn, the stage shows a trial's cached frame.
    pub fn boxing_on(&self) -> Option<&Shot> {
        self.trial().filter(|_| self.stage.tool == Some(Tool::Element)).map(|trial| &trial.cached)
    }
}
