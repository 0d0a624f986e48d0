//! Moving through time: the playhead, the selection and the zoom.

use stillframe_messages::PollRow;

use crate::model::{Model, Motion, Panel, SPEEDS, Selection, axis::Axis, stage::View};

/// How much is on show of a growing recording, and around a step of a long one.
const USUAL_SPAN_MS: f64 = 12_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Frame,
    Poll,
    Step,
}

/// Where the pointer is on the tracks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hover {
    /// As fractions of their width and height.
    pub x: f64,
    pub y: f64,
    /// Of the tracks, in CSS pixels.
    pub size: (f64, f64),
}

impl Model {
    pub fn end(&self) -> f64 {
        self.recording.as_ref().map_or(0.0, |recording| recording.tracks().end)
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
            .max(self.last_poll_time().unwrap_or(100.0))
            * 1.005
    }

    /// Of the selected step.
    fn last_poll_time(&self) -> Option<f64> {
        let result = self.recording.as_ref()?.result(self.step()?)?;
        result.polled().polls.last().map(|poll| poll.t.max(100.0)).filter(|_| !self.is_growing())
    }

    pub fn axis(&self) -> Axis {
        let extent = self.extent();
        let axis = match (self.place.motion, self.place.zoom) {
            (Motion::Following, zoom) => {
                Axis { from: extent - zoom.map_or(USUAL_SPAN_MS, Axis::span), to: extent }
            }
            (_, zoom) => zoom.unwrap_or(Axis { from: 0.0, to: extent }),
        };
        axis.within(extent)
    }

    pub fn zoom_by(&mut self, factor: f64, anchor: f64) {
        self.place.zoom = Some(self.axis().zoomed(factor, anchor).within(self.extent()));
    }

    pub fn show_all(&mut self) {
        self.place.zoom = Some(Axis::ALL);
    }

    pub fn pan_to(&mut self, axis: Axis) {
        self.leave_live();
        self.place.zoom = Some(axis.within(self.extent()));
    }

    /// The axis stays where it was, rather than jumping to show everything.
    fn leave_live(&mut self) {
        if self.place.motion == Motion::Following {
            (self.place.zoom, self.place.motion) = (Some(self.axis()), Motion::Still);
        }
    }

    pub fn go_live(&mut self) {
        (self.place.motion, self.place.poll, self.place.playhead) =
            (Motion::Following, None, self.end());
    }

    pub fn seek(&mut self, t: f64) {
        self.leave_live();
        (self.place.poll, self.has_chosen, self.place.motion) = (None, true, Motion::Still);
        self.place.playhead = t.clamp(0.0, self.extent());
        self.keep_playhead_visible();
    }

    fn keep_playhead_visible(&mut self) {
        let axis = self.axis();
        if !axis.shows(self.place.playhead) {
            self.place.zoom = Some(axis.shifted(self.place.playhead - axis.time_from_x(0.1)));
        }
    }

    /// As the user's own choice.
    pub fn choose(&mut self, selection: Selection) {
        self.leave_live();
        self.has_chosen = true;
        self.set_trial(None);
        if self.place.panel == Panel::Cache || Panel::of(Some(selection)) == Panel::Cache {
            self.place.panel = Panel::of(Some(selection));
        }
        self.select(selection);
    }

    pub fn select(&mut self, selection: Selection) {
        self.anchor(selection, None);
        self.bring_into_view();
    }

    fn anchor(&mut self, selection: Selection, poll: Option<usize>) {
        if self.place.selection.replace(selection) != Some(selection) {
            self.place.range = None;
        }
        (self.place.poll, self.place.motion) = (poll, Motion::AtSelection);
        (self.reveals_selection, self.is_place_unchecked) = (true, false);
        self.keep_to_selection();
    }

    pub(super) fn bring_into_view(&mut self) {
        let span = self
            .recording
            .as_ref()
            .zip(self.place.selection)
            .and_then(|(it, entry)| it.span(entry));
        let Some((from, to)) = span else { return };
        let (axis, span) = (self.axis(), ((to - from) * 1.8).max(USUAL_SPAN_MS));
        if !axis.shows(from) || !axis.shows(to) || axis.span() > span * 3.0 {
            let middle = f64::midpoint(from, to);
            let (from, to) = (middle - span / 2.0, middle + span / 2.0);
            self.place.zoom = Some(Axis { from: from.round(), to: to.round() });
        }
        self.keep_playhead_visible();
    }

