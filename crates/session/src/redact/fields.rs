//! Options and replies, cut down to the fields that are known to hold no secret.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use stillframe_core::{memory::Lesson, settings::Settings};

use super::bare_address;

/// Every spelling of the SDK's redraw and cache options.
const OPTIONS: &[&str] = &[
    "assert",
    "cache",
    "cacheKey",
    "cacheThreshold",
    "diffThreshold",
    "element",
    "elementSimilarity",
    "enabled",
    "find",
    "findAll",
    "network",
    "networkMonitor",
    "redraw",
    "redrawDiffThreshold",
    "redrawEnabled",
    "redrawNetworkMonitor",
    "redrawScreenRedraw",
    "redrawThreshold",
    "screen",
    "screenRedraw",
    "threshold",
    "thresholds",
    "timeout",
];

const REPORTED: &[&str] = &["createdAt", "diffPercent", "hit", "imageUrl", "strategy"];

/// Copies the fields that `keep` names, at any depth. Text is copied only under `text_fields`.
fn copy(value: &Value, keep: &dyn Fn(&str) -> bool, text_fields: &[&str]) -> Value {
    let field = |(key, value): (&String, &Value)| {
        let copied = match value {
            _ if !keep(key) => return None,
            Value::String(text) if key == "imageUrl" => bare_address(text).into(),
            Value::String(_) if text_fields.contains(&key.as_str()) => value.clone(),
            Value::String(_) | Value::Array(_) => return None,
            _ => copy(value, keep, text_fields),
        };
        Some((key.clone(), copied))
    };
    match value {
        Value::Object(fields) => Value::Object(fields.iter().filter_map(field).collect()),
        Value::String(_) | Value::Array(_) => Value::Null,
        plain => plain.clone(),
    }
}

fn copy_options(options: &Value) -> Value {
    let mut copied = copy(options, &|key| OPTIONS.contains(&key), &["cacheKey"]);
    // Settings that parse have no other fields than their own.
    let settle = &options["settle"];
    if settle.is_object() && Settings::for_settle(settle).is_ok() {
        copied["settle"] = settle.clone();
        if Lesson::from_json(&options["learned"]).is_ok() {
            copied["learned"] = options["learned"].clone();
        }
    }
    copied
}

fn copy_reported(cache: &Value) -> Value {
    copy(cache, &|key| REPORTED.contains(&key), &["createdAt", "strategy"])
}

/// Numbers and switches, and the `text` of each part of a `redraw:status`. Elsewhere a field of
/// that name holds what was typed.
fn copy_event(data: &Value) -> Value {
    let mut copied = copy(data, &|_| true, &[]);
    for part in ["redraw", "network", "timeout"] {
        if let Some(fields) = copied.get_mut(part) {
            *fields = copy(&data[part], &|_| true, &["text"]);
        }
    }
    copied
}

/// A module for `#[serde(with)]` that filters a value on its way in and out.
macro_rules! filter {
    ($name:ident, $copy:ident) => {
        pub mod $name {
            use super::*;

            pub fn serialize<S: Serializer>(value: &Value, to: S) -> Result<S::Ok, S::Error> {
                $copy(value).serialize(to)
            }

            pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
                Ok($copy(&Value::deserialize(from)?))
            }
        }
    };
}

filter!(options, copy_options);
filter!(reported, copy_reported);
filter!(event, copy_event);
