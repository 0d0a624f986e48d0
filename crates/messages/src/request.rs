//! From the inspector to the worker.

use serde::{Deserialize, Serialize};
use stillframe_core::{diagnose::Viewpoint, geometry::Rect, settings::Settings, timeline::ImageId};
use stillframe_protocol::{Direction, Point};
use web_sys::Blob;

use crate::Key;

#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    /// Reopens the live recordings in the browser's storage.
    Restore,
    Open(Vec<InputFile>),
    ChoosePage(Key, usize),
    Edit(Key, Edit),
    Save(Key),
    Close(Key),
    /// With a key, it carries on with that recording.
    Connect(Target, Option<Key>),
    Disconnect,
    Input(Input),
    /// The address at which the `stillframe` program lists running tests.
    FollowTests(String),
    /// Asks for the cache key of a test file.
    HashTestFile(InputFile),
    CancelImport,
    Focus(Box<Focus>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct InputFile {
    pub path: String,
    pub size: f64,
    /// When it was last written, in milliseconds since 1970.
    pub modified: Option<f64>,
    pub place: Place,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Place {
    Blob(#[serde(with = "serde_wasm_bindgen::preserve")] Blob),
    /// A file of one of the `stillframe` program's sources.
    Served {
        /// The source's address, without its `query`.
        source: String,
        query: String,
        path: String,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Edit {
    AddSteps(Vec<f64>),
    MoveStep(usize, f64),
    RemoveStep(usize),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Target {
    pub address: String,
    /// An API key, a token or a password.
    pub secret: String,
    /// An id or an IP address, or empty.
    pub sandbox: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Click(Point),
    DoubleClick(Point),
    RightClick(Point),
    Type(String),
    Press(Vec<String>),
    Scroll { at: Point, direction: Direction, amount: f64 },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Focus {
    pub session: Option<Key>,
    /// Goes up whenever the inspector starts with nothing of a session.
    pub visit: u32,
    /// Those of the what-if, else those that the session's waits ran with.
    pub settings: Settings,
    pub viewpoint: Viewpoint,
    /// The overview of every test is wanted.
    pub is_on_suite: bool,
    pub step: Option<usize>,
    /// The stretch of time that is analysed first.
    pub visible: (f64, f64),
    /// Analyse nothing but the selected step.
    pub stopped: bool,
    /// The page needs the processor, so only verdicts that it already shows are renewed.
    pub is_dragging: bool,
    pub scene: Scene,
    /// Those that the filmstrip lacks, the most wanted last.
    pub thumbnails: Vec<ImageId>,
    pub job: Option<Job>,
    /// Goes up when the user asks again for what may have been answered.
    pub jobs_asked: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub session: Key,
    pub image: ImageId,
}

/// What the stage shows. Boxes are in pixels of the screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub current: Option<Shot>,
    /// What `current` is compared with.
    pub earlier: Option<Shot>,
    pub shows_earlier: bool,
    /// Shrink both as the `testdriver` rule does.
    pub shrunk: bool,
    /// The device pixels that a picture gets across. A browser scales far down badly.
    pub shown_width: Option<u32>,
    pub lossy: bool,
    pub screen: stillframe_core::geometry::Size,
    pub overlay: Option<Overlay>,
    /// A cached element on `earlier`, and its match on `current`.
    pub element: Option<(Rect, Rect)>,
    /// Make a cache lookup of `current` against `earlier`.
    pub is_trial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Overlay {
    Diff,
    Motion { from: f64, to: f64 },
    Scores { scale: f64 },
}

/// Longer work that the open panel asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    Fragility,
    Tune {
        sessions: Vec<Key>,
        settings: Box<Settings>,
    },
    /// The fixes and the settings as code, for these sessions.
    Code(Vec<Key>),
    Ranking,
    Compare(Key),
}
