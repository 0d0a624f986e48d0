//! One request of the page.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub t: f64,
    /// When its headers came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_at: Option<f64>,
    /// `None` if it was not seen to end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<f64>,
    #[serde(default)]
    pub method: String,
    /// In a session, only the scheme, host and path.
    pub url: String,
    /// The browser's type for it, such as `fetch` or `document`. Old traces have none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub resource: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<RequestFailure>,
    /// Nobody waits for its end: a stream, a beacon, a prefetch or a worker's script.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RequestFailure {
    /// By the page, or because the page was left.
    Aborted,
    #[serde(other)]
    Failed,
}

impl Request {
    pub fn path(&self) -> &str {
        let address = self.url.split_once("://").map_or(&*self.url, |(_, rest)| rest);
        address.find('/').map_or("/", |slash| &address[slash..])
    }

    pub fn is_error(&self) -> bool {
        is_error(self.failure, self.status)
    }

    /// The same request on another clock.
    pub fn retimed(self, time: impl Fn(f64) -> f64) -> Self {
        let (answered_at, end) = (self.answered_at.map(&time), self.end.map(&time));
        Self { t: time(self.t), answered_at, end, ..self }
    }
}

pub(crate) fn is_error(failure: Option<RequestFailure>, status: Option<u16>) -> bool {
    failure == Some(RequestFailure::Failed) || status.is_some_and(|status| status >= 400)
}
