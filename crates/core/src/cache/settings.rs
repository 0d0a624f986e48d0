//! Cache keys, and the thresholds that apply to a lookup.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::timeline::Lookup;

/// TestDriver's default key for the test file that creates the client.
pub fn cache_key(test_file: &[u8]) -> String {
    // The SDK reads the file as text, which replaces bytes that are not UTF-8.
    let hash = Sha256::digest(String::from_utf8_lossy(test_file).as_bytes());
    hash[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Command {
    Find,
    FindAll,
    Assert,
}

impl Command {
    /// Any other command that looks for something is a `find` to the cache.
    pub fn of(lookup: &Lookup) -> Self {
        match lookup.command.as_str() {
            "findAll" => Self::FindAll,
            "assert" => Self::Assert,
            _ => Self::Find,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Find => "find",
            Self::FindAll => "findAll",
            Self::Assert => "assert",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    /// The largest share of pixels that may differ. A negative one skips the lookup.
    pub screen: f64,
    /// The least score of the element. Only `find` uses it.
    pub element: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the {name} threshold is {value}; give a number from 0 to 1")]
pub struct ThresholdError {
    name: &'static str,
    value: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { screen: 0.05, element: 0.8 }
    }
}

impl Thresholds {
    /// What the SDK sends when the cache is off.
    pub const OFF: Self = Self { screen: -1.0, element: -1.0 };

    /// For thresholds that a user types.
    pub fn checked(screen: f64, element: f64) -> Result<Self, ThresholdError> {
        for (name, value) in [("screen", screen), ("element", element)] {
            if !(0.0..=1.0).contains(&value) {
                return Err(ThresholdError { name, value });
            }
        }
        Ok(Self { screen, element })
    }

    pub fn is_off(self) -> bool {
        self.screen < 0.0
    }
}

/// Where a threshold was set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    Call,
    Client,
    Default,
    /// The recording says that this went to the server, and the options do not explain it.
    Sent,
}

/// What the client's and the call's options come to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub key: Option<String>,
    pub thresholds: Thresholds,
    pub screen_origin: Origin,
    pub element_origin: Origin,
}

impl Settings {
    pub fn resolve(client: &Value, lookup: &Lookup) -> Self {
        let call = &lookup.options;
        let is_off = client["cache"] == false;
        let of_client = |path: &str| {
            if is_off { Some(Thresholds::OFF.screen) } else { client.pointer(path)?.as_f64() }
        };
        let of_call = |paths: &[&str]| paths.iter().find_map(|path| call.pointer(path)?.as_f64());
        let (call_screen, call_element, client_screen) = match Command::of(lookup) {
            Command::Assert => (
                of_call(&["/cache/threshold", "/threshold"]),
                None,
                of_client("/cache/thresholds/assert"),
            ),
            // Only an `assert` can turn the cache back on.
            _ if is_off => (None, None, of_client("")),
            // The empty path is the options themselves: a bare number.
            _ => (
                of_call(&["/cache/thresholds/screen", "", "/cacheThreshold"]),
                of_call(&["/cache/thresholds/element"]),
                of_client("/cache/thresholds/find/screen"),
            ),
        };
        let client_element = of_client("/cache/thresholds/find/element");

        let choose = |name: &str, call: Option<f64>, client: Option<f64>, default: f64| {
            let configured = (call.map(|value| (value, Origin::Call)))
                .or(client.map(|value| (value, Origin::Client)))
                .unwrap_or((default, Origin::Default));
            let sent = lookup.sent[name].as_f64().filter(|&sent| sent != configured.0);
            sent.map_or(configured, |sent| (sent, Origin::Sent))
        };
        let defaults = Thresholds::default();
        let (screen, screen_origin) = choose("screen", call_screen, client_screen, defaults.screen);
        let (element, element_origin) =
            choose("element", call_element, client_element, defaults.element);

        let keys =
            [lookup.cache_key.as_deref(), call["cacheKey"].as_str(), client["cacheKey"].as_str()];
        Self {
            key: keys.into_iter().flatten().find(|key| !key.is_empty()).map(str::to_owned),
            thresholds: Thresholds { screen, element },
            screen_origin,
            element_origin,
        }
    }
}
