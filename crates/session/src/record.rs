//! The lines of `session.jsonl`. `docs/session-format.md` says what each field means.
//!
//! Options and replies are cut down to their named fields whenever they are read or written.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use stillframe_core::{
    geometry::{Rect, Size},
    pixels::Image,
    timeline::{Call, Failure, Outcome, Point, Request, Resize, Test, Warning},
};

use crate::{
    Secrets,
    files::enclosed,
    limits,
    redact::{bare_address, fields},
};

/// The newest format that is understood, and the one that is written.
pub const VERSION: u32 = 2;

pub(crate) const TYPES: &[&str] = &[
    "session", "frame", "gap", "resize", "network", "request", "action", "call", "poll", "sdk",
    "lookup", "warning", "end",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Record {
    Session(Box<Header>),
    Frame(Frame),
    Gap {
        t: f64,
    },
    Resize(Resize),
    Network(Network),
    Request(Box<Request>),
    Action(Box<Action>),
    Call(Box<Call>),
    Poll(Box<Poll>),
    Sdk(Sdk),
    Lookup(Box<Lookup>),
    Warning(Warning),
    End(End),
    /// A type from a later producer, which is passed over.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub version: u32,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub os: String,
    pub resolution: Size,
    #[serde(default, with = "fields::options", skip_serializing_if = "Value::is_null")]
    pub options: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<String>,
    #[serde(default, deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    pub producer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<Test>,
    #[serde(default, deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<u32>,
    #[serde(default, deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    pub runner: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
}

impl Header {
    pub fn new(name: &str, os: &str, resolution: Size) -> Self {
        Self { version: VERSION, name: name.into(), os: os.into(), resolution, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub t: f64,
    pub image: String,
    #[serde(default, deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub lossy: bool,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub look: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Network {
    pub t: f64,
    pub rx: f64,
    pub tx: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub newest: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub t: f64,
    pub command: String,
    #[serde(default, deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub callers: Vec<String>,
    #[serde(default, with = "fields::options", skip_serializing_if = "Value::is_null")]
    pub options: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub called_at: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_at: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub point: Option<Point>,
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    pub target: Option<Rect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Poll {
    pub t: f64,
    /// The `id` of its action.
    #[serde(deserialize_with = "required_text")]
    pub action: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rx: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tx: Option<f64>,
    #[serde(default, deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// For its action, where the wait was asked for only after that had been written.
    #[serde(default, with = "fields::options", skip_serializing_if = "Value::is_null")]
    pub options: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sdk {
    pub t: f64,
    pub event: String,
    #[serde(default, with = "fields::event")]
    pub data: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lookup {
    pub t: f64,
    pub command: String,
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_key: Option<String>,
    #[serde(default, with = "fields::options", skip_serializing_if = "Value::is_null")]
    pub options: Value,
    #[serde(default, with = "fields::options", skip_serializing_if = "Value::is_null")]
    pub sent: Value,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub boxes: Vec<Rect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    #[serde(default, with = "fields::reported", skip_serializing_if = "Value::is_null")]
    pub reported: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached_image: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub t: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
}

impl Record {
    /// A lossless frame that holds until the next.
    pub fn frame(t: f64, image: String) -> Self {
        Self::Frame(Frame { t, image, ..Frame::default() })
    }

    pub fn warning(t: f64, message: impl Into<String>) -> Self {
        Self::Warning(Warning { t, message: message.into() })
    }

    /// With its address fit to be written.
    pub fn request(request: Request, secrets: &Secrets) -> Self {
        Self::Request(Box::new(Request { url: secrets.scrub_address(&request.url), ..request }))
    }

    pub fn end(t: f64) -> Self {
        Self::End(End { t, ..End::default() })
    }

    /// `None` for the header.
    pub fn t(&self) -> Option<f64> {
        match self {
            Self::Session(_) | Self::Unknown => None,
            Self::Frame(Frame { t, .. })
            | Self::Gap { t }
            | Self::Resize(Resize { t, .. })
            | Self::Network(Network { t, .. })
            | Self::Sdk(Sdk { t, .. })
            | Self::Warning(Warning { t, .. })
            | Self::End(End { t, .. }) => Some(*t),
            Self::Request(request) => Some(request.t),
            Self::Action(action) => Some(action.t),
            Self::Call(call) => Some(call.t),
            Self::Poll(poll) => Some(poll.t),
            Self::Lookup(lookup) => Some(lookup.t),
        }
    }

    /// The place of its line in a tidy file: the header, then time order, then the end.
    pub(crate) fn rank(&self) -> f64 {
        match self {
            Self::End(_) => f64::INFINITY,
            other => other.t().map_or(f64::NEG_INFINITY, |t| t + 0.0),
        }
    }

    /// The paths of the images that it names.
    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let paths = match self {
            Self::Frame(frame) => [Some(&mut frame.image), None],
            Self::Action(action) => [action.before.as_mut(), None],
            Self::Poll(poll) => [poll.image.as_mut(), None],
            Self::Lookup(lookup) => [lookup.image.as_mut(), lookup.cached_image.as_mut()],
            _ => [None, None],
        };
        paths.into_iter().flatten()
    }

    /// Its line, with the line break.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a record's keys are text") + "\n"
    }

    /// Tidies its paths and addresses, or says which of its values no session can hold.
    pub fn checked(mut self) -> Result<Self, String> {
        for path in self.images_mut() {
            *path = enclosed(path).ok_or("an image's path leads outside the session")?;
        }
        if let Self::Request(request) = &mut self {
            request.url = bare_address(&request.url);
        }
        let other_times = match &self {
            Self::Request(request) => [request.answered_at, request.end],
            Self::Action(action) => [action.called_at, action.input_at],
            Self::Call(call) => [call.at, call.end],
            Self::End(end) => [end.error.as_ref().map(|error| error.t), None],
            _ => [None, None],
        };
        let (screen, counters) = match &self {
            Self::Session(header) => (Some(header.resolution), [None, None]),
            Self::Resize(resize) => (Some(resize.resolution), [None, None]),
            Self::Network(sample) => (None, [Some(sample.rx), sample.tx]),
            Self::Poll(poll) => (None, [poll.rx, poll.tx]),
            _ => (None, [None, None]),
        };
        let in_range = |t: &f64| t.abs() <= limits::DURATION_MS;
        if !self.t().iter().chain(other_times.iter().flatten()).all(in_range) {
            return Err("a time is past the limit of a week; times are milliseconds from the \
                        start of the session"
                .into());
        }
        if let Some(size) = screen {
            Image::check_size(size).map_err(|error| format!("as the resolution, {error}"))?;
        }
        if !counters.iter().flatten().all(|bytes| bytes.abs() <= u64::MAX as f64) {
            return Err("a byte total is larger than any counter".into());
        }
        Ok(self)
    }
}

/// Ids and names may be written as numbers.
fn text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(match Value::deserialize(from)? {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(true) => Some("true".into()),
        Value::Object(fields) => {
            let named = fields.get("message").or(fields.get("name"));
            Some(named.and_then(Value::as_str).unwrap_or_default().into())
        }
        _ => None,
    })
}

fn required_text<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    text(from)?.ok_or_else(|| serde::de::Error::custom("`action` must be an action's id"))
}

/// Takes `null` for a field that is left out.
fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    from: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}
