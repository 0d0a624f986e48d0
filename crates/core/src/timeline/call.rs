//! All that a test does besides its inputs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CallKind {
    Read,
    Assert,
    Sleep,
    /// For an element, an event or a condition. An input that never happened is one too.
    Wait,
    /// A named part of the test, around other calls.
    Group,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub t: f64,
    /// `None` if the recording ended first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<f64>,
    pub kind: CallKind,
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// `file:line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// The lines that led to `location`, the nearest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub callers: Vec<String>,
    /// The one moment at which it looked at the screen, or may have changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<f64>,
    /// It tries again until it succeeds, or is inside a call that does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retries: bool,
    /// How long it was told to sleep, or to keep trying.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    /// What it counted, or 1 for yes and 0 for no. Text is never kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<u32>,
    /// It can change the screen, as a script can.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub changes: bool,
    /// It went to another page of the test.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub elsewhere: bool,
}

impl Call {
    /// When it took what this screen showed for final.
    pub fn read_at(&self) -> Option<f64> {
        self.at
            .filter(|_| matches!(self.kind, CallKind::Read | CallKind::Assert) && !self.elsewhere)
    }

    /// From when a change may be its doing.
    pub fn acted_at(&self) -> Option<f64> {
        self.at.filter(|_| self.changes)
    }

    /// Whether it was still waiting for something at `t`, after its start.
    pub fn waits_at(&self, t: f64) -> bool {
        self.kind == CallKind::Wait && self.t <= t && self.end.is_none_or(|end| t <= end)
    }
}
