//! The `steady` rule: done when the screen has been quiet for as long as its changes call for,
//! and nothing says that more is to come.

use std::rc::Rc;

use super::{
    network_watch::NetworkWatch,
    plan::Plan,
    poll::{Look, Status, SteadyPoll, WaitPoll},
    progress::Progress,
    recall::{Recall, Ruling},
    screen_watch::ScreenWatch,
};
use crate::{
    frames::Paused,
    geometry::Rect,
    measure::{Activity, Meter, fingerprint::Fingerprint},
};

/// The golden ratio's fraction. Its multiples spread evenly and never repeat, so no loop can keep
/// in step with pauses that vary by them.
const UNEVEN: f64 = 0.618_033_988_749_895;
/// Pauses vary by up to this share of the interval, either way.
const PAUSE_SPREAD: f64 = 0.3;

#[derive(Clone, Debug, Default)]
pub(super) struct Steady {
    pub screen: ScreenWatch,
    network: NetworkWatch,
    progress: Progress,
    /// The last screen before the action, where there is a memory to hold it against.
    before: Option<Rc<Fingerprint>>,
    pub recall: Option<Recall>,
    looks: u32,
    /// When the last look was asked for, since the action.
    asked_at: f64,
}

impl Steady {
    pub fn background(
        &mut self,
        meter: &mut Meter,
        plan: &Plan,
        look: Look,
        is_first: bool,
    ) -> Result<(), Paused> {
        let before = look.image.filter(|_| plan.memory.is_some());
        self.before = before.map(|image| meter.fingerprint(image)).transpose()?.flatten();
        if self.screen.last_look.is_some_and(|last| look.t < last) {
            // The last wait has seen a later screen.
            return Ok(());
        }
        self.screen.see(meter, plan, look, is_first)?;
        if let Some(counters) = look.network {
            self.network.traffic.background(look.t, counters);
        }
        Ok(())
    }

    /// Whether a passing run has acted from this screen, and so has shown what moves in it.
    pub fn knows_screen(&self, plan: &Plan) -> bool {
        plan.memory.as_ref().zip(self.before.as_ref()).is_some_and(|(memory, it)| memory.knows(it))
    }

    /// Whether the looks so far show motion or traffic that only more of them can explain.
    pub fn needs_background(&self, plan: &Plan) -> bool {
        self.screen.sees_new_motion(plan)
            || plan.network && self.network.traffic.has_unknown_background()
    }

    pub fn start(&mut self, plan: &Plan) {
        self.screen.start(plan);
        self.network.start();
        self.recall = self.before.take().and_then(|before| Recall::new(plan, before));
        (self.progress, self.looks, self.asked_at) = (Progress::default(), 0, 0.0);
    }

    /// Gives the poll, and the time to the next unless this was the last.
    pub fn observe(
        &mut self,
        meter: &mut Meter,
        plan: &Plan,
        look: Look,
        elapsed: f64,
    ) -> Result<(WaitPoll, Option<f64>), Paused> {
        let settings = &plan.settings.steady;
        let anchor = self.screen.anchor;
        let recalled = look.image.filter(|_| self.recall.is_some());
        let fingerprint = recalled.map(|image| meter.fingerprint(image)).transpose()?.flatten();
        let seen = self.screen.see(meter, plan, look, false)?;
        let blind = plan.screen && seen.is_none();
        let mut poll = WaitPoll { t: look.t, image: look.image, blind, ..WaitPoll::default() };
        let mut steady = SteadyPoll::default();
        let mut status = Status { elapsed, ..Status::default() };
        if let Some((counted, all_pixels)) = seen {
            poll.previous = anchor;
            steady.changed = counted.iter().map(|it| it.patch.bounds).reduce(Rect::union);
            steady.changed_pixels = counted.iter().map(|it| it.patch.pixels).sum();
            steady.ambient_pixels = all_pixels - steady.changed_pixels;
            let share = steady.changed_pixels as f64 / plan.resolution.area().max(1) as f64;
            status.diff_from_last = (share * 10_000.0).round() / 100.0;
            let rounds = look.network.map(|_| self.network.requests);
            self.progress.add(&counted, plan, elapsed, rounds);
            if all_pixels > 0 {
                self.progress.find_placeholders(&counted, &self.screen, plan, elapsed);
            }
        }
        if let Some(counters) = look.network {
            let flow = self.network.observe(look.t, elapsed, counters, &self.progress, settings);
            (status.rx_bytes, status.tx_bytes) = (flow.rx, flow.tx);
        }

        let (mut screen_due, mut network_due) =
            (self.progress.due(plan), self.network.due(settings));
        let has_come = |due: f64| elapsed >= due - 0.01;
        let changed_at = self.progress.changed_at.unwrap_or(0.0);
        let mut is_recognised = false;
        if let Some((recall, screen)) = self.recall.as_mut().zip(fingerprint) {
            let (learned, ruling) = recall.observe(plan, &screen, elapsed, changed_at);
            poll.learned = Some(learned);
            is_recognised = matches!(ruling, Ruling::GoOn);
            match ruling {
                Ruling::GoOn => (screen_due, network_due) = (elapsed, elapsed),
                Ruling::GoOnAt(t) => screen_due = t,
                Ruling::HoldUntil(t) => screen_due = screen_due.max(t),
            }
        }
        steady.placeholder = self.progress.placeholder();
        steady.is_loop = self.progress.is_loop(plan);
        steady.activity = if is_recognised { Activity::Idle } else { self.network.holding };
        (steady.quiet_ms, steady.needed_ms) =
            (elapsed - changed_at, (screen_due - changed_at).max(0.0));
        status.has_changed_from_initial = self.progress.changed_at.is_some() || is_recognised;
        status.consecutive_frames_stable = !blind && has_come(screen_due);
        status.network_settled = steady.activity == Activity::Idle && has_come(network_due);
        let is_settled = status.consecutive_frames_stable && status.network_settled;
        steady.timed_out = !is_settled && elapsed >= plan.timeout_ms;
        (poll.status, poll.steady) = (status, Some(steady));

        if is_settled {
            self.screen.forget_effects();
        }
        let is_over = is_settled || steady.timed_out;
        let due = network_due.max(screen_due);
        Ok((poll, (!is_over).then(|| self.schedule(settings.interval_ms, elapsed, due))))
    }

    /// The last look is timed to arrive just as the quiet time is over.
    fn schedule(&mut self, interval_ms: f64, elapsed: f64, due: f64) -> f64 {
        self.looks += 1;
        let spread = ((f64::from(self.looks) * UNEVEN).fract() * 2.0 - 1.0) * PAUSE_SPREAD;
        let interval_ms = (interval_ms * (1.0 + spread)).ceil();
        let latency = (elapsed - self.asked_at).max(0.0);
        let to_last = due - elapsed - latency;
        let is_last = due > elapsed && to_last < interval_ms + latency;
        let pause = if is_last && self.network.holding == Activity::Idle {
            to_last.max(if latency < 1.0 { 1.0 } else { 0.0 })
        } else {
            interval_ms
        };
        self.asked_at = elapsed + pause;
        pause
    }
}
