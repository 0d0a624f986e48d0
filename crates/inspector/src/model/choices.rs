//! What the user has chosen to look at.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    Step(usize),
    Lookup(usize),
}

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
    /// It keeps to the end of the selected step's wait, wherever tuning moves that.
    AtWaitEnd,
}
