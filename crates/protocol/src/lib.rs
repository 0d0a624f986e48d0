//! The messages of TestDriver's sandbox WebSocket, and what our own sandbox adds to them.
//!
//! Requests, replies and events are JSON text. A pushed frame is binary: see [`PushedFrame`].
//! Every `t` is milliseconds on the sandbox's clock, which only our own sandbox sends.

use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use stillframe_core::timeline::Point;
use stillframe_core::{geometry::Size, timeline};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// The reply repeats it. Replies come in any order.
    #[serde(default)]
    pub request_id: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sandbox_id: Option<String>,
    #[serde(flatten)]
    pub command: Command,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Command {
    Authenticate {
        api_key: String,
        #[serde(default)]
        version: String,
    },
    /// Joins the sandbox that [`Request::sandbox_id`] names.
    Connect {
        #[serde(default)]
        persist: bool,
    },
    Direct {
        ip: String,
    },
    #[serde(rename = "system.screenshot")]
    Screenshot,
    #[serde(rename = "system.network")]
    Network,
    #[serde(rename = "system.get-mouse-position")]
    MousePosition,
    #[serde(rename = "system.get-active-window")]
    ActiveWindow,
    LeftClick(Point),
    RightClick(Point),
    MiddleClick(Point),
    DoubleClick(Point),
    MoveMouse(Point),
    MousePress {
        button: Button,
        x: f64,
        y: f64,
    },
    MouseRelease {
        button: Button,
    },
    Write {
        text: String,
        /// Milliseconds between two characters.
        #[serde(default)]
        delay: f64,
    },
    /// Holds the keys down in order, then lets them go: `["ctrl", "a"]`.
    Press {
        keys: Vec<String>,
    },
    Scroll {
        direction: Direction,
        /// In pixels.
        amount: f64,
    },
    #[serde(rename = "commands.focus-application")]
    FocusApplication {
        name: String,
    },
    /// Does nothing, but its reply tells the sandbox's clock. The aliases are the SDK's logging.
    #[serde(alias = "output", alias = "trackInteraction")]
    Ping,
    /// Ours. After the reply come the current frame and traffic, then every change to either,
    /// and each request that ends.
    #[serde(rename = "stillframe.subscribe")]
    Subscribe,
    /// Ours. Loads an HTTP address, or a path on the current origin.
    #[serde(rename = "stillframe.navigate")]
    Navigate {
        url: String,
    },
    /// Ours. Runs JavaScript in the page; its value is the reply's `out`.
    #[serde(rename = "stillframe.evaluate")]
    Evaluate {
        expression: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reply {
    pub request_id: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub success: Option<bool>,
    /// Any truthy value: ask [`Self::failure`].
    #[serde(skip_serializing_if = "Value::is_null")]
    pub error: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_message: Option<String>,
    /// When the work began. For an input, that is the action's `inputAt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub began_at: Option<f64>,
    /// When the work was done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub t: Option<f64>,
    /// A screenshot, as a PNG.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub out: Value,
    /// In the reply to [`Command::Authenticate`] from a sandbox that takes [`Command::Subscribe`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stillframe: Option<Screen>,
    /// The viewer's address, in the reply to [`Command::Connect`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub sandbox: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub instance: Value,
}

impl Reply {
    pub fn failure(&self) -> Option<&str> {
        let truthy = match &self.error {
            Value::Null => false,
            Value::Bool(flag) => *flag,
            Value::Number(number) => number.as_f64() != Some(0.0),
            Value::String(text) => !text.is_empty(),
            Value::Array(_) | Value::Object(_) => true,
        };
        let message = self.error_message.as_deref().or(self.error.as_str());
        (truthy || self.success == Some(false))
            .then(|| message.unwrap_or("the sandbox refused without saying why"))
    }

    /// The answer to [`Command::Network`].
    pub fn traffic(&self) -> Option<Traffic> {
        Traffic::deserialize(&self.out).ok()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Screen {
    pub resolution: Size,
    pub os: String,
}

/// Running byte totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    #[serde(rename = "totalBytesReceived")]
    pub rx: f64,
    #[serde(rename = "totalBytesSent")]
    pub tx: f64,
    /// Ours: requests in flight.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending: Option<u32>,
    /// Ours: which of them was sent last, counting all requests from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub newest: Option<u32>,
}

/// What a sandbox says unasked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Event {
    #[serde(rename = "sandbox.progress")]
    Progress { message: String },
    #[serde(rename = "stillframe.network")]
    Network { t: f64, out: Traffic },
    /// One of the page's requests has ended.
    #[serde(rename = "stillframe.request")]
    Request(Box<timeline::Request>),
    /// The subscriber read too slowly: nothing is known from `t` until the next frame.
    #[serde(rename = "stillframe.gap")]
    Gap { t: f64 },
}

/// Any text that a sandbox sends.
#[derive(Clone, Debug, PartialEq)]
pub enum Incoming {
    Reply(Box<Reply>),
    Event(Event),
    /// An event of a type that we do not know.
    Other,
}

impl Incoming {
    pub fn parse(text: &str) -> Result<Self, serde_json::Error> {
        let message: Value = serde_json::from_str(text)?;
        if message.get("requestId").is_some() {
            return Ok(Self::Reply(serde_json::from_value(message)?));
        }
        Ok(serde_json::from_value(message).map_or(Self::Other, Self::Event))
    }
}

/// The screen from `t` until the next frame. On the wire: `t` as a little-endian `f64`, then the PNG.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PushedFrame<'a> {
    pub t: f64,
    pub png: &'a [u8],
}

impl<'a> PushedFrame<'a> {
    pub fn parse(message: &'a [u8]) -> Option<Self> {
        let (t, png) = message.split_first_chunk()?;
        Some(Self { t: f64::from_le_bytes(*t), png }).filter(|frame| frame.t.is_finite())
    }

    pub fn to_bytes(self) -> Vec<u8> {
        [&self.t.to_le_bytes(), self.png].concat()
    }
}
