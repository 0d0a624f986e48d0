//! The SDK's redraw options, in every spelling that it takes.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The only three things about a wait that a TestDriver user can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Switches {
    pub enabled: bool,
    pub screen: bool,
    pub network: bool,
}

impl Switches {
    /// From the options of the client and of one command.
    pub fn resolve(client: &Value, command: &Value) -> Self {
        if is_object(&command["redraw"]) {
            return Self::from_object(&command["redraw"]);
        }
        let base = Self::of_client(client);
        let flat = |name: &str, unset: bool| command.get(name).map_or(unset, is_truthy);
        Self {
            enabled: flat("redrawEnabled", base.enabled),
            screen: command.get("redrawDiffThreshold").is_some()
                || flat("redrawScreenRedraw", base.screen),
            network: flat("redrawNetworkMonitor", base.network),
        }
    }

    /// Whether the SDK waits at all.
    pub fn waits(self) -> bool {
        self.enabled && (self.screen || self.network)
    }

    fn of_client(options: &Value) -> Self {
        let only = |enabled| Self { enabled, screen: true, network: false };
        match (options.get("redraw"), options.get("redrawThreshold")) {
            (Some(object), _) | (None, Some(object)) if is_object(object) => {
                Self::from_object(object)
            }
            (Some(redraw), _) => only(is_truthy(redraw)),
            // Any threshold turns it on, even 0 and false.
            (None, Some(threshold)) => only(!threshold.is_null()),
            (None, None) => only(false),
        }
    }

    fn from_object(options: &Value) -> Self {
        let enabled = options["enabled"] != false;
        let thresholds = &options["thresholds"];
        if is_object(thresholds) {
            let network = is_truthy(&thresholds["network"]);
            return Self { enabled, screen: thresholds["screen"] != false, network };
        }
        Self {
            enabled,
            screen: options.get("screenRedraw").is_none_or(is_truthy),
            network: is_truthy(&options["networkMonitor"]),
        }
    }
}

fn is_object(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(_) | Value::Object(_) => true,
    }
}
