//! Lets a request hold `steady` only while it can plausibly change the screen.

use super::progress::Progress;
use crate::{
    measure::{
        Activity, Counters,
        history::BURST_GAP_MS,
        traffic::{Flow, Traffic},
    },
    settings::SteadySettings,
};

/// After this many rounds of requests that changed nothing, further ones are taken for polling.
const MOST_FRUITLESS_ROUNDS: u32 = 2;
/// A counted request that the screen has yet to show holds for this many times `requestMs`.
const AWAITED_FACTOR: f64 = 2.5;

/// Times count from the action.
#[derive(Clone, Debug, Default)]
pub(super) struct NetworkWatch {
    pub traffic: Traffic,
    /// What holds the wait.
    pub holding: Activity,
    /// At how many looks new requests had gone out.
    pub requests: u32,
    /// When any answer last came, and when one that held the wait did.
    answered_at: Option<f64>,
    awaited_answer_at: Option<f64>,
    /// When the screen last advanced, and how many rounds of requests have begun since.
    fruitless: (Option<f64>, u32),
}

impl NetworkWatch {
    pub fn start(&mut self) {
        *self = Self { traffic: std::mem::take(&mut self.traffic), ..Self::default() };
        self.traffic.start();
    }

    pub fn observe(
        &mut self,
        t: f64,
        elapsed: f64,
        counters: Counters,
        screen: &Progress,
        settings: &SteadySettings,
    ) -> Flow {
        let was_idle = self.traffic.activity == Activity::Idle;
        let flow = self.traffic.observe(t, counters, settings.request_ms);
        let mut activity = self.traffic.activity;
        let rounds = if self.fruitless.0 == screen.advanced_at { self.fruitless.1 } else { 0 };
        let is_new_round = was_idle && (flow.is_request || activity != Activity::Idle);
        self.fruitless = (screen.advanced_at, rounds + u32::from(is_new_round));
        self.requests += u32::from(flow.is_request);
        self.answered_at = if flow.is_answer { Some(elapsed) } else { self.answered_at };

        let mut patience_ms = self.patience_ms(elapsed, screen, settings);
        if self.traffic.may_hide_request
            && !screen.looks_finished()
            && self.answered_at.is_some_and(|at| screen.advanced_at <= Some(at))
        {
            // Nothing has followed that answer, so it may have been an old request's.
            (activity, patience_ms) = (Activity::Unanswered, settings.request_ms);
        }
        let is_plausible = elapsed - screen.advanced_at.unwrap_or(0.0) < patience_ms
            && (screen.advanced_at.is_none() || self.fruitless.1 <= MOST_FRUITLESS_ROUNDS);
        let has_held = self.holding != Activity::Idle;
        self.holding = if is_plausible { activity } else { Activity::Idle };
        if flow.is_answer && (has_held || self.holding != Activity::Idle) {
            self.awaited_answer_at = Some(elapsed);
        }
        flow
    }

    /// How long after the screen last advanced an open request may still be what it waits for.
    fn patience_ms(&self, elapsed: f64, screen: &Progress, settings: &SteadySettings) -> f64 {
        let is_moving = screen.changed_at.is_some_and(|at| elapsed - at <= BURST_GAP_MS);
        let says_loading = is_moving || screen.skeleton.is_some();
        let is_outlived = self.answered_at.is_some() && screen.looks_finished() && !says_loading;
        match (self.traffic.is_counted(), is_outlived) {
            (true, _) if says_loading || screen.changed_at.is_none() => f64::INFINITY,
            (true, false) => settings.request_ms * AWAITED_FACTOR,
            (true, true) | (false, false) => settings.request_ms,
            (false, true) => settings.request_ms / 2.0,
        }
    }

    /// An answer needs a moment to reach the screen.
    pub fn due(&self, settings: &SteadySettings) -> f64 {
        self.awaited_answer_at.map_or(0.0, |at| at + settings.quiet_ms / 2.0)
    }
}
