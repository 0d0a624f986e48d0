//! All that the user has chosen. The page's address is this, and nothing else.

use stillframe_core::{cache::Chosen, geometry::Rect, settings::Settings};
use stillframe_messages::{Key, Shot};

use super::{
    axis::Axis,
    choices::{Motion, Panel, Selection},
    stage::{Against, Camera, View},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// `None` leaves it to the inspector.
    pub run: Option<Key>,
    /// Of a trace that has several.
    pub page: Option<usize>,
    /// The suite's page is on show, with the run's test picked.
    pub is_on_suite: bool,
    pub compared: Option<Key>,

    pub selection: Option<Selection>,
    pub poll: Option<usize>,
    pub playhead: f64,
    pub motion: Motion,
    pub speed: f64,
    /// `None` leaves it to the inspector.
    pub zoom: Option<Axis>,
    /// For the Motion view.
    pub range: Option<(f64, f64)>,

    pub view: View,
    pub against: Against,
    pub shrunk: bool,
    /// `None` fits the screen to the stage.
    pub camera: Option<Camera>,
    /// How far the slider's divider is from the middle, as a fraction of the width.
    pub divider_offset: f64,

    pub panel: Panel,
    /// Those of a what-if. `None` shows what really happened.
    pub settings: Option<Settings>,
    /// Auto-tune leaves the other open sessions out.
    pub fits_one_run: bool,
    pub thresholds: Chosen,
    pub trial: Option<Trial>,
}

/// A lookup of the user's own: a cached frame, against whatever is at the playhead.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub cached: Shot,
    pub element: Option<Rect>,
}

impl Default for Place {
    fn default() -> Self {
        Self {
            run: None,
            page: None,
            is_on_suite: false,
            compared: None,
            selection: None,
            poll: None,
            playhead: 0.0,
            motion: Motion::AtSelection,
            speed: 1.0,
            zoom: None,
            range: None,
            view: View::Frame,
            against: Against::Previous,
            shrunk: false,
            camera: None,
            divider_offset: 0.0,
            panel: Panel::Why,
            settings: None,
            fits_one_run: false,
            thresholds: Chosen::default(),
            trial: None,
        }
    }
}

impl Place {
    /// With the ways of looking kept, and nothing that points into this run.
    pub fn in_run(&self, run: Key) -> Self {
        let Self { speed, view, against, shrunk, panel, fits_one_run, thresholds, .. } = *self;
        Self {
            run: Some(run),
            view: if view == View::Runs { View::Frame } else { view },
            settings: self.settings.clone(),
            speed,
            against,
            shrunk,
            panel,
            fits_one_run,
            thresholds,
            ..Self::default()
        }
    }

    pub fn names_a_moment(&self) -> bool {
        self.selection.is_some() || self.motion == Motion::Still
    }

    /// Whether Back should lead from one to the other.
    pub fn is_away_from(&self, other: &Self) -> bool {
        let is_other_page = self.page.zip(other.page).is_some_and(|(own, other)| own != other);
        match (self.is_on_suite, other.is_on_suite) {
            _ if self.run.is_none() || other.run.is_none() => false,
            (false, false) => self.run != other.run || self.panel != other.panel || is_other_page,
            (own, other) => own != other,
        }
    }
}
