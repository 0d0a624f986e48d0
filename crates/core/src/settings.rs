//! Everything about a wait that can be tuned. Times are in milliseconds.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

use crate::{geometry::Rect, json::drop_zero_fractions};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// The SDK's redraw rule, exactly.
    #[default]
    TestDriver,
    Steady,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Steady { "steady" } else { "testdriver" })
    }
}

impl FromStr for Rule {
    type Err = SettingsError;

    fn from_str(name: &str) -> Result<Self, SettingsError> {
        let known = [Self::TestDriver, Self::Steady].into_iter().find(|r| r.to_string() == name);
        known.ok_or_else(|| SettingsError::Unreadable("use testdriver or steady".into()))
    }
}

/// Times are in milliseconds, and every field has a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// Unset, `testdriver` in a replay and `steady` in `settle`.
    pub rule: Rule,
    /// How long a screenshot takes to arrive in a simulated wait. Unset, as measured from the
    /// recorded polls of the step or of one near it, else 0.
    pub latency_ms: Option<f64>,
    /// How much longer the app's response takes in a simulated wait. Below 0 it is faster.
    pub delay_ms: f64,
    /// Unset, as the recording's options have it. On for `steady`.
    pub screen: Option<bool>,
    /// Unset, as the recording's options have it. For `steady`, on where there are samples.
    pub network: Option<bool>,
    pub testdriver: TestDriverSettings,
    pub steady: SteadySettings,
    /// Parts of the screen that a wait does not look at.
    #[cfg_attr(
        feature = "typescript",
        tsify(type = "{ x: number; y: number; width: number; height: number }[]")
    )]
    pub ignore: Vec<Rect>,
    /// A wait that ends this long after the screen was ready is slow.
    pub slow_ms: f64,
    /// What differs for single steps.
    pub steps: Vec<StepSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rule: Rule::default(),
            latency_ms: None,
            delay_ms: 0.0,
            screen: None,
            network: None,
            testdriver: TestDriverSettings::default(),
            steady: SteadySettings::default(),
            ignore: Vec::new(),
            slow_ms: 1500.0,
            steps: Vec::new(),
        }
    }
}

/// The SDK's constants. It lets a user change none of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct TestDriverSettings {
    /// Screenshots are shrunk to this share of the resolution.
    pub scale: f64,
    /// pixelmatch's colour threshold.
    pub pixel_threshold: f64,
    /// The screen has changed once more than this differs from before the action.
    pub change_percent: f64,
    /// The screen is stable when less than this differs from the previous poll,
    pub stable_percent: f64,
    /// or when that diff's z-score is below this.
    pub stable_z: f64,
    /// The network is settled when the z-scores of RX and TX are both below this.
    pub network_z: f64,
    #[serde(deserialize_with = "whole_number")]
    pub screen_window: u32,
    #[serde(deserialize_with = "whole_number")]
    pub network_window: u32,
    pub interval_ms: f64,
    pub timeout_ms: f64,
    pub hover_timeout_ms: f64,
    pub focus_timeout_ms: f64,
}

