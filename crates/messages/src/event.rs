//! From the worker to the inspector.

use serde::{Deserialize, Serialize};
use stillframe_core::{
    cache::{Advice, LookupReport, Measurement},
    diagnose::{Delay, StepReport},
    geometry::{Rect, Size},
    races::{self, Findings},
    runs::Overview,
    settings::Settings,
    timeline::{Failure, ImageId, Request, Resize, Warning},
};
use stillframe_session::Page;
use wasm_bindgen::JsValue;
use web_sys::{Blob, ImageBitmap};

use crate::{JobResult, Key, Scene, Tracks, WaitRow};

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// It is listening.
    Ready,
    /// It is about to die of this.
    Crashed(String),
    Notice(Notice),
    Library(Vec<Listing>),
    Restored,
    /// A request to open files is done. The session that is most worth showing comes first.
    Opened(Vec<Key>),
    TestArrived {
        key: Key,
        is_running: bool,
    },
    Connection(Connection),
    Saved(Key, #[serde(with = "serde_wasm_bindgen::preserve")] Blob),
    TestFileKey {
        file: String,
        key: String,
    },
    Progress(Option<Progress>),
    Scene(Box<Painted>),
    Trial(Box<Result<Measurement, String>>),
    Session(Key, Update),
    /// Of the test of this name, with the sessions that it numbers.
    Overview(String, Vec<Key>, Box<Overview>),
}

/// About the session in focus.
#[derive(Serialize, Deserialize)]
pub enum Update {
    Outline(Box<Outline>),
    Tracks(Tracks),
    Results(Vec<StepResult>),
    Report(Box<StepReport>),
    /// The step to open on, once all are analysed.
    Opening(usize),
    /// `None` for a broken image.
    Thumbnail(ImageId, Option<Bitmap>),
    /// With the keys of the sessions that the entries' indices stand for.
    Lookups(Vec<LookupReport>, Vec<Key>, Box<Advice>),
    /// When bursts of change began, where the session has no steps there.
    Bursts(Vec<f64>),
    Findings(Box<Findings>),
    JobResult(Box<JobResult>),
}

impl Event {
    /// What moves to the inspector instead of being copied.
    pub fn transfers(&self) -> Vec<JsValue> {
        let bitmaps = match self {
            Self::Scene(painted) => {
                let Painted { current, earlier, overlay, crops, .. } = &**painted;
                vec![current, earlier, overlay, &crops.0, &crops.1]
            }
            Self::Session(_, Update::Thumbnail(_, bitmap)) => vec![bitmap],
            _ => Vec::new(),
        };
        bitmaps.into_iter().flatten().map(|bitmap| bitmap.0.clone().into()).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Bitmap(#[serde(with = "serde_wasm_bindgen::preserve")] pub ImageBitmap);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub severity: Severity,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub key: Key,
    pub name: String,
    /// Runs of one test share it.
    pub test: String,
    pub started_at: Option<String>,
    /// These two count from 1.
    pub attempt: Option<u32>,
    pub page: Option<u32>,
    pub passed: Option<bool>,
    /// How many actions and lookups it has. With none, it is footage and no run.
    pub steps: usize,
    /// A running test is still adding to it.
    pub streaming: bool,
    /// Closing it would lose something.
    pub unsaved: bool,
    /// It is in the browser's storage, and so outlives the worker.
    pub stored: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ConnectionState {
    #[default]
    Off,
    Connecting,
    Live,
    Reconnecting,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub state: ConnectionState,
    /// What a connection that is not live yet is busy with.
    pub progress: String,
    pub session: Option<Key>,
    /// A VNC screen is only watched.
    pub takes_input: bool,
    /// Whether the last action's wait is running.
    pub is_waiting: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub task: Task,
    /// From 0 to 1.
    pub done: f64,
    /// How far the analysis trails a live screen, in milliseconds.
    pub behind: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    Opening,
    Analysing,
    RunningJob,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub is_playwright: bool,
    /// A running test may add to it.
    pub is_streaming: bool,
    /// What its waits ran with.
    pub settings: Settings,
    pub resolution: Size,
    pub resizes: Vec<Resize>,
    pub warnings: Vec<Warning>,
    pub failure: Option<Failure>,
    pub pages: Vec<Page>,
    pub steps: Vec<Step>,
    pub lookups: Vec<Step>,
    pub calls: Vec<races::Step>,
    pub requests: Vec<Request>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub t: f64,
    /// When the input was sent, which is no later.
    pub input_at: f64,
    /// The last that is on record of its wait.
    pub waited_until: Option<f64>,
    pub command: String,
    pub label: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepResult {
    pub step: usize,
    /// What really happened; once the settings are changed, what would.
    pub shown: WaitRow,
    /// What was shown before the settings were changed.
    pub before: Option<WaitRow>,
    /// For a step that did not wait, how a wait would have gone.
    pub untaken: Option<WaitRow>,
    /// The earliest and the latest time after the action at which the screen was ready.
    pub ready: (f64, Option<f64>),
    /// The clock of all these times.
    pub delay: Delay,
}

impl StepResult {
    /// The wait whose polls can be looked at.
    pub fn polled(&self) -> &WaitRow {
        self.untaken.as_ref().unwrap_or(&self.shown)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Painted {
    pub scene: Scene,
    pub current: Option<Bitmap>,
    pub earlier: Option<Bitmap>,
    pub overlay: Option<Bitmap>,
    pub crops: (Option<Bitmap>, Option<Bitmap>),
    pub facts: SceneFacts,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SceneFacts {
    /// Why something cannot be shown.
    pub fault: Option<String>,
    /// Of the current image as it is shown.
    pub size: Size,
    /// Where the overlay lies on the screen.
    pub overlay_area: Rect,
    /// The pixels that pixelmatch counts, and their share.
    pub difference: Option<(u64, f64)>,
    pub changed: Vec<Rect>,
    /// The most changes in any cell of a motion map, and the frames compared.
    pub motion: Option<(u32, u32)>,
    /// A cached element's score at its cached place.
    pub score_at_box: Option<f64>,
}
