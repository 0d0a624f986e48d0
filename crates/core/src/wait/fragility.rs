//! How close a wait is to going wrong.

use serde::{Deserialize, Serialize};

use super::{
    analyser::Analyser,
    plan::Plan,
    report::Verdict,
    settings::{Rule, Settings},
    verdict::judge,
    words::ms,
};
use crate::{frames::Paused, timeline::Timeline};

const LATENCIES_MS: [f64; 7] = [0.0, 50.0, 100.0, 150.0, 250.0, 400.0, 800.0];
const DELAYS_MS: [f64; 13] = [
    -1600.0, -800.0, -400.0, -200.0, -100.0, 0.0, 100.0, 200.0, 400.0, 800.0, 1200.0, 1600.0,
    2400.0,
];
const WIDEST_MARGIN_MS: f64 = 3000.0;
const COARSE_MS: f64 = 100.0;
const FINE_MS: f64 = 10.0;

/// One what-if. Put its two times into the settings to see it in full.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FragilityCell {
    pub latency_ms: f64,
    pub delay_ms: f64,
    pub verdict: Verdict,
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fragility {
    pub latencies: Vec<f64>,
    /// How much longer the app's response takes. Below 0 it is faster.
    pub delays: Vec<f64>,
    /// A row for each latency, and in it a cell for each delay.
    pub cells: Vec<Vec<FragilityCell>>,
    /// The least delay that turns the wait early, or right if it is early, at the set latency.
    pub margin_ms: Option<f64>,
    pub margin: String,
}

impl Analyser {
    /// Replays a step across capture latencies, and with the app's response slower and faster.
    pub fn fragility(
        &mut self,
        timeline: &Timeline,
        step: usize,
        settings: &Settings,
    ) -> Result<Fragility, Paused> {
        let plan = Plan::for_step(settings, timeline, step);
        self.on_stage(timeline, step, plan.rule() == Rule::Steady, |stage, meter| {
            let hindsight = stage.hindsight;
            let response_ms = hindsight.response_ms();
            let mut replay = |latency_ms: f64, delay_ms: f64| {
                let mut plan = plan.clone();
                (plan.latency_ms, plan.settings.delay_ms) = (latency_ms, delay_ms);
                let run = stage.simulate(meter, plan)?;
                let judgement = judge(&run, hindsight, settings);
                let summary = judgement.summary(&run, hindsight);
                Ok(FragilityCell { latency_ms, delay_ms, verdict: judgement.verdict, summary })
            };
            let is_possible =
                |delay: &f64| *delay == 0.0 || (response_ms > 0.0 && *delay > -response_ms);
            let delays: Vec<f64> = DELAYS_MS.into_iter().filter(is_possible).collect();
            let row = |latency| delays.iter().map(|&delay| replay(latency, delay)).collect();
            let cells = LATENCIES_MS.into_iter().map(row).collect::<Result<_, _>>()?;
            let verdict_at = |delay| Ok(replay(plan.latency_ms, delay)?.verdict);
            let (margin_ms, margin) = margin(response_ms, verdict_at)?;
            Ok(Fragility { latencies: LATENCIES_MS.into(), delays, cells, margin_ms, margin })
        })
    }
}

fn margin(
    response_ms: f64,
    mut verdict_at: impl FnMut(f64) -> Result<Verdict, Paused>,
) -> Result<(Option<f64>, String), Paused> {
    let is_early = match verdict_at(0.0)? {
        Verdict::Unknown => return Ok((None, "The frames cannot tell the margin.".into())),
        _ if response_ms == 0.0 => {
            return Ok((None, "There is no response to wait for, so it cannot go early.".into()));
        }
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
    let text = match (is_early, distance) {
        (false, Some(by)) => format!("Goes early if the response takes {} longer.", ms(by)),
        (false, None) => format!("Holds even if the response takes {} longer.", ms(limit)),
        (true, Some(by)) => format!("Is in time only if the response comes {} sooner.", ms(by)),
        (true, None) => "Is early however fast the response is.".into(),
    };
    Ok((distance.map(|distance| sign * distance), text))
}
