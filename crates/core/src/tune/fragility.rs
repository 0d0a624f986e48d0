//! How close a wait is to going wrong.

use serde::{Deserialize, Serialize};

use crate::{
    diagnose::{Analyser, Summary, Verdict, judge},
    frames::Paused,
    settings::{Rule, Settings},
    timeline::Timeline,
};

/// From a local screenshot to an upload from a far sandbox.
const LATENCIES_MS: [f64; 7] = [0.0, 50.0, 100.0, 150.0, 250.0, 400.0, 800.0];
const DELAYS_MS: [f64; 13] = [
    -1600.0, -800.0, -400.0, -200.0, -100.0, 0.0, 100.0, 200.0, 400.0, 800.0, 1200.0, 1600.0,
    2400.0,
];
/// The margin is looked for this far, in coarse strides and then in fine ones.
const WIDEST_MARGIN_MS: f64 = 3000.0;
const COARSE_MS: f64 = 100.0;
const FINE_MS: f64 = 10.0;

/// One what-if. Put its two times into the settings to see it in full.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FragilityCell {
    pub latency_ms: f64,
    pub delay_ms: f64,
    pub verdict: Verdict,
    pub summary: Summary,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fragility {
    pub latencies: Vec<f64>,
    /// How much longer the app's response takes. Below 0 it is faster.
    pub delays: Vec<f64>,
    /// A row for each latency, and in it a cell for each delay.
    pub cells: Vec<Vec<FragilityCell>>,
    pub margin: Margin,
}

/// How much the app's response would have to change to turn the verdict, at the set latency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Margin {
    Unknown,
    NoResponse,
    EarlyIfSlower { by_ms: f64 },
    HoldsIfSlower { by_ms: f64 },
    InTimeIfFaster { by_ms: f64 },
    AlwaysEarly,
}

impl Margin {
    /// The least delay that turns the verdict.
    pub fn delay_ms(self) -> Option<f64> {
        match self {
            Self::EarlyIfSlower { by_ms } => Some(by_ms),
            Self::InTimeIfFaster { by_ms } => Some(-by_ms),
            _ => None,
        }
    }
}

impl Analyser {
    /// Replays a step across capture latencies, and with the app's response slower and faster.
    pub fn fragility(
        &mut self,
        timeline: &Timeline,
        step: usize,
        settings: &Settings,
    ) -> Result<Fragility, Paused> {
        let plan = self.plan(settings, timeline, step);
        self.replay(timeline, step, plan.rule() == Rule::Steady, |replay, meter| {
            let hindsight = replay.hindsight;
            let response_ms = hindsight.ready.response_ms();
            let mut cell = |latency_ms: f64, delay_ms: f64| {
                let run = replay.simulate(meter, plan.at(latency_ms, delay_ms))?;
                let judgement = judge(&run, hindsight, settings);
                let summary = judgement.summary(&run, hindsight);
                Ok(FragilityCell { latency_ms, delay_ms, verdict: judgement.verdict, summary })
            };
            let is_possible =
                |delay: &f64| *delay == 0.0 || (response_ms > 0.0 && *delay > -response_ms);
            let delays: Vec<f64> = DELAYS_MS.into_iter().filter(is_possible).collect();
            let row = |latency| delays.iter().map(|&delay| cell(latency, delay)).collect();
            let cells = LATENCIES_MS.into_iter().map(row).collect::<Result<_, _>>()?;
            let verdict_at = |delay| Ok(cell(plan.latency_ms, delay)?.verdict);
            let margin = margin(response_ms, verdict_at)?;
            Ok(Fragility { latencies: LATENCIES_MS.into(), delays, cells, margin })
        })
    }
}

fn margin(
    response_ms: f64,
    mut verdict_at: impl FnMut(f64) -> Result<Verdict, Paused>,
) -> Result<Margin, Paused> {
    let is_early = match verdict_at(0.0)? {
        Verdict::Unknown => return Ok(Margin::Unknown),
        _ if response_ms == 0.0 => return Ok(Margin::NoResponse),
        verdict => verdict == Verdict::Early,
    };
    let (sign, limit) = if is_early { (-1.0, response_ms - 1.0) } else { (1.0, WIDEST_MARGIN_MS) };
    let mut first_flip = |from: f64, stride: f64| {
        let mut distance = from;
        while distance < limit {
            distance = (distance + stride).min(limit);
            let verdict = verdict_at(sign * distance)?;
            if verdict != Verdict::Unknown && (verdict == Verdict::Early) != is_early {
                return Ok(Some(distance));
            }
        }
        Ok(None)
    };
    let distance = match first_flip(0.0, COARSE_MS)? {
        Some(coarse) => first_flip((coarse - COARSE_MS).max(0.0), FINE_MS)?.or(Some(coarse)),
        None => None,
    };
    Ok(match (is_early, distance) {
        (false, Some(by_ms)) => Margin::EarlyIfSlower { by_ms },
        (false, None) => Margin::HoldsIfSlower { by_ms: limit },
        (true, Some(by_ms)) => Margin::InTimeIfFaster { by_ms },
        (true, None) => Margin::AlwaysEarly,
    })
}
