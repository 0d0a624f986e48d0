//! Moving through time: the playhead, the selection and the zoom.

use stillframe_messages::Key;

use crate::model::{
    Model, Motion, Panel, Selection, axis::Axis, session::ShownSession, stage::View,
};

pub const SPEEDS: [f64; 5] = [0.25, 0.5, 1.0, 2.0, 4.0];
/// How much is on show of a growing recording, and around a step of a long one.
const USUAL_SPAN_MS: f64 = 12_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Frame,
    Poll,
    Step,
}

impl Model {
    pub fn end(&self) -> f64 {
        self.recording.as_ref().map_or(0.0, |recording| recording.tracks.end)
    }

    /// How far the axis goes. A wait may outlast its footage, and a live one needs room to grow.
    fn extent(&self) -> f64 {
        let last_wait =
            self.recording.as_ref().and_then(|it| it.stretch(it.results.len().checked_sub(1)?));
        let room =
            if self.is_growing() { (self.end() + 600.0).max(USUAL_SPAN_MS) } else { self.end() };
        last_wait
            .filter(|_| !self.is_growing())
            .map_or(room, |(_, until)| room.max(until))
            .max(100.0)
            * 1.005
    }

    pub fn axis(&self) -> Axis {
        let extent = self.extent();
        let axis = match (self.motion, self.zoom) {
            (Motion::Following, zoom) => {
                Axis { from: extent - zoom.map_or(USUAL_SPAN_MS, Axis::span), to: extent }
            }
            (_, zoom) => zoom.unwrap_or(Axis { from: 0.0, to: extent }),
        };
        axis.within(extent)
    }

    pub fn zoom_by(&mut self, factor: f64, anchor: f64) {
        self.zoom = Some(self.axis().zoomed(factor, anchor).within(self.extent()));
    }

    pub fn pan_to(&mut self, axis: Axis) {
        self.leave_live();
        self.zoom = Some(axis.within(self.extent()));
    }

    /// The axis stays where it was, rather than jumping to show everything.
    fn leave_live(&mut self) {
        if self.motion == Motion::Following {
            (self.zoom, self.motion) = (Some(self.axis()), Motion::Still);
        }
    }

    pub fn go_live(&mut self) {
        (self.motion, self.poll, self.playhead) = (Motion::Following, None, self.end());
    }

    pub fn show_session(&mut self, key: Key) {
        if self.key() == Some(&key) {
            return;
        }
        // What the address said is for the session that it named, or else for the first.
        let is_addressed =
            self.recording.is_none() && self.awaited.as_ref().is_none_or(|awaited| *awaited == key);
        if !is_addressed {
            (self.selection, self.poll, self.has_chosen) = (None, None, false);
            (self.playhead, self.motion, self.zoom) = (0.0, Motion::Still, None);
        }
        (self.awaited, self.range, self.is_analysis_stopped) = (None, None, false);
        (self.stage.camera, self.cache.trial, self.job) = (None, None, None);
        self.recording = Some(ShownSession { key, ..ShownSession::default() });
        if self.is_growing() && !self.has_chosen {
            self.go_live();
        }
    }

    pub fn seek(&mut self, t: f64) {
        self.leave_live();
        (self.poll, self.has_chosen, self.motion) = (None, true, Motion::Still);
        self.playhead = t.clamp(0.0, self.extent());
        self.keep_playhead_visible();
    }

    fn keep_playhead_visible(&mut self) {
        let axis = self.axis();
        if !axis.shows(self.playhead) {
            self.zoom = Some(axis.shifted(self.playhead - axis.time_from_x(0.1)));
        }
    }

    /// As the user's own choice.
    pub fn choose(&mut self, selection: Selection) {
        self.leave_live();
        self.has_chosen = true;
        self.select(selection);
    }

