//! Resolves settings for one wait.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    geometry::Size,
    measure::stats::median,
    memory::{Memory, StepName},
    settings::{Rule, Settings, TestDriverSettings},
    timeline::{Action, Timeline},
};

/// How many steps either way may lend a step their measured latency.
const NEIGHBOURS: usize = 32;

/// The settings of one wait, with nothing left unset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub(crate) settings: Settings,
    pub(crate) screen: bool,
    pub(crate) network: bool,
    pub(crate) timeout_ms: f64,
    pub(crate) latency_ms: f64,
    pub(crate) resolution: Size,
    /// What `steady` may recall, and of which step.
    #[serde(skip)]
    pub(crate) memory: Option<Arc<Memory>>,
    #[serde(skip)]
    pub(crate) step: StepName,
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
        let mut settings = settings.overridden(settings.override_for(timeline, step));
        settings.latency_ms = settings.latency_ms.or_else(|| latency_near(timeline, step));
        let unset = match settings.rule {
            Rule::Steady => (true, !timeline.network.is_empty()),
            Rule::TestDriver => timeline.switches(action).checks_if_waiting(),
        };
        Self::with_unset(settings, &action.command, timeline.resolution_at(action.t), unset)
    }

    /// The wait that the test itself asked for after a step.
    pub(crate) fn as_recorded(timeline: &Timeline, step: usize) -> Self {
        let action = &timeline.actions[step];
        let mut settings = action.options.settle.as_deref().cloned().unwrap_or_default();
        if !timeline.has_wait(action) && !action.polls.is_empty() {
            settings.screen = Some(action.polls.iter().any(|poll| poll.image.is_some()));
            settings.network = Some(action.polls.iter().any(|poll| poll.rx.is_some()));
        }
        let lessons = Vec::from_iter(action.options.lesson.clone());
        let memory = (!lessons.is_empty()).then(|| Arc::new(Memory { lessons }));
        let name = action.options.lesson.as_ref().map(|lesson| lesson.name.clone());
        Self { memory, step: name.unwrap_or_default(), ..Self::for_step(&settings, timeline, step) }
    }

    /// With what passing runs of the recording's test have taught.
    pub(crate) fn recalling(
        self,
        memory: Option<&Arc<Memory>>,
        timeline: &Timeline,
        step: usize,
    ) -> Self {
        let Some(memory) = memory.filter(|_| self.rule() == Rule::Steady) else { return self };
        Self { memory: Some(memory.clone()), step: StepName::of(timeline, step), ..self }
    }

    /// The same wait, with another capture latency and the app's response slower by `delay_ms`.
    pub(crate) fn at(&self, latency_ms: f64, delay_ms: f64) -> Self {
        let mut plan = Self { latency_ms, ..self.clone() };
        (plan.settings.latency_ms, plan.settings.delay_ms) = (Some(latency_ms), delay_ms);
        plan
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
        Self {
            settings,
            latency_ms,
            screen,
            network,
            timeout_ms,
            resolution,
            memory: None,
            step: StepName::default(),
        }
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
pub(crate) fn measured_latency(action: &Action) -> Option<f64> {
    let first = action.polls.first()?.t - action.t;
    // Only the SDK's own pause between polls is known.
    let polls = if action.options.settle.is_some() { &[][..] } else { &action.polls };
    let interval_ms = TestDriverSettings::default().interval_ms;
    let later = polls.windows(2).map(|pair| pair[1].t - pair[0].t - interval_ms);
    median(later.chain([first])).map(|latency| latency.max(0.0).round())
}

/// That of the step, else of the nearest one that has recorded polls.
pub(crate) fn latency_near(timeline: &Timeline, step: usize) -> Option<f64> {
    let steps = (0..=NEIGHBOURS).flat_map(|away| [step.checked_sub(away), Some(step + away)]);
    steps.filter_map(|step| timeline.actions.get(step?)).find_map(measured_latency)
}
