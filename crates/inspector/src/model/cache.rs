//! The state of the Cache panel.

use stillframe_core::{
    cache::{LookupReport, Measurement, Thresholds, Verdict},
    geometry::Rect,
};
use stillframe_messages::Shot;

#[derive(Default)]
pub struct CacheLab {
    /// In place of each lookup's own, once they are dragged.
    pub screen_threshold: Option<f64>,
    pub element_threshold: Option<f64>,
    pub trial: Option<Trial>,
    /// The next session to open is two screenshots for a trial.
    pub awaits_screenshots: bool,
    /// A test file's name and its key.
    pub test_file: Option<(String, String)>,
}

/// A lookup of the user's own: a cached frame, against whatever is at the playhead.
pub struct Trial {
    pub cached: Shot,
    pub cached_at: f64,
    pub element: Option<Rect>,
    pub measured: Option<Result<Measurement, String>>,
    /// The latest scores at the cached place, oldest first.
    pub scores: Vec<f64>,
}

impl CacheLab {
    pub fn thresholds(&self, own: Thresholds) -> Thresholds {
        let (screen, element) = (self.screen_threshold, self.element_threshold);
        Thresholds { screen: screen.unwrap_or(own.screen), element: element.unwrap_or(own.element) }
    }

    pub fn is_changed(&self) -> bool {
        self.screen_threshold.or(self.element_threshold).is_some()
    }

    pub fn verdict(&self, lookup: &LookupReport) -> Verdict {
        if self.is_changed() {
            lookup.under(self.thresholds(lookup.settings.thresholds))
        } else {
            lookup.verdict.clone()
        }
    }
}
