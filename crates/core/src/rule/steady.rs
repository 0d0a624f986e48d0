//! The `steady` rule: done when the screen has been quiet for a while, leaving out what moves by
//! itself, and nothing says that more is to come.

use std::rc::Rc;

use super::{
    plan::Plan,
    poll::{Look, Status, SteadyPoll, WaitPoll},
};
use crate::{
    frames::Paused,
    geometry::{Rect, Size},
    measure::{
        meter::{Meter, Motion},
        movers::{
            BACKGROUND_MS, BURST_GAP_MS, Carets, Change, Mask, Mover, Movers, is_covered,
            is_same_size, is_small,
        },
        placeholder::Placeholders,
        traffic::{Activity, Traffic},
    },
    pixels::Region,
    timeline::ImageId,
};

/// With less background than this, a clock or a blinking light may have gone unseen.
const ENOUGH_BACKGROUND_MS: f64 = 1000.0;
/// Clocks and blinking lights tick no faster than this, and spinners do.
const FASTEST_TICK_MS: f64 = 450.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Steady {
    /// The last look that differed. Comparing with it adds up a slow fade.
    pub anchor: Option<ImageId>,
    placeholders_before: Rc<Placeholders>,
    placeholders_now: Rc<Placeholders>,
    movers: Movers,
    masks: Vec<Mask>,
    /// The masks that a larger change has run over, and may have moved elsewhere.
    displaced: Vec<Rect>,
    carets: Carets,
    traffic: Traffic,
    first_look: Option<f64>,
    last_look: f64,
    has_background: bool,
    baseline_at: f64,
    /// These are times since the action.
    changed_at: Option<f64>,
    busy_at: Option<f64>,
    /// The placeholder that shows, and since when.
    placeholder: Option<(Rect, f64)>,
    asked_at: f64,
    activity: Activity,
}

/// What a screenshot shows against the anchor.
struct Comparison {
    image: ImageId,
    motion: Rc<Motion>,
    placeholders: Rc<Placeholders>,
}

impl Steady {
    /// All that can pause, so that a pause leaves the state as it was.
    fn see(
        &self,
        meter: &mut Meter,
        plan: &Plan,
        look: Look,
    ) -> Result<Option<Comparison>, Paused> {
        let Some(image) = look.image else { return Ok(None) };
        let anchor = self.anchor.unwrap_or(image);
        let Some(motion) = meter.motion(anchor, image, look.lossy, plan.resolution)? else {
            return Ok(None);
        };
        let placeholders = match self.anchor {
            Some(_) if motion.regions.is_empty() => self.placeholders_now.clone(),
            _ => meter.placeholders(image, plan.resolution)?,
        };
        Ok(Some(Comparison { image, motion, placeholders }))
    }

    /// Follows what moved, and gives the regions that count.
    fn take_in(&mut self, seen: &Comparison, plan: &Plan, t: f64) -> Vec<Region> {
        if self.anchor.is_none() || !seen.motion.regions.is_empty() {
            self.anchor = Some(seen.image);
        }
        self.placeholders_now = seen.placeholders.clone();
        self.note_displaced(&seen.motion.regions);
        let mut counted = Vec::new();
        for &region in &seen.motion.regions {
            if self.carets.is_caret(t, region.bounds, seen.motion.grain) {
                continue;
            }
            self.movers.add(Change { from: self.last_look, to: t, bounds: region.bounds });
            let is_ambient = self.masks.iter().any(|mask| mask.may_explain(region.bounds))
                || self.displaced.iter().any(|&old| is_same_size(old, region.bounds));
            if !is_ambient && !is_covered(region.bounds, &plan.settings.ignore) {
                counted.push(region);
            }
        }
        let is_unbroken = t - self.last_look <= ENOUGH_BACKGROUND_MS;
        self.first_look = self.first_look.filter(|_| is_unbroken).or(Some(t));
        self.last_look = t;
        self.movers.forget_before(t - BACKGROUND_MS);
        counted
    }

