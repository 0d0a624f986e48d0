//! Ambient motion that the footage shows too little of to establish by its beat alone.

use super::{
    findings::{Ambient, AmbientKind},
    observed::{Busy, Observed},
};
use crate::{
    frames::Paused,
    geometry::{Rect, Size},
    measure::{
        footage::{Footage, Span},
        meter::Meter,
        movers::{BACKGROUND_MS, BURST_GAP_MS, Change, Movers, episodes, is_same_size},
    },
};

/// The stages of one effect follow each other sooner than this, unless they wait for a request.
const LONGEST_STAGE_MS: f64 = 2500.0;
/// An answer reaches the screen within this time.
const PAINT_MS: f64 = 500.0;
/// Whatever blinks or plays has changed within this time.
const SLOWEST_BLINK_MS: f64 = 1200.0;
/// Three lines of text and their padding, in pixels.
const TALLEST_TOAST: u32 = 100;
/// That of Windows 11, the tallest of the usual desktops'.
const TASKBAR_HEIGHT: u32 = 48;
/// Hours and minutes.
const LARGEST_CLOCK: Size = Size::new(64, 20);

pub(crate) struct RareMotion<'a> {
    pub span: Span,
    pub screen: Size,
    pub footage: &'a Footage,
    pub observed: &'a Observed,
    /// Those that no known ambient motion explains.
    pub changes: &'a [Change],
    /// `None` where the network was not recorded.
    pub busy: Option<&'a [Busy]>,
}

impl RareMotion<'_> {
    pub fn find(&self, meter: &mut Meter) -> Result<Vec<Ambient>, Paused> {
        let mut found = Vec::new();
        let mut add = |region, kind| found.push(Ambient { region, kind });
        if let Some(region) = self.displaced() {
            add(region, AmbientKind::Displaced);
        }
        let movers = Movers::of(episodes(self.changes.iter().copied())).0;
        for mover in &movers {
            match mover.changes[..] {
                [tick] if self.is_minute(tick) => add(tick.bounds, AmbientKind::Clock),
                [first, second]
                    if self.is_beat(first, second, movers.len() == 1)
                        && !self.came_and_went(meter, first, second)? =>
                {
                    add(mover.bounds, AmbientKind::Periodic { period_ms: second.to - first.to });
                }
                _ => {}
            }
        }
        Ok(found)
    }

    fn may_be_answer(&self, change: Change) -> bool {
        let brought = |busy: &Busy| busy.from <= change.to && change.from <= busy.to + PAINT_MS;
        self.busy.is_none_or(|busy| busy.iter().any(brought))
    }

    /// A video after a scroll, or a block cursor after typing: it stopped in one place, and
    /// something of its size goes on in another.
    fn displaced(&self) -> Option<Rect> {
        let (input, all) = (self.span.input, &self.observed.changes);
        let end = self.span.horizon.min(self.observed.seen_until);
        let place = self.changes.iter().rfind(|change| change.to < end)?.bounds;
        let alike = |from: f64, to: f64| {
            all.iter().filter(move |c| (from..to).contains(&c.to) && is_same_size(c.bounds, place))
        };
        let old = alike(input - SLOWEST_BLINK_MS, input).next_back()?.bounds;
        let mut at_end = alike(end - SLOWEST_BLINK_MS, end).peekable();
        let has_moved = old != place
            && alike(input - BACKGROUND_MS, input).filter(|c| c.bounds == old).count() >= 3
            && alike(input, end).filter(|change| change.bounds == place).count() >= 3
            && at_end.peek().is_some()
            && at_end.all(|change| change.bounds == place);
        has_moved.then_some(place)
    }

    /// A few digits at the top or bottom edge that turn long after all else.
    fn is_minute(&self, tick: Change) -> bool {
        let bounds = tick.bounds;
        let is_near = |other: &&Change| (other.to - tick.to).abs() < LONGEST_STAGE_MS;
        bounds.width <= LARGEST_CLOCK.width
            && bounds.height <= LARGEST_CLOCK.height
            && (bounds.bottom() <= TASKBAR_HEIGHT
                || bounds.y + TASKBAR_HEIGHT >= self.screen.height)
            && (self.span.start + LONGEST_STAGE_MS..self.span.horizon).contains(&tick.from)
            && self.changes.iter().filter(is_near).all(|other| bounds.contains(other.bounds))
            && !self.may_be_answer(tick)
    }

    /// Two turns of a banner, where the one before and the one after fall outside the footage.
    fn is_beat(&self, first: Change, second: Change, is_only_change: bool) -> bool {
        let (period, a, b) = (second.to - first.to, first.bounds, second.bounds);
        let slack = 60.0 + first.to - first.from;
        period >= LONGEST_STAGE_MS
            && first.from > self.span.start + BURST_GAP_MS
            && second.to < self.span.horizon
            && a.y.abs_diff(b.y).max(a.bottom().abs_diff(b.bottom())) <= 8
            && self.observed.seen_from.is_some_and(|from| first.to - period < from + slack)
            && second.to + period + slack > self.observed.seen_until
            && !self.may_be_answer(second)
            && !(is_only_change && self.may_be_answer(first))
    }

    /// A toast leaves the screen as it found it.
    fn came_and_went(&self, meter: &mut Meter, came: Change, went: Change) -> Result<bool, Paused> {
        let before = self.footage.at(came.to.next_down());
        let shots = before.zip(self.footage.at(went.to + SLOWEST_BLINK_MS));
        let Some((before, after)) = shots.filter(|_| came.bounds.height <= TALLEST_TOAST) else {
            return Ok(false);
        };
        let (before, after) = (before.frame, after.frame);
        let motion = meter.motion(before.image, after.image, before.lossy, self.screen)?;
        let place = came.bounds.union(went.bounds).grown(8);
        Ok(motion.is_none_or(|motion| !motion.regions.iter().any(|r| place.contains(r.bounds))))
    }
}
