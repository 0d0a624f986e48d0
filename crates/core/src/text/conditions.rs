//! What each poll had to meet, with its numbers.

use super::numbers::{area, bytes, count, ms};
use crate::{
    measure::Activity,
    memory::Likeness,
    rule::{LearnedPoll, Plan, SteadyPoll, WaitPoll},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub label: &'static str,
    pub met: bool,
    pub detail: String,
}

fn condition(label: &'static str, met: bool, detail: String) -> Condition {
    Condition { label, met, detail }
}

pub fn conditions(poll: &WaitPoll, plan: &Plan) -> Vec<Condition> {
    let mut conditions = Vec::new();
    if poll.blind {
        let detail = "There is no usable screenshot for this poll.".into();
        conditions.push(condition("Screenshot", false, detail));
    }
    conditions.extend(poll.learned.as_ref().map(learned));
    if plan.screen {
        conditions.extend(match poll.steady {
            Some(steady) => steady_screen(poll, steady),
            None => sdk_screen(poll, plan),
        });
    }
    if plan.network {
        let detail = match poll.steady {
            Some(steady) => steady_network(poll, steady),
            None => sdk_network(poll, plan),
        };
        conditions.push(condition("Network settled", poll.status.network_settled, detail));
    }
    let elapsed = poll.status.elapsed;
    let timed_out = poll.steady.map_or(elapsed > plan.timeout_ms, |steady| steady.timed_out);
    let detail = format!("{} of {}", ms(elapsed), ms(plan.timeout_ms));
    conditions.push(condition("Within the timeout", !timed_out, detail));
    conditions
}

fn learned(poll: &LearnedPoll) -> Condition {
    let awaited = format!(
        "It awaits the ready screen of passing runs, which took up to {}",
        ms(poll.slowest_ms)
    );
    let parts = match poll.unready.len() {
        1 => "1 part does".into(),
        parts => format!("{parts} parts do"),
    };
    let state = match poll.likeness {
        Likeness::Ready => "This is it".into(),
        Likeness::Nearly => "This is it, but for a little that varies".into(),
        Likeness::OnTheWay => format!(
            "{parts} not match yet, which holds the wait for up to {}",
            ms(poll.patience_ms)
        ),
        Likeness::Partly => {
            format!("{parts} not match, and may be other data, so it needs a longer stillness")
        }
        Likeness::New => "This screen is new, so stillness decides".to_owned(),
    };
    let is_met = matches!(poll.likeness, Likeness::Ready | Likeness::Nearly);
    condition("Screen as learned", is_met, format!("{awaited}. {state}"))
}

fn sdk_screen(poll: &WaitPoll, plan: &Plan) -> [Condition; 2] {
    let (sdk, status) = (&plan.settings.testdriver, &poll.status);
    let changed = match poll.baseline {
        None if status.has_changed_from_initial => "Seen at an earlier poll".into(),
        _ => format!(
            "{} % differs from before the action; needs over {} %",
            status.diff_from_initial, sdk.change_percent
        ),
    };
    let diff = status.diff_from_last;
    let stable = match (poll.previous, poll.screen_z) {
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

fn sdk_network(poll: &WaitPoll, plan: &Plan) -> String {
    let Some(rx_z) = poll.rx_z else { return "No counters; the last state holds".into() };
    let tx = poll
        .tx_z
        .map_or("TX unknown".into(), |z| format!("TX {}, z = {z:.2}", bytes(poll.status.tx_bytes)));
    let (rx, limit) = (bytes(poll.status.rx_bytes), plan.settings.testdriver.network_z);
    format!("RX {rx}, z = {rx_z:.2}; {tx}; needs both z below {limit}")
}

fn steady_screen(poll: &WaitPoll, steady: SteadyPoll) -> [Condition; 2] {
    let pixels = |pixels: u64| count(pixels as usize, "pixel");
    let mut changed = match steady.changed {
        Some(region) => format!("{} changed, {}", area(region), pixels(steady.changed_pixels)),
        None if poll.status.has_changed_from_initial => "Seen at an earlier poll".into(),
        None => "Nothing since the action".into(),
    };
    if steady.ambient_pixels > 0 {
        changed += &format!("; {} left out", pixels(steady.ambient_pixels));
    }
    let mut quiet = format!("Still for {}; needs {}", ms(steady.quiet_ms), ms(steady.needed_ms));
    if steady.is_loop {
        quiet += ", as what moves is taken for a loop";
    } else if steady.placeholder.is_some() {
        quiet += ", as a placeholder shows";
    }
    [
        condition("Screen changed", poll.status.has_changed_from_initial, changed),
        condition("Screen quiet", poll.status.consecutive_frames_stable, quiet),
    ]
}

fn steady_network(poll: &WaitPoll, steady: SteadyPoll) -> String {
    let state = match steady.activity {
        Activity::Unanswered => "A request is unanswered",
        Activity::Receiving => "An answer is arriving",
        Activity::Idle if poll.status.network_settled => "No request holds the wait",
        Activity::Idle => "An answer has just arrived",
    };
    format!("{state}; RX {}, TX {}", bytes(poll.status.rx_bytes), bytes(poll.status.tx_bytes))
}