    fn note_displaced(&mut self, regions: &[Region]) {
        for place in self.masks.iter().map(|mask| mask.bounds) {
            let touching = regions.iter().find(|r| r.bounds.intersection(place).is_some());
            let Some(region) = touching else { continue };
            self.displaced.retain(|&old| old != place);
            if !place.grown(4).contains(region.bounds) {
                self.displaced.push(place);
            }
        }
    }

    pub fn background(&mut self, meter: &mut Meter, plan: &Plan, look: Look) -> Result<(), Paused> {
        if self.first_look.is_some() && look.t < self.last_look {
            // The last wait has seen a later screen.
            return Ok(());
        }
        if let Some(seen) = self.see(meter, plan, look)? {
            self.take_in(&seen, plan, look.t);
        }
        if let Some(counters) = look.network {
            self.traffic.background(look.t, counters);
        }
        Ok(())
    }

    /// Whether the looks so far show motion or traffic that only more of them can explain.
    pub fn needs_background(&self, plan: &Plan) -> bool {
        self.sees_new_motion(plan) || plan.network && self.traffic.has_unknown_background()
    }

    /// Whether something moved at the last look that is not yet known to move by itself.
    fn sees_new_motion(&self, plan: &Plan) -> bool {
        let now = self.last_look;
        let is_known = |mover: &Mover| {
            now - mover.first().to >= ENOUGH_BACKGROUND_MS
                && keeps_moving(mover, now, plan.resolution)
        };
        self.movers.0.iter().any(|mover| {
            mover.last().to == now
                && !is_known(mover)
                && !is_covered(mover.bounds, &plan.settings.ignore)
        })
    }

    pub fn start(&mut self, plan: &Plan) {
        let watched = self.first_look.map_or(0.0, |first| self.last_look - first);
        self.has_background = watched >= ENOUGH_BACKGROUND_MS;
        (self.baseline_at, self.placeholder) = (self.last_look, None);
        self.masks.clear();
        self.displaced.clear();
        for mover in &self.movers.0 {
            if keeps_moving(mover, self.last_look, plan.resolution) {
                Mask::new(mover.bounds, mover, mover.bursts().count() == 1).join(&mut self.masks);
            }
        }
        self.placeholders_before = self.placeholders_now.clone();
        self.traffic.start();
        (self.changed_at, self.busy_at, self.asked_at) = (None, None, 0.0);
        self.activity = Activity::Idle;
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
        let seen = self.see(meter, plan, look)?;
        let blind = plan.screen && seen.is_none();
        let mut poll = WaitPoll { t: look.t, image: look.image, blind, ..WaitPoll::default() };
        let mut steady = SteadyPoll::default();
        let mut status = Status { elapsed, ..Status::default() };
        if let Some(seen) = &seen {
            poll.previous = self.anchor;
            let counted = self.take_in(seen, plan, look.t);
            let pixels = |regions: &[Region]| regions.iter().map(|r| r.pixels).sum::<u64>();
            steady.changed_pixels = pixels(&counted);
            steady.ambient_pixels = pixels(&seen.motion.regions) - steady.changed_pixels;
            if steady.changed_pixels >= settings.min_pixels.max(1).into() {
                steady.changed = counted.iter().map(|region| region.bounds).reduce(Rect::union);
                self.changed_at = Some(elapsed);
            }
            let share = steady.changed_pixels as f64 / plan.resolution.area().max(1) as f64;
            status.diff_from_last = (share * 10_000.0).round() / 100.0;
            self.mask_ticks(plan.resolution);
        }
        if let Some(counters) = look.network {
            let was_busy = self.activity != Activity::Idle;
            let (activity, delta) = self.traffic.observe(look.t, counters, settings.request_ms);
            (self.activity, status.rx_bytes, status.tx_bytes) = (activity, delta.rx, delta.tx);
            if activity != Activity::Idle || (was_busy && counters.pending.is_some()) {
                self.busy_at = Some(elapsed);
            }
        }

        let placeholder = self.placeholders_now.since(&self.placeholders_before);
        steady.placeholder = placeholder.filter(|&bounds| {
            self.changed_at.is_some() && !is_covered(bounds, &plan.settings.ignore)
        });
        self.placeholder = steady.placeholder.map(|bounds| {
            self.placeholder.filter(|&(shown, _)| shown == bounds).unwrap_or((bounds, elapsed))
        });
        steady.activity = self.activity;
        steady.quiet_ms = elapsed - self.changed_at.unwrap_or(0.0);
        steady.needed_ms = self.quiet_needed(plan, look.network.is_some());
        // An answer needs a moment to reach the screen.
        let network_due = self.busy_at.map_or(0.0, |busy| busy + settings.quiet_ms / 2.0);
        let due = network_due.max(elapsed - steady.quiet_ms + steady.needed_ms);
        let has_come = |due: f64| elapsed >= due - 0.01;
        status.has_changed_from_initial = self.changed_at.is_some();
        status.consecutive_frames_stable = !blind && steady.quiet_ms >= steady.needed_ms - 0.01;
        status.network_settled = self.activity == Activity::Idle && has_come(network_due);
        let is_settled = status.consecutive_frames_stable && status.network_settled;
        steady.timed_out = !is_settled && elapsed >= plan.timeout_ms;
        (poll.status, poll.steady) = (status, Some(steady));

        if is_settled {
            // What the action moved is no evidence of ambient motion for the next wait.
            let masks = &self.masks;
            self.movers.0.retain(|mover| masks.iter().any(|mask| mask.may_explain(mover.bounds)));
        }
        let is_over = is_settled || steady.timed_out;
        Ok((poll, (!is_over).then(|| self.schedule(settings.interval_ms, elapsed, due))))
    }

