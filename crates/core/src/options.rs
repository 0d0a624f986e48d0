//! How a test asked to wait: the SDK's redraw options in every spelling that it takes, or `settle`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{memory::Lesson, settings::Settings};

/// An action's options, as its record has them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ActionOptions {
    /// Where set, these replace the client's switches.
    enabled: Option<bool>,
    screen: Option<bool>,
    network: Option<bool>,
    /// Those of the `settle` that waited in place of the SDK.
    pub settle: Option<Box<Settings>>,
    /// What that wait had learned of the step.
    pub lesson: Option<Arc<Lesson>>,
}

impl ActionOptions {
    pub fn parse(options: &Value) -> Self {
        let settle = Some(&options["settle"]).filter(|settle| settle.is_object());
        let settle = settle.and_then(|settle| Settings::for_settle(settle).ok()).map(Box::new);
        let lesson = options.get("learned").and_then(|it| Lesson::from_json(it).ok()).map(Arc::new);
        if is_object(&options["redraw"]) {
            let Switches { enabled, screen, network } = Switches::from_object(&options["redraw"]);
            let [enabled, screen, network] = [enabled, screen, network].map(Some);
            return Self { enabled, screen, network, settle, lesson };
        }
        let flat = |name: &str| options.get(name).map(is_truthy);
        Self {
            enabled: flat("redrawEnabled"),
            screen: options.get("redrawDiffThreshold").map(|_| true).or(flat("redrawScreenRedraw")),
            network: flat("redrawNetworkMonitor"),
            settle,
            lesson,
        }
    }

    /// The SDK's switches for this action.
    pub fn switches(&self, client: Switches) -> Switches {
        Switches {
            enabled: self.enabled.unwrap_or(client.enabled),
            screen: self.screen.unwrap_or(client.screen),
            network: self.network.unwrap_or(client.network),
        }
    }
}

/// The only three things about a wait that a TestDriver user can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Switches {
    pub enabled: bool,
    pub screen: bool,
    pub network: bool,
}

impl Switches {
    /// Whether the SDK waits at all.
    pub fn waits(self) -> bool {
        self.enabled && (self.screen || self.network)
    }

    /// The screen and network checks of a what-if, which waits even where the test did not.
    pub fn checks_if_waiting(self) -> (bool, bool) {
        (self.screen || !self.network, self.network)
    }

    pub fn of_client(options: &Value) -> Self {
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
