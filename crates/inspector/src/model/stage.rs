//! How the screen is being looked at.

use gloo_timers::callback::Timeout;
use stillframe_core::geometry::Rect;
use stillframe_messages::{Bitmap, Input, Painted, Scene, SceneFacts};

use crate::browser::picture::{Picture, place};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Frame,
    Diff,
    Slider,
    SideBySide,
    Motion,
    Scores,
    /// The compared run beside this one.
    Runs,
}

impl View {
    pub const NAMED: [(Self, &str); 7] = [
        (Self::Frame, "Frame"),
        (Self::Diff, "Diff"),
        (Self::Slider, "Slider"),
        (Self::SideBySide, "Side by side"),
        (Self::Motion, "Motion"),
        (Self::Scores, "Scores"),
        (Self::Runs, "Both runs"),
    ];

    pub fn compares(self) -> bool {
        matches!(self, Self::Diff | Self::Slider | Self::SideBySide)
    }
}

/// What the frame at the playhead is compared with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Against {
    Previous,
    Before,
    Ready,
}

impl Against {
    pub const NAMED: [(Self, &str); 3] = [
        (Self::Previous, "Previous frame"),
        (Self::Before, "Before the action"),
        (Self::Ready, "When ready"),
    ];
}

/// What a drag on the screen draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Ignore,
    Element,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// CSS pixels for each pixel of the screen.
    pub scale: f64,
    /// The point in the middle, as fractions of the screen.
    pub centre: (f64, f64),
}

impl Camera {
    pub const SCALES: (f64, f64) = (1.0 / 16.0, 64.0);

    pub fn allows(scale: f64) -> bool {
        (Self::SCALES.0..=Self::SCALES.1).contains(&scale)
    }
}

#[derive(Default)]
pub struct Stage {
    /// Of the fitted screen, in device pixels.
    pub fitted_width: u32,
    pub tool: Option<Tool>,
    pub sketch: Option<Rect>,
    pub is_sketch_on_earlier: bool,
    pub gathering: Option<(Input, Timeout)>,

    /// What the pictures show, which may trail what was asked for.
    pub scene: Scene,
    pub facts: SceneFacts,
    pub current: Option<Picture>,
    pub earlier: Option<Picture>,
    pub overlay: Option<Picture>,
    pub crops: (Option<Picture>, Option<Picture>),
}

impl Stage {
    pub fn show(&mut self, painted: Painted) {
        let fill =
            |slot, bitmap: Option<Bitmap>| place(slot, bitmap.as_ref().map(|bitmap| &bitmap.0));
        fill(&mut self.current, painted.current);
        fill(&mut self.earlier, painted.earlier);
        fill(&mut self.overlay, painted.overlay);
        fill(&mut self.crops.0, painted.crops.0);
        fill(&mut self.crops.1, painted.crops.1);
        (self.scene, self.facts) = (painted.scene, painted.facts);
    }
}