    fn quiet_needed(&self, plan: &Plan, sees_traffic: bool) -> f64 {
        let settings = &plan.settings.steady;
        let quiet = match (sees_traffic, self.traffic.rounds) {
            // A still screen may be waiting for an answer, and nothing would tell.
            (false, _) => settings.quiet_ms * 4.0 / 3.0,
            // A page that asks for more once it has an answer is loading in stages.
            (true, 2..) => settings.quiet_ms * 2.0,
            _ => settings.quiet_ms,
        };
        match (self.changed_at, self.placeholder) {
            (None, _) if plan.screen => settings.give_up_ms.max(quiet),
            (Some(changed), Some((_, since))) => {
                (since + settings.placeholder_ms - changed).max(quiet)
            }
            _ => quiet,
        }
    }

    /// The last look is timed to arrive just as the quiet time is over.
    fn schedule(&mut self, interval_ms: f64, elapsed: f64, due: f64) -> f64 {
        let latency = (elapsed - self.asked_at).max(0.0);
        let to_last = due - elapsed - latency;
        let is_last = due > elapsed && to_last < interval_ms + latency;
        let pause = if is_last && self.activity == Activity::Idle {
            to_last.max(if latency < 1.0 { 1.0 } else { 0.0 })
        } else {
            interval_ms
        };
        self.asked_at = elapsed + pause;
        pause
    }

    /// Something small that ticks like a clock is taken for one, unless the background shows that
    /// it began with the action.
    fn mask_ticks(&mut self, screen: Size) {
        for mover in &self.movers.0 {
            let ticks = &mover.changes;
            let span = mover.last().to - mover.first().from;
            let is_ticking = ticks.len() >= 3
                && (!self.has_background || mover.first().to <= self.baseline_at)
                && ticks.windows(2).all(|pair| pair[1].to - pair[0].to > BURST_GAP_MS)
                && is_small(mover.bounds, screen)
                && ticks.windows(2).any(|pair| pair[1].from > pair[0].to)
                && span / (ticks.len() - 1) as f64 >= FASTEST_TICK_MS;
            if is_ticking {
                Mask::new(mover.bounds, mover, false).join(&mut self.masks);
            }
        }
    }
}

/// One change before the action is not enough: the action's own effect may be in the same place.
fn keeps_moving(mover: &Mover, now: f64, screen: Size) -> bool {
    let pauses = mover.changes.windows(2).map(|pair| pair[1].to - pair[0].to);
    let longest_pause = pauses.fold(0.0, f64::max);
    mover.changes.len() >= if is_small(mover.bounds, screen) { 2 } else { 3 }
        && now - mover.last().to <= longest_pause * 1.5
}