    /// A poll that the wait no longer has is let go of.
    pub(super) fn keep_to_selection(&mut self) {
        let Some((recording, selection)) = self.recording.as_ref().zip(self.place.selection) else {
            return;
        };
        let result = self.step().and_then(|step| recording.result(step));
        if let Some(result) = result.filter(|_| !recording.outline.is_streaming) {
            self.place.poll.take_if(|poll| *poll >= result.polled().polls.len());
        }
        if self.place.motion == Motion::AtSelection {
            self.place.playhead = recording.moment(selection, self.place.poll).unwrap_or(0.0);
        }
    }

    pub fn is_at_wait_end(&self) -> bool {
        self.place.motion == Motion::AtSelection
            && self.place.poll.is_none()
            && self.step().is_some()
    }

    pub fn choose_poll(&mut self, step: usize, poll: usize) {
        self.leave_live();
        self.has_chosen = true;
        self.anchor(Selection::Step(step), Some(poll));
        self.keep_playhead_visible();
        if self.place.panel != Panel::Tune {
            self.place.panel = Panel::Why;
        }
        if !self.place.view.compares() {
            self.place.view = View::SideBySide;
        }
    }

    /// Those that the timeline draws, each with its step and its number. A step that did not wait
    /// has those of its what-if while it is selected.
    pub fn polls(&self) -> impl DoubleEndedIterator<Item = (usize, usize, &PollRow)> {
        self.recording.iter().flat_map(|it| it.results.iter().flatten()).flat_map(|result| {
            let wait =
                if self.step() == Some(result.step) { result.polled() } else { &result.shown };
            wait.polls.iter().enumerate().map(|(index, poll)| (result.step, index, poll))
        })
    }

    pub fn step_by(&mut self, unit: Unit, forward: bool) {
        let Some(recording) = &self.recording else { return };
        let now = self.place.playhead;
        let is_beyond = |t: f64| if forward { t > now + 0.01 } else { t < now - 0.01 };
        match unit {
            Unit::Frame => {
                let shown = recording.frames_until(now).len();
                let index = if forward { shown } else { shown.saturating_sub(2) };
                recording
                    .tracks()
                    .frames
                    .get(index)
                    .map(|frame| frame.t)
                    .into_iter()
                    .for_each(|t| self.seek(t));
            }
            Unit::Poll => {
                let polls = self.polls().map(|(step, index, poll)| (step, index, poll.t));
                // What-ifs may overlap, and then the selected step's go first.
                let (own, others): (Vec<_>, Vec<_>) =
                    polls.partition(|it| Some(it.0) == self.step());
                let beyond = |poll: &(usize, usize, f64)| is_beyond(poll.2);
                let next_of = |polls: Vec<_>| match forward {
                    true => polls.into_iter().find(beyond),
                    false => polls.into_iter().rfind(beyond),
                };
                let next = if self.place.poll.is_some() {
                    next_of(own).or_else(|| next_of(others))
                } else {
                    let nearest = [own, others].map(next_of).into_iter().flatten();
                    nearest.min_by(|a, b| (a.2 - now).abs().total_cmp(&(b.2 - now).abs()))
                };
                next.into_iter().for_each(|(step, poll, _)| self.choose_poll(step, poll));
            }
            Unit::Step => {
                let place =
                    recording.entries.iter().position(|&entry| Some(entry) == self.place.selection);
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
        let was_moving = matches!(self.place.motion, Motion::Playing(_) | Motion::Following);
        self.seek(if !was_moving && self.place.playhead >= self.end() {
            0.0
        } else {
            self.place.playhead
        });
        if !was_moving {
            self.place.motion = Motion::Playing(None);
        }
    }

    pub fn change_speed(&mut self, by: isize) {
        let place = SPEEDS.iter().position(|&speed| speed == self.place.speed).unwrap_or(0);
        self.place.speed = SPEEDS[place.saturating_add_signed(by).min(SPEEDS.len() - 1)];
    }

    /// Called for each frame of the display. Says whether it needs another.
    pub fn advance(&mut self, now: f64) -> bool {
        let Motion::Playing(last) = self.place.motion else { return false };
        self.place.playhead += last.map_or(0.0, |last| now - last) * self.place.speed;
        self.place.motion = Motion::Playing(Some(now));
        if self.place.playhead >= self.end() {
            self.place.playhead = self.end();
            self.place.motion = if self.is_growing() { Motion::Following } else { Motion::Still };
        }
        self.keep_playhead_visible();
        true
    }
}
