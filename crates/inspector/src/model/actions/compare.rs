//! Another run, beside the one on show.

use stillframe_messages::{Comparison, Key, Twin};

use crate::model::{Model, stage::View};

impl Model {
    pub fn compare_with(&mut self, other: Option<Key>) {
        if other.is_some() {
            (self.place.view, self.is_analysis_stopped) = (View::Runs, false);
        }
        self.place.compared = other;
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        let comparison = self.recording.as_ref()?.comparison.as_ref();
        comparison.filter(|it| Some(&it.other) == self.place.compared.as_ref())
    }

    /// The last input before the playhead that both runs have, and the other run's time. That run
    /// stands still before its next such input, until this one gets there too.
    pub fn other_run_time(&self) -> (Option<Twin>, f64) {
        let twins = self.comparison().map_or(&[][..], |it| &it.twins);
        let now = self.place.playhead;
        let next = twins.partition_point(|twin| twin.own_t < now).max(1);
        let Some(&twin) = twins.get(next - 1) else { return (None, now) };
        let held = twins.get(next).map_or(f64::INFINITY, |next| next.other_t);
        (Some(twin), (twin.other_t + now - twin.own_t).min(held))
    }
}
