//! What an action really did to the screen, and when it was over.

use super::{
    findings::{Ambient, Doubt, FootageEnd, Ready, Unfinished},
    observed::{Busy, Observed, UNRELATED_MS, find_ambient, find_requests, observe},
    rare_motion::RareMotion,
};
use crate::{
    frames::Paused,
    geometry::{Rect, Size},
    measure::{
        footage::{Footage, STALE_MS, Span},
        meter::Meter,
        movers::{BACKGROUND_MS, BURST_GAP_MS, Change, hull},
    },
    timeline::Timeline,
};

/// The screen must be seen still this long to count as ready. It is the SDK's pause between polls.
const CONFIRMATION_MS: f64 = 500.0;
/// And this long where something says that more is to come: the longest pause between two stages
/// of one effect.
const LONG_CONFIRMATION_MS: f64 = 2500.0;
/// Motion that lasts this long, to the end of the footage, is taken never to stop.
const ENDLESS_MS: f64 = 4000.0;
/// Pauses up to this long do not interrupt it, so that something which blinks twice a second counts.
const ENDLESS_GAP_MS: f64 = 700.0;

#[derive(Debug)]
pub(crate) struct Hindsight {
    pub span: Span,
    pub screen: Size,
    pub footage: Footage,
    /// What changed from the input on, ambient motion aside. Several may share a time.
    pub effects: Vec<Change>,
    pub ambient: Vec<Ambient>,
    pub busy: Vec<Busy>,
    pub ready: Ready,
    /// A region that the action set moving for good, and when all else was over.
    pub endless: Option<(Rect, f64)>,
}

impl Hindsight {
    pub fn of(meter: &mut Meter, timeline: &Timeline, step: usize) -> Result<Self, Paused> {
        let span = Span::of(timeline, step);
        let screen = timeline.resolution_at(span.start);
        let footage = Footage::of(timeline, step, span);
        let observed = observe(meter, timeline, &footage, span)?;
        let (masks, mut ambient) = find_ambient(timeline, &observed, span, screen);
        let busy = find_requests(timeline, span);

        let mut effects = observed.changes.clone();
        effects.retain(|change| !masks.iter().any(|mask| mask.explains(change.bounds)));
        let rare = RareMotion {
            span,
            screen,
            footage: &footage,
            observed: &observed,
            changes: &effects,
            busy: (!timeline.network.is_empty()).then_some(&busy),
        };
        let rare = rare.find(meter)?;
        effects.retain(|change| {
            change.to >= span.input && !rare.iter().any(|it| it.region.contains(change.bounds))
        });
        ambient.extend(rare);
        let later = effects.split_off(related(&effects, &busy, span));
        let (ready, endless) = (Ready::default(), None);
        let mut hindsight = Self { span, screen, footage, effects, ambient, busy, ready, endless };
        hindsight.find_ready(meter, &observed, &later)?;

        let shots = &mut hindsight.footage.shots;
        let first = shots.partition_point(|shot| shot.frame.t < span.input - BACKGROUND_MS);
        shots.truncate(shots.partition_point(|shot| shot.frame.t < span.horizon) + 1);
        shots.drain(..first.saturating_sub(1));
        shots.shrink_to_fit();
        Ok(hindsight)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() * 2
            + size_of_val(&self.footage.shots[..])
            + size_of_val(&self.effects[..])
    }

    /// How long the app took, leaving out motion that never stops.
    pub fn settled_by_ms(&self) -> f64 {
        self.endless.map_or(self.ready.response_ms(), |(_, over)| (over - self.span.start).max(0.0))
    }

    pub fn busy_at(&self, t: f64) -> Option<Busy> {
        self.busy.iter().find(|busy| (busy.from..busy.to).contains(&t)).copied()
    }

    /// The box around the effects that came after `from`, up to `to`.
    pub fn changed_between(&self, from: f64, to: f64) -> Option<Rect> {
        hull(self.effects.iter().filter(|effect| effect.to > from && effect.to <= to))
    }

    /// Where the screen at `t` shows placeholders that it did not before the action.
    pub fn placeholder_at(&self, meter: &mut Meter, t: f64) -> Result<Option<Rect>, Paused> {
        let shot = self.footage.at(t.min(self.span.horizon.next_down()));
        let Some((before, shot)) = self.footage.baseline.zip(shot) else { return Ok(None) };
        let before = meter.placeholders(before, self.screen)?;
        Ok(meter.placeholders(shot.frame.image, self.screen)?.since(&before))
    }

