//! What the user has chosen to look at.

pub use stillframe_core::races::Listed as Selection;

pub const SPEEDS: [f64; 5] = [0.25, 0.5, 1.0, 2.0, 4.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Panel {
    Why,
    Tune,
    Cache,
    Runs,
}

impl Panel {
    pub const NAMED: [(Self, &str); 4] =
        [(Self::Why, "Why"), (Self::Tune, "Tune"), (Self::Cache, "Cache"), (Self::Runs, "Runs")];

    /// The one that explains a selection.
    pub fn of(selection: Option<Selection>) -> Self {
        if let Some(Selection::Lookup(_)) = selection { Self::Cache } else { Self::Why }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialog {
    Open,
    Connect,
    Keys,
    ConfirmClose,
    /// With the page that is to replace the one with unsaved steps.
    ConfirmPage(usize),
}

/// What moves the playhead when the user does not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Still,
    /// With the time of the display's last frame.
    Playing(Option<f64>),
    /// It keeps to the end of a growing recording.
    Following,
    /// It keeps to the selected poll, or the end of the selected wait, wherever tuning moves that.
    AtSelection,
}