impl Default for TestDriverSettings {
    fn default() -> Self {
        Self {
            scale: 0.25,
            pixel_threshold: 0.1,
            change_percent: 0.1,
            stable_percent: 0.1,
            stable_z: 0.0,
            network_z: 0.0,
            screen_window: 10,
            network_window: 60,
            interval_ms: 500.0,
            timeout_ms: 5000.0,
            hover_timeout_ms: 2500.0,
            focus_timeout_ms: 1000.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct SteadySettings {
    /// How long the screen must be still after its last change.
    pub quiet_ms: f64,
    /// How long to wait for a first change.
    pub give_up_ms: f64,
    /// How long a still screen that shows a skeleton or a blank page holds the wait.
    pub placeholder_ms: f64,
    /// How long an open request holds the wait on a still screen.
    pub request_ms: f64,
    /// How long motion that only repeats itself holds the wait.
    pub loop_ms: f64,
    /// Changes of fewer pixels do not count. A faint pixel counts as a 64th.
    #[serde(deserialize_with = "whole_number")]
    pub min_pixels: u32,
    pub interval_ms: f64,
    pub timeout_ms: f64,
}

/// Chosen on the real programs that `docs/waits.md` lists.
impl Default for SteadySettings {
    fn default() -> Self {
        Self {
            quiet_ms: 550.0,
            give_up_ms: 1000.0,
            placeholder_ms: 3000.0,
            request_ms: 4000.0,
            loop_ms: 4500.0,
            min_pixels: 16,
            interval_ms: 100.0,
            timeout_ms: 20_000.0,
        }
    }
}

/// What differs for one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct StepSettings {
    /// Such as `click Save at cart.test.js:12`, either half of that, or `click #3`. `settle` goes
    /// by the `file:line` of its own call.
    pub step: String,
    /// Only in this test, such as `cart.test.js › pays`.
    pub test: Option<String>,
    pub rule: Option<Rule>,
    pub screen: Option<bool>,
    pub network: Option<bool>,
    pub quiet_ms: Option<f64>,
    pub give_up_ms: Option<f64>,
    pub timeout_ms: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SettingsError {
    #[error("{name} is {value}, but must be from {min} to {max}")]
    OutOfRange { name: &'static str, value: f64, min: f64, max: f64 },
    #[error("the ignore region at {}, {} is empty; give it a width and a height", .0.x, .0.y)]
    EmptyRegion(Rect),
    #[error("{0}")]
    Unreadable(String),
}

/// Ten minutes, which no test waits for one step.
const LONGEST_MS: f64 = 600_000.0;

impl Settings {
    pub fn steady() -> Self {
        Self { rule: Rule::Steady, ..Self::default() }
    }

    /// Reads and validates settings in which any field may be missing.
    pub fn from_json(json: &str) -> Result<Self, SettingsError> {
        let mut text = serde_json::Deserializer::from_str(json);
        let settings = Self::read(&mut text)?;
        text.end().map_err(unreadable)?;
        Ok(settings)
    }

    /// As `settle` reads them: the rule is `steady` unless they name another.
    pub fn for_settle(options: &Value) -> Result<Self, SettingsError> {
        let given = if options.is_null() { Self::default() } else { Self::read(options)? };
        Ok(if options["rule"].is_null() { Self { rule: Rule::Steady, ..given } } else { given })
    }

    /// Its errors name the field.
    fn read<'de>(from: impl Deserializer<'de>) -> Result<Self, SettingsError> {
        let settings: Self = serde_path_to_error::deserialize(from).map_err(unreadable)?;
        settings.validate()?;
        Ok(settings)
    }

    /// Only what differs from the defaults, for an address or exported code.
    pub fn to_json(&self) -> Value {
        let value = |settings: &Self| serde_json::to_value(settings).unwrap_or_default();
        let mut json = value(self);
        drop_defaults(&mut json, &value(&Self::default()));
        drop_zero_fractions(&mut json);
        json
    }

    pub fn validate(&self) -> Result<(), SettingsError> {
        let (sdk, steady) = (&self.testdriver, &self.steady);
        let mut ranges = vec![
            ("latencyMs", self.latency_ms.unwrap_or(0.0), 0.0, LONGEST_MS),
            ("delayMs", self.delay_ms, -LONGEST_MS, LONGEST_MS),
            ("slowMs", self.slow_ms, 0.0, LONGEST_MS),
            ("testdriver.scale", sdk.scale, 0.01, 1.0),
            ("testdriver.pixelThreshold", sdk.pixel_threshold, 0.0, 1.0),
            ("testdriver.changePercent", sdk.change_percent, 0.0, 100.0),
            ("testdriver.stablePercent", sdk.stable_percent, 0.0, 100.0),
            ("testdriver.stableZ", sdk.stable_z, -10.0, 10.0),
            ("testdriver.networkZ", sdk.network_z, -10.0, 10.0),
            ("testdriver.screenWindow", sdk.screen_window.into(), 2.0, 1000.0),
            ("testdriver.networkWindow", sdk.network_window.into(), 2.0, 1000.0),
            ("testdriver.intervalMs", sdk.interval_ms, 10.0, LONGEST_MS),
            ("testdriver.timeoutMs", sdk.timeout_ms, 0.0, LONGEST_MS),
            ("testdriver.hoverTimeoutMs", sdk.hover_timeout_ms, 0.0, LONGEST_MS),
            ("testdriver.focusTimeoutMs", sdk.focus_timeout_ms, 0.0, LONGEST_MS),
            ("steady.quietMs", steady.quiet_ms, 0.0, LONGEST_MS),
            ("steady.giveUpMs", steady.give_up_ms, 0.0, LONGEST_MS),
            ("steady.placeholderMs", steady.placeholder_ms, 0.0, LONGEST_MS),
            ("steady.requestMs", steady.request_ms, 0.0, LONGEST_MS),
            ("steady.loopMs", steady.loop_ms, 0.0, LONGEST_MS),
            ("steady.intervalMs", steady.interval_ms, 10.0, LONGEST_MS),
            ("steady.timeoutMs", steady.timeout_ms, 0.0, LONGEST_MS),
        ];
        for step in &self.steps {
            let times = [
                ("a step's quietMs", step.quiet_ms),
                ("a step's giveUpMs", step.give_up_ms),
                ("a step's timeoutMs", step.timeout_ms),
            ];
            ranges.extend(times.map(|(name, value)| (name, value.unwrap_or(0.0), 0.0, LONGEST_MS)));
        }
        for (name, value, min, max) in ranges {
            if !(min..=max).contains(&value) {
                return Err(SettingsError::OutOfRange { name, value, min, max });
            }
        }
        let empty = self.ignore.iter().find(|region| region.is_empty());
        empty.map_or(Ok(()), |&region| Err(SettingsError::EmptyRegion(region)))
    }

    /// Whether these go beyond the three switches that TestDriver has.
    pub fn needs_waiter(&self) -> bool {
        let goes_beyond =
            |step: &StepSettings| step.rule == Some(Rule::Steady) || step.timeout_ms.is_some();
        self.rule == Rule::Steady
            || self.testdriver != TestDriverSettings::default()
            || !self.ignore.is_empty()
            || self.steps.iter().any(goes_beyond)
    }

    /// With one step's overrides applied, and the list of them left out.
    pub fn overridden(&self, by: Option<&StepSettings>) -> Self {
        let mut settings = Self { ignore: self.ignore.clone(), steps: Vec::new(), ..*self };
        if let Some(step) = by {
            settings.rule = step.rule.unwrap_or(self.rule);
            settings.screen = step.screen.or(self.screen);
            settings.network = step.network.or(self.network);
            settings.steady.quiet_ms = step.quiet_ms.unwrap_or(self.steady.quiet_ms);
            settings.steady.give_up_ms = step.give_up_ms.unwrap_or(self.steady.give_up_ms);
            match (step.timeout_ms, settings.rule) {
                (Some(ms), Rule::Steady) => settings.steady.timeout_ms = ms,
                (Some(ms), Rule::TestDriver) => {
                    let sdk = &mut settings.testdriver;
                    (sdk.timeout_ms, sdk.hover_timeout_ms, sdk.focus_timeout_ms) = (ms, ms, ms);
                }
                (None, _) => {}
            }
        }
        settings
    }
}

fn unreadable(error: impl ToString) -> SettingsError {
    SettingsError::Unreadable(error.to_string().replace("f64", "a number"))
}

/// Some languages write 10 as `10.0`.
fn whole_number<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    let number = f64::deserialize(from)?;
    let whole = Some(number as u32).filter(|&whole| f64::from(whole) == number);
    whole.ok_or_else(|| Error::custom(format!("{number} is not a whole number of 0 or more")))
}

fn drop_defaults(value: &mut Value, default: &Value) {
    match value {
        Value::Object(fields) => fields.retain(|name, field| {
            let differs = *field != default[name];
            drop_defaults(field, &default[name]);
            differs
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| drop_defaults(item, &Value::Null)),
        _ => {}
    }
}