    /// `later` is what changed after this step.
    fn find_ready(
        &mut self,
        meter: &mut Meter,
        observed: &Observed,
        later: &[Change],
    ) -> Result<(), Paused> {
        let span = self.span;
        let last =
            self.effects.last().map_or((span.start, span.start), |last| (last.from, last.to));
        let (mut earliest, mut latest) = (last.0, Some(last.1));
        let mut doubt = (last.0 < last.1).then_some(Doubt::BetweenFrames {
            from_ms: last.0 - span.start,
            to_ms: last.1 - span.start,
        });
        for (from, to, why) in &observed.doubts {
            if *to > last.1 && *from < span.horizon.min(last.1 + UNRELATED_MS) {
                (latest, doubt) = (Some(*to).filter(|&to| to < span.horizon), Some(*why));
            }
        }

        let step_end = span.horizon.min(span.to);
        let still_until = later.first().map_or(observed.seen_until, |change| change.from);
        let still_ms = still_until - last.1;
        let footage_end = match still_until.min(step_end) - span.start {
            _ if observed.seen_from.is_none() => FootageEnd::NoFrames,
            at if still_until < step_end - STALE_MS => {
                FootageEnd::CaptureStops { at_ms: at.max(0.0) }
            }
            _ if span.has_next => FootageEnd::NextAction { at_ms: step_end - span.start },
            _ => FootageEnd::RecordingEnds { at_ms: step_end - span.start },
        };
        self.endless = self.endless_motion(still_until.min(step_end));
        let unfinished = if let Some((region, _)) = self.endless {
            Some(Unfinished::Moving(region))
        } else if let Some(outlasting) = self.outlasting(later) {
            earliest = outlasting;
            Some(Unfinished::EffectGoesOn)
        } else if still_ms <= 0.0 && self.effects.is_empty() {
            Some(Unfinished::NothingSeen)
        } else if still_ms >= LONG_CONFIRMATION_MS {
            None
        } else if still_ms < CONFIRMATION_MS || still_until < step_end - STALE_MS {
            Some(Unfinished::BrieflyStill { ms: still_ms.max(0.0) })
        } else if self.busy_at(step_end).is_some_and(|busy| busy.to <= span.to || busy.rx == 0.0) {
            // One that stays open to the end, where others were answered, is a long poll.
            Some(Unfinished::RequestInFlight)
        } else {
            self.placeholder_at(meter, step_end)?.map(|_| Unfinished::Placeholder)
        };
        match unfinished {
            Some(sign) if latest.is_some() => {
                (latest, doubt) = (None, Some(Doubt::CutShort(footage_end, sign)));
            }
            None if self.footage.baseline.is_none() && self.effects.is_empty() => {
                // The first frame may or may not be what the action brought.
                latest = observed.seen_from.map(|first| first.max(span.start));
                doubt = Some(Doubt::NoFrameBefore);
            }
            _ => {}
        }
        let after = |t: f64| (t - span.start).max(0.0);
        let (earliest, latest) = (after(earliest), latest.map(after));
        let at = latest.filter(|latest| latest - earliest <= CONFIRMATION_MS);
        self.ready = Ready { at, earliest, latest, doubt };
        Ok(())
    }

    fn endless_motion(&self, end: f64) -> Option<(Rect, f64)> {
        let run = self.effects.chunk_by(|a, b| b.from - a.to <= ENDLESS_GAP_MS).last()?;
        let (first, last) = (run[0], run[run.len() - 1]);
        if end - last.to > ENDLESS_GAP_MS || last.to - first.to < ENDLESS_MS {
            return None;
        }
        let region = self.changed_between(last.to - ENDLESS_MS / 2.0, last.to)?;
        let rest = self.effects.iter().rfind(|effect| !region.grown(8).contains(effect.bounds));
        Some((region, rest.map_or(first.to, |rest| rest.to.max(first.to))))
    }

    /// Until when this step's effect is seen to go on past the next action: as motion that does
    /// not break off, or as the answer to a request that was in flight.
    fn outlasting(&self, later: &[Change]) -> Option<f64> {
        let horizon = self.span.horizon;
        let answered = self.busy_at(horizon).map(|busy| busy.to).filter(|&to| to > horizon + 150.0);
        // A change that comes right with the next action may well be that action's.
        let apart = || later.iter().filter(|change| change.from > horizon + 150.0);
        let shows_answer = |to: f64| apart().find(|c| c.to >= to - 150.0 && c.from <= to + 400.0);
        if let Some(change) = answered.and_then(shows_answer) {
            return Some(change.from);
        }
        let run = self.effects.chunk_by(|a, b| b.from - a.to <= BURST_GAP_MS).last()?;
        let mut last = run[run.len() - 1].to;
        if run.chunk_by(|a, b| a.to == b.to).count() < 3 {
            return None;
        }
        let moving = hull(run.iter().filter(|change| change.to >= last - BURST_GAP_MS))?.grown(16);
        let mut until = None;
        for change in later.iter().filter(|change| moving.contains(change.bounds)) {
            if change.from - last > BURST_GAP_MS {
                break;
            }
            (last, until) = (change.to, Some(change.from).filter(|&from| from > horizon));
        }
        until
    }
}

/// How many of the changes are this step's.
fn related(changes: &[Change], busy: &[Busy], span: Span) -> usize {
    let mut last = span.start;
    let is_related = |change: &&Change| {
        let answered = busy.iter().filter(|busy| busy.from <= last + UNRELATED_MS / 2.0);
        let awaited = answered.map(|busy| busy.to).fold(last, f64::max);
        last = change.to;
        change.to < span.horizon && change.from - awaited <= UNRELATED_MS
    };
    changes.iter().take_while(is_related).count()
}
