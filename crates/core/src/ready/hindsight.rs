//! What an action really did to the screen, and when it was over.

use super::{
    ambient::AmbientJudge,
    findings::{Ambient, AmbientKind, Doubt, FootageEnd, Incidental, OddFrame, Ready, Unfinished},
    later::Later,
    observed::{Busy, LONGEST_PAUSE_MS, Observed, UNRELATED_MS},
    trailing::TrailingJudge,
};
use crate::{
    frames::Paused,
    geometry::{Rect, Size},
    measure::{
        footage::{Footage, Span},
        history::{BACKGROUND_MS, Change, hull},
        meter::Meter,
    },
    timeline::Timeline,
};

/// The screen must be seen still this long to count as ready. It is the SDK's pause between polls.
const CONFIRMATION_MS: f64 = 500.0;

#[derive(Debug)]
pub(crate) struct Hindsight {
    pub span: Span,
    pub screen: Size,
    pub footage: Footage,
    /// What the action changed. Several may share a time.
    pub effects: Vec<Change>,
    /// What changed after the next input, and did not come with one.
    pub unprompted: Vec<Change>,
    pub ambient: Vec<Ambient>,
    pub incidental: Vec<Incidental>,
    pub odd_frame: Option<OddFrame>,
    pub busy: Vec<Busy>,
    pub ready: Ready,
    /// A region that the action set moving for good, which may yet be loading, and when all else
    /// was over.
    pub endless: Option<(Rect, f64)>,
}

impl Hindsight {
    pub fn of(meter: &mut Meter, timeline: &Timeline, step: usize) -> Result<Self, Paused> {
        let span = Span::of(timeline, step);
        let screen = timeline.resolution_at(span.start);
        let footage = Footage::of(timeline, step, span);
        let observed = Observed::of(meter, timeline, &footage, span)?;
        let (ambient, mut effects) = AmbientJudge { span, screen, observed: &observed }.sift();
        let later = Later::split_off(&mut effects, &observed, span);
        let judge = TrailingJudge { span, screen, footage: &footage, observed: &observed };
        let trailing = judge.trim(meter, &mut effects)?;
        let odd_frame = observed.doubts.iter().find_map(|doubt| match doubt.2 {
            Doubt::OtherSize(frame) if (span.input..span.horizon).contains(&frame.t) => Some(frame),
            _ => None,
        });
        let mut hindsight = Self {
            span,
            screen,
            footage,
            effects,
            unprompted: later.unprompted().copied().collect(),
            ambient,
            incidental: trailing.incidental,
            odd_frame,
            busy: observed.busy.clone(),
            ready: Ready::default(),
            endless: None,
        };
        hindsight.doubt_started_loop(&observed);
        hindsight.find_ready(meter, &observed, trailing.undecided, &later)?;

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
            + size_of_val(&self.unprompted[..])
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

    fn find_ready(
        &mut self,
        meter: &mut Meter,
        observed: &Observed,
        undecided: Option<Change>,
        later: &Later,
    ) -> Result<(), Paused> {
        let span = self.span;
        let last =
            self.effects.last().map_or((span.start, span.start), |last| (last.from, last.to));
        let (mut earliest, mut latest) = (last.0, Some(last.1));
        let mut doubt = (last.0 < last.1).then_some(Doubt::BetweenFrames {
            from_ms: last.0 - span.start,
            to_ms: last.1 - span.start,
        });
        if let Some(Change { to, bounds: region, .. }) = undecided {
            (latest, doubt) = (Some(to), Some(Doubt::Untied { region, at_ms: to - span.start }));
        }
        for (from, to, why) in &observed.doubts {
            if latest.is_some_and(|latest| *to > latest)
                && *from < span.horizon.min(last.1 + UNRELATED_MS)
            {
                (latest, doubt) = (Some(*to).filter(|&to| to < span.horizon), Some(*why));
            }
        }

        let unfinished = match later.outlasting(self.busy_at(span.horizon), self.screen) {
            Some(until) if self.endless.is_none() => {
                earliest = until;
                Some(Unfinished::EffectGoesOn)
            }
            _ => self.unfinished(meter, observed, later, last.1)?,
        };
        match unfinished {
            Some(sign) if latest.is_some() => {
                (latest, doubt) = (None, Some(Doubt::CutShort(self.footage_end(observed), sign)));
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

    /// What says that more may have come after the last effect, at `last`.
    fn unfinished(
        &self,
        meter: &mut Meter,
        observed: &Observed,
        later: &Later,
        last: f64,
    ) -> Result<Option<Unfinished>, Paused> {
        let (span, step_end) = (self.span, self.span.end());
        let is_capture_cut = observed.is_cut_short(span);
        // The first sign of this step may have come with the next input.
        let is_unseen = self.effects.is_empty() && later.still_until() - last < CONFIRMATION_MS;
        Ok(if let Some((region, _)) = self.endless {
            Some(Unfinished::Moving(region))
        } else if later.still_until() - last >= LONGEST_PAUSE_MS {
            None
        } else if is_unseen || is_capture_cut && self.effects.is_empty() {
            Some(Unfinished::NothingSeen)
        } else if later.unexplained_from() - last < CONFIRMATION_MS || is_capture_cut {
            let ms = (observed.seen_until.min(step_end) - last).max(0.0);
            Some(Unfinished::BrieflyStill { ms })
        } else if self.busy_at(step_end).is_some_and(|busy| busy.to <= span.to || busy.rx == 0.0) {
            // One that stays open to the end, where others were answered, is a long poll.
            Some(Unfinished::RequestInFlight)
        } else {
            self.placeholder_at(meter, step_end)?.map(|_| Unfinished::Placeholder)
        })
    }

    fn footage_end(&self, observed: &Observed) -> FootageEnd {
        let span = self.span;
        if observed.seen_from.is_none() {
            FootageEnd::NoFrames
        } else if observed.is_cut_short(span) {
            FootageEnd::CaptureStops { at_ms: (observed.seen_until - span.start).max(0.0) }
        } else if span.has_next {
            FootageEnd::NextAction { at_ms: span.end() - span.start }
        } else {
            FootageEnd::RecordingEnds { at_ms: span.end() - span.start }
        }
    }

    /// A loop that the action started is decoration only if nothing is being loaded.
    fn doubt_started_loop(&mut self, observed: &Observed) {
        let step_end = self.span.horizon.min(observed.seen_until);
        if observed.knows_network && self.busy_at(step_end).is_none() {
            return;
        }
        let started = self.ambient.extract_if(.., |it| it.kind == AmbientKind::Started);
        let Some(region) = started.map(|it| it.region).reduce(Rect::union) else { return };
        let own = self.span.input..self.span.horizon;
        let is_its = |it: &&Change| own.contains(&it.to) && region.contains(it.bounds);
        let looping = observed.changes.iter().filter(is_its);
        let rest_over = self.effects.last().or(looping.clone().next()).map(|last| last.to);
        self.endless = rest_over.map(|over| (region, over));
        self.effects.extend(looping);
        self.effects.sort_by(|a, b| a.to.total_cmp(&b.to));
    }
}