    pub fn select(&mut self, selection: Selection) {
        (self.selection, self.poll, self.reveals_selection) = (Some(selection), None, true);
        let Some(recording) = &self.recording else { return };
        let Some(t) = recording.entry(selection).map(|entry| entry.t) else { return };
        let (from, to) = match selection {
            Selection::Step(step) => recording.stretch(step).unwrap_or((t, t)),
            Selection::Lookup(_) => (t, t),
        };
        self.panel = match (selection, self.panel) {
            (Selection::Lookup(_), _) => Panel::Cache,
            (Selection::Step(_), Panel::Cache) => Panel::Why,
            (_, panel) => panel,
        };
        self.cache.trial = None;
        self.playhead = t;
        self.motion = if self.step().is_some() { Motion::AtWaitEnd } else { Motion::Still };
        self.keep_to_wait_end();
        let (axis, span) = (self.axis(), ((to - from) * 1.8).max(USUAL_SPAN_MS));
        if !axis.shows(from) || !axis.shows(to) || axis.span() > span * 3.0 {
            let middle = f64::midpoint(from, to);
            self.zoom = Some(Axis { from: middle - span / 2.0, to: middle + span / 2.0 });
        }
    }

    pub fn keep_to_wait_end(&mut self) {
        let Some((recording, step)) = self.recording.as_ref().zip(self.step()) else { return };
        if let Some((result, Motion::AtWaitEnd)) =
            recording.result(step).map(|result| (result, self.motion))
        {
            self.playhead = recording.outline.steps[step].t + result.shown.ended_ms;
        }
    }

    pub fn choose_poll(&mut self, step: usize, poll: usize) {
        let found =
            self.recording.as_ref().and_then(|it| Some(it.result(step)?.shown.polls.get(poll)?.t));
        let Some(t) = found else { return };
        self.seek(t);
        (self.selection, self.poll, self.reveals_selection) =
            (Some(Selection::Step(step)), Some(poll), true);
        if self.panel != Panel::Tune {
            self.panel = Panel::Why;
        }
        if !self.stage.view.compares() {
            self.stage.view = View::SideBySide;
        }
    }

    pub fn step_by(&mut self, unit: Unit, forward: bool) {
        let Some(recording) = &self.recording else { return };
        let now = self.playhead;
        let is_beyond = |t: f64| if forward { t > now + 0.01 } else { t < now - 0.01 };
        match unit {
            Unit::Frame => {
                let shown = recording.frames_until(now).len();
                let index = if forward { shown } else { shown.saturating_sub(2) };
                recording
                    .tracks
                    .frames
                    .get(index)
                    .map(|frame| frame.t)
                    .into_iter()
                    .for_each(|t| self.seek(t));
            }
            Unit::Poll => {
                let mut polls = recording.results.iter().flatten().flat_map(|result| {
                    result
                        .shown
                        .polls
                        .iter()
                        .enumerate()
                        .map(|(index, poll)| (result.step, index, poll.t))
                });
                let beyond = |poll: &(usize, usize, f64)| is_beyond(poll.2);
                let next = if forward { polls.find(beyond) } else { polls.rfind(beyond) };
                next.into_iter().for_each(|(step, poll, _)| self.choose_poll(step, poll));
            }
            Unit::Step => {
                let place =
                    recording.entries.iter().position(|&entry| Some(entry) == self.selection);
                let next = place
                    .map_or(0, |place| place.saturating_add_signed(if forward { 1 } else { -1 }));
                recording
                    .entries
                    .get(next)
                    .copied()
                    .into_iter()
                    .for_each(|entry| self.choose(entry));
            }
        }
    }

    pub fn toggle_play(&mut self) {
        let was_moving = matches!(self.motion, Motion::Playing(_) | Motion::Following);
        self.seek(if !was_moving && self.playhead >= self.end() { 0.0 } else { self.playhead });
        if !was_moving {
            self.motion = Motion::Playing(None);
        }
    }

    pub fn change_speed(&mut self, by: isize) {
        let place = SPEEDS.iter().position(|&speed| speed == self.speed).unwrap_or(0);
        self.speed = SPEEDS[place.saturating_add_signed(by).min(SPEEDS.len() - 1)];
    }

    /// Called for each frame of the display. Says whether it needs another.
    pub fn advance(&mut self, now: f64) -> bool {
        let Motion::Playing(last) = self.motion else { return false };
        self.playhead += last.map_or(0.0, |last| now - last) * self.speed;
        self.motion = Motion::Playing(Some(now));
        if self.playhead >= self.end() {
            self.playhead = self.end();
            self.motion = if self.is_growing() { Motion::Following } else { Motion::Still };
        }
        self.keep_playhead_visible();
        true
    }
}
