//! What a recording holds, in time order, without its pixels.
//!
//! Times are milliseconds from the start of the session. Boxes are in pixels of the screen's
//! resolution, which an image may be smaller than.

mod call;
mod request;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::request::is_error;
pub use self::{
    call::{Call, CallKind},
    request::{Request, RequestFailure},
};
use crate::{
    geometry::{Rect, Size},
    options::{ActionOptions, Switches},
};

/// Names an image within one session. Frames with the same id are identical.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ImageId(pub u32);

/// Every list is sorted by `t`, and entries with the same `t` keep their recorded order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    pub name: String,
    pub os: String,
    pub resolution: Size,
    /// The TestDriver client's redraw and cache options, in any spelling that the SDK takes.
    pub options: Value,
    /// An ISO time.
    pub started_at: Option<String>,
    /// What wrote or imported the recording.
    pub producer: Option<String>,
    pub test: Option<Test>,
    /// What ran the test, such as `playwright` or `vitest`.
    pub runner: Option<String>,
    /// From 1.
    pub attempt: Option<u32>,
    /// From 1, where its run had several.
    pub page: Option<u32>,
    pub frames: Vec<Frame>,
    /// When capture stopped. Nothing is known from then until the next frame.
    pub gaps: Vec<f64>,
    pub resizes: Vec<Resize>,
    pub network: Vec<NetworkSample>,
    pub requests: Vec<Request>,
    pub actions: Vec<Action>,
    pub calls: Vec<Call>,
    pub lookups: Vec<Lookup>,
    pub warnings: Vec<Warning>,
    /// The `end` record's time, else the latest time recorded so far.
    pub end: f64,
    pub passed: Option<bool>,
    pub outcome: Option<Outcome>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Test {
    pub file: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub t: f64,
    pub image: ImageId,
    /// Frames of different sources are never diffed against each other as motion.
    pub source: u16,
    /// JPEG or video, whose noise is not motion.
    pub lossy: bool,
    /// A single screenshot: nothing is known until the next frame.
    pub look: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resize {
    pub t: f64,
    pub resolution: Size,
}

/// Running byte totals, valid until the next sample. They never fall, even where the recorded
/// counters were reset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NetworkSample {
    pub t: f64,
    pub rx: f64,
    pub tx: Option<f64>,
    /// Requests in flight.
    pub pending: Option<u32>,
    /// Which of them was sent last, counting all requests from 1.
    pub newest: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Action {
    /// When its wait starts.
    pub t: f64,
    pub command: String,
    pub label: Option<String>,
    /// `file:line`.
    pub location: Option<String>,
    /// The lines that led to `location`, the nearest first.
    pub callers: Vec<String>,
    pub options: ActionOptions,
    /// When the test asked for it. It may then have waited for its element.
    pub called_at: Option<f64>,
    pub input_at: Option<f64>,
    /// Where the pointer went, and the element that took the input.
    pub point: Option<Point>,
    pub target: Option<Rect>,
    pub before: Option<ImageId>,
    /// The polls of the wait that really ran, if it was recorded.
    pub polls: Vec<Poll>,
    /// The `redraw:*` events that the SDK emitted from this action until the next.
    pub events: Vec<SdkEvent>,
}

impl Action {
    pub fn input_time(&self) -> f64 {
        self.input_at.map_or(self.t, |input| input.min(self.t))
    }

    /// The last that is on record of its wait.
    pub fn waited_until(&self) -> Option<f64> {
        let reports = self.events.iter().filter(|it| it.event != "redraw:start").map(|it| it.t);
        self.polls.iter().map(|poll| poll.t).chain(reports).reduce(f64::max)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// One poll of a real wait, with just what it saw: its counters are as they were reported.
#[derive(Clone, Debug, PartialEq)]
pub struct Poll {
    pub t: f64,
    pub image: Option<ImageId>,
    pub rx: Option<f64>,
    pub tx: Option<f64>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SdkEvent {
    pub t: f64,
    pub event: String,
    pub data: Value,
}

/// A `find`, `findAll` or `assert`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lookup {
    pub t: f64,
    pub command: String,
    pub description: String,
    /// Without one, the lookup saw the frame at `t`.
    pub image: Option<ImageId>,
    pub location: Option<String>,
    pub cache_key: Option<String>,
    pub options: Value,
    /// The thresholds that really went to the server, as `{screen, element}`.
    pub sent: Value,
    pub boxes: Vec<Rect>,
    pub passed: Option<bool>,
    /// The `cache` object that the server reported.
    pub reported: Value,
    pub cached_image: Option<ImageId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub t: f64,
    pub message: String,
}

/// Why the test failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// That of the action or call that failed, where one did.
    pub t: f64,
    pub message: String,
    /// `file:line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
}

/// How a run ended, in its runner's view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Passed,
    Failed,
    TimedOut,
    /// The test is marked as one that fails, and did.
    FailedAsExpected,
    Skipped,
    #[serde(other)]
    Interrupted,
}

impl Outcome {
    pub fn passed(self) -> Option<bool> {
        match self {
            Self::Passed => Some(true),
            Self::Failed | Self::TimedOut => Some(false),
            Self::FailedAsExpected | Self::Skipped | Self::Interrupted => None,
        }
    }
}

impl Timeline {
    /// The index of the last frame at or before `t`.
    pub fn frame_index_at(&self, t: f64) -> Option<usize> {
        self.frames.partition_point(|frame| frame.t <= t).checked_sub(1)
    }

    pub fn frame_at(&self, t: f64) -> Option<&Frame> {
        self.frame_index_at(t).map(|index| &self.frames[index])
    }

    pub fn network_at(&self, t: f64) -> Option<&NetworkSample> {
        self.network[..self.network.partition_point(|sample| sample.t <= t)].last()
    }

    /// Those that start from `from`, and before `until`.
    pub fn calls_between(&self, from: f64, until: f64) -> &[Call] {
        let later = &self.calls[self.calls.partition_point(|call| call.t < from)..];
        &later[..later.partition_point(|call| call.t < until)]
    }

    pub fn resolution_at(&self, t: f64) -> Size {
        let earlier = &self.resizes[..self.resizes.partition_point(|resize| resize.t <= t)];
        earlier.last().map_or(self.resolution, |resize| resize.resolution)
    }

    /// Until when the frame at `index` is known to have been on the screen.
    pub fn known_until(&self, index: usize) -> f64 {
        let frame = &self.frames[index];
        if frame.look {
            return frame.t;
        }
        let next = self.frames.get(index + 1).map_or(self.end.max(frame.t), |next| next.t);
        self.gap_after(frame.t).map_or(next, |gap| gap.min(next))
    }

    pub(crate) fn gap_after(&self, t: f64) -> Option<f64> {
        self.gaps.get(self.gaps.partition_point(|&gap| gap < t)).copied()
    }

    /// What a lookup saw. In a gap, the frame from before it is no evidence of that.
    pub fn screen_of(&self, lookup: &Lookup) -> Option<ImageId> {
        let holds = |frame: &&Frame| self.gap_after(frame.t).is_none_or(|gap| gap > lookup.t);
        lookup.image.or_else(|| self.frame_at(lookup.t).filter(holds).map(|frame| frame.image))
    }

    /// The SDK's switches for an action, from its own options and the client's.
    pub fn switches(&self, action: &Action) -> Switches {
        action.options.switches(Switches::of_client(&self.options))
    }

    /// Whether the test waited after an action, by the SDK's rule or by `settle`.
    pub fn has_wait(&self, action: &Action) -> bool {
        action.options.settle.is_some() || self.switches(action).waits()
    }

    /// The screen before an action's input.
    pub fn baseline(&self, action: &Action) -> Option<ImageId> {
        action.before.or_else(|| {
            let input = action.input_at.unwrap_or(action.t);
            let earlier = &self.frames[..self.frames.partition_point(|frame| frame.t < input)];
            earlier.last().map(|frame| frame.image)
        })
    }
}
