//! The settings that a search tries, and the capture latencies that it tries them at.

use serde::{Deserialize, Serialize};

use crate::{
    diagnose::Viewpoint,
    settings::{Rule, Settings, SteadySettings, TestDriverSettings},
};

/// Each about a third longer than the one before, up to just under the SDK's timeout.
const QUIET_MS: [f64; 11] =
    [150.0, 300.0, 400.0, 550.0, 850.0, 1200.0, 1600.0, 2000.0, 2600.0, 3400.0, 4500.0];
/// A local screenshot, a near sandbox and a far one.
const LATENCIES_MS: [f64; 3] = [0.0, 100.0, 250.0];
/// The candidates begin with the starting point, and then come the SDK's three.
pub(super) const FIRST_STEADY: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CandidateKind {
    /// The test as it ran, with whatever waits it had.
    AsRecorded,
    /// The settings that the search was given.
    Given,
    /// The SDK's rule, with one combination of its two checks.
    Sdk,
    Steady,
    /// `steady`, with each step's own best.
    PerStep,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub(super) latencies: Vec<f64>,
    pub(super) tries_measured: bool,
    pub(super) candidates: Vec<(CandidateKind, Settings)>,
}

impl Search {
    /// Candidates keep the ignore regions of `base`, and what else the search does not vary. They
    /// are tried at 0, 100 and 250 ms, and at its own latency or else the measured one.
    pub fn new(base: &Settings) -> Self {
        let own = base.latency_ms.filter(|latency| !LATENCIES_MS.contains(latency));
        let search = Self::at_latencies(base, LATENCIES_MS.into_iter().chain(own).collect());
        Self { tries_measured: base.latency_ms.is_none(), ..search }
    }

    pub fn at_latencies(base: &Settings, latencies: Vec<f64>) -> Self {
        let base = Settings { delay_ms: 0.0, ..base.clone() };
        let start = match Viewpoint::of(&base) {
            Viewpoint::Recorded => CandidateKind::AsRecorded,
            Viewpoint::WhatIf => CandidateKind::Given,
        };
        let mut candidates = vec![(start, base.clone())];
        for (screen, network) in [(true, false), (true, true), (false, true)] {
            let settings = Settings {
                screen: Some(screen),
                network: Some(network),
                latency_ms: base.latency_ms,
                slow_ms: base.slow_ms,
                ..Settings::default()
            };
            candidates.push((CandidateKind::Sdk, settings));
        }
        for network in [None, Some(false)] {
            for quiet_ms in QUIET_MS {
                let steady = SteadySettings {
                    quiet_ms,
                    give_up_ms: base.steady.give_up_ms.min(quiet_ms * 2.0),
                    timeout_ms: base.steady.timeout_ms.max(quiet_ms * 4.0),
                    ..base.steady
                };
                let settings = Settings {
                    rule: Rule::Steady,
                    screen: None,
                    network,
                    testdriver: TestDriverSettings::default(),
                    steady,
                    steps: Vec::new(),
                    ..base.clone()
                };
                candidates.push((CandidateKind::Steady, settings));
            }
        }
        Self { latencies, tries_measured: false, candidates }
    }

    /// The candidate for steps that have no settings of their own.
    pub(super) fn usual(&self) -> usize {
        let quiet_ms = SteadySettings::default().quiet_ms;
        FIRST_STEADY + QUIET_MS.iter().position(|&quiet| quiet == quiet_ms).unwrap_or(0)
    }
}
