//! Resolves settings for one wait.

use super::{
    options::Switches,
    settings::{Rule, Settings, TestDriverSettings, step_key},
    stats::median,
};
use crate::{
    geometry::Size,
    timeline::{Action, Timeline},
};

/// How many steps either way may lend a step their measured latency.
const NEIGHBOURS: usize = 32;

/// The settings of one wait, with nothing left unset.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub(super) settings: Settings,
    pub(super) screen: bool,
    pub(super) network: bool,
    pub(super) timeout_ms: f64,
    pub(super) latency_ms: f64,
    pub(super) resolution: Size,
}

impl Plan {
    /// For a wait outside any recording.
    pub fn new(settings: Settings, command: &str, resolution: Size) -> Self {
        let unset = (true, settings.rule == Rule::Steady);
        Self::with_unset(settings, command, resolution, unset)
    }

    /// For a step of a recording, whose options fill in the switches that are unset.
    pub fn for_step(settings: &Settings, timeline: &Timeline, step: usize) -> Self {
        let action = &timeline.actions[step];
        let mut settings = settings.for_step(&step_key(timeline, step));
        settings.latency_ms = settings.latency_ms.or_else(|| latency_near(timeline, step));
        let switches = Switches::resolve(&timeline.options, &action.options);
        let unset = match settings.rule {
            Rule::Steady => (true, !timeline.network.is_empty()),
            Rule::TestDriver => (switches.screen || !switches.network, switches.network),
        };
        Self::with_unset(settings, &action.command, timeline.resolution_at(action.t), unset)
    }

    fn with_unset(
        settings: Settings,
        command: &str,
        resolution: Size,
        unset: (bool, bool),
    ) -> Self {
        let sdk = &settings.testdriver;
        let timeout_ms = match (settings.rule, command) {
            (Rule::Steady, _) => settings.steady.timeout_ms,
            (_, "hover") => sdk.hover_timeout_ms,
            (_, "focusApplication" | "focus-application") => sdk.focus_timeout_ms,
            _ => sdk.timeout_ms,
        };
        let screen = settings.screen.unwrap_or(unset.0);
        let network = settings.network.unwrap_or(unset.1);
        let latency_ms = settings.latency_ms.unwrap_or(0.0);
        Self { settings, latency_ms, screen, network, timeout_ms, resolution }
    }

    pub fn rule(&self) -> Rule {
        self.settings.rule
    }

    /// Whether each look needs a screenshot.
    pub fn screen(&self) -> bool {
        self.screen
    }

    /// Whether each look needs the network counters.
    pub fn network(&self) -> bool {
        self.network
    }
}

/// How long screenshots took in the wait that really ran after an action.
pub(super) fn measured_latency(action: &Action) -> Option<f64> {
    let first = action.polls.first()?.t - action.t;
    // Only the SDK's own pause between polls is known.
    let polls = if action.options["settle"].is_object() { &[][..] } else { &action.polls };
    let interval_ms = TestDriverSettings::default().interval_ms;
    let later = polls.windows(2).map(|pair| pair[1].t - pair[0].t - interval_ms);
    median(later.chain([first])).map(|latency| latency.max(0.0).round())
}

/// That of the step, else of the nearest one that has recorded polls.
pub(super) fn latency_near(timeline: &Timeline, step: usize) -> Option<f64> {
    let steps = (0..=NEIGHBOURS).flat_map(|away| [step.checked_sub(away), Some(step + away)]);
    steps.filter_map(|step| timeline.actions.get(step?)).find_map(measured_latency)
}
