//! What each poll had to meet, with its numbers.

use serde::{Deserialize, Serialize};

use super::{
    machine::WaitPoll,
    plan::Plan,
    steady::SteadyPoll,
    traffic::Activity,
    words::{area, bytes, count, ms},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    pub label: String,
    pub met: bool,
    pub detail: String,
}

fn condition(label: &str, met: bool, detail: String) -> Condition {
    Condition { label: label.into(), met, detail }
}

impl WaitPoll {
    pub fn describe(&self, plan: &Plan) -> Vec<Condition> {
        let mut conditions = Vec::new();
        if self.blind {
            let detail = "There is no usable screenshot for this poll.".into();
            conditions.push(condition("Screenshot", false, detail));
        }
        if plan.screen {
            conditions.extend(match self.steady {
                Some(steady) => self.steady_screen(steady),
                None => self.sdk_screen(plan),
            });
        }
        if plan.network {
            let detail = match self.steady {
                Some(steady) => self.steady_network(steady),
                None => self.sdk_network(plan),
            };
            conditions.push(condition("Network settled", self.status.network_settled, detail));
        }
        let elapsed = self.status.elapsed;
        let timed_out = self.steady.map_or(elapsed > plan.timeout_ms, |steady| steady.timed_out);
        let detail = format!("{} of {}", ms(elapsed), ms(plan.timeout_ms));
        conditions.push(condition("Within the timeout", !timed_out, detail));
        conditions
    }

    fn sdk_screen(&self, plan: &Plan) -> [Condition; 2] {
        let (sdk, status) = (&plan.settings.testdriver, &self.status);
        let changed = match self.baseline {
            None if status.has_changed_from_initial => "Seen at an earlier poll".into(),
            _ => format!(
                "{} % differs from before the action; needs over {} %",
                status.diff_from_initial, sdk.change_percent
            ),
        };
        let diff = status.diff_from_last;
        let stable = match (self.previous, self.screen_z) {
            (None, _) => "No earlier poll to compare with".into(),
            (_, None) => format!("{diff} % differs from the last poll; needs a second diff"),
            (_, Some(z)) => format!(
                "{diff} % differs from the last poll, z = {z:.2}; needs under {} % or z below {}",
                sdk.stable_percent, sdk.stable_z
            ),
        };
        [
            condition("Screen changed", status.has_changed_from_initial, changed),
            condition("Screen stable", status.consecutive_frames_stable, stable),
        ]
    }

    fn sdk_network(&self, plan: &Plan) -> String {
        let Some(rx_z) = self.rx_z else { return "No counters; the last state holds".into() };
        let tx = self.tx_z.map_or("TX unknown".into(), |z| {
            format!("TX {}, z = {z:.2}", bytes(self.status.tx_bytes))
        });
        let (rx, limit) = (bytes(self.status.rx_bytes), plan.settings.testdriver.network_z);
        format!("RX {rx}, z = {rx_z:.2}; {tx}; needs both z below {limit}")
    }

    fn steady_screen(&self, steady: SteadyPoll) -> [Condition; 2] {
        let pixels = |pixels: u64| count(pixels as usize, "pixel");
        let mut changed = match steady.changed {
            Some(region) => format!("{} changed, {}", area(region), pixels(steady.changed_pixels)),
            None if self.status.has_changed_from_initial => "Seen at an earlier poll".into(),
            None => "Nothing since the action".into(),
        };
        if steady.ambient_pixels > 0 {
            changed += &format!("; {} left out as ambient", pixels(steady.ambient_pixels));
        }
        let mut quiet =
            format!("Still for {}; needs {}", ms(steady.quiet_ms), ms(steady.needed_ms));
        if steady.placeholder.is_some() {
            quiet += ", as a placeholder shows";
        }
        [
            condition("Screen changed", self.status.has_changed_from_initial, changed),
            condition("Screen quiet", self.status.consecutive_frames_stable, quiet),
        ]
    }

    fn steady_network(&self, steady: SteadyPoll) -> String {
        let state = match steady.activity {
            Activity::Unanswered => "A request is unanswered",
            Activity::Receiving => "An answer is arriving",
            Activity::Idle if self.status.network_settled => "No request is open",
            Activity::Idle => "An answer has just arrived",
        };
        format!("{state}; RX {}, TX {}", bytes(self.status.rx_bytes), bytes(self.status.tx_bytes))
    }
}
