//! Tells the worker what the user is looking at.

use stillframe_core::{diagnose::Basis, geometry::Rect, timeline::ImageId};
use stillframe_messages::{Focus, FrameRow, Job, Overlay, Request, Scene, Shot};

use crate::model::{
    Model, Motion, Panel,
    session::ShownSession,
    stage::{Against, View},
};

impl Model {
    pub fn send_focus(&mut self) {
        let focus =
            self.recording.as_ref().map_or_else(Focus::default, |recording| self.focus(recording));
        if focus != self.sent_focus {
            self.sources.send(Request::Focus(Box::new(focus.clone())));
            self.sent_focus = focus;
        }
    }

    fn focus(&self, recording: &ShownSession) -> Focus {
        let axis = self.axis();
        let lacking = recording
            .filmstrip
            .iter()
            .rev()
            .filter(|image| !recording.thumbnails.contains_key(image));
        let uncompared = self.place.compared.clone().filter(|_| self.comparison().is_none());
        let job = match (self.place.panel, &self.job) {
            _ if uncompared.is_some() => uncompared.map(Job::Compare),
            (Panel::Why, _) => {
                let step = self.step().filter(|&step| self.shows_rule() && !self.is_waiting(step));
                step.map(|_| Job::Fragility)
            }
            (Panel::Tune, None) => Some(Job::Code(self.tuned_runs())),
            (Panel::Runs, None) => (self.suite.runs() > 1).then_some(Job::Ranking),
            (_, job) => job.clone(),
        };
        Focus {
            session: Some(recording.key.clone()),
            visit: self.visits,
            settings: self.settings().clone(),
            viewpoint: self.viewpoint(),
            is_on_suite: self.place.is_on_suite,
            step: self.step().filter(|_| !self.place.is_on_suite),
            visible: (axis.from, axis.to),
            stopped: self.is_analysis_stopped,
            is_dragging: self.is_dragging,
            scene: self.scene(recording),
            thumbnails: lacking.copied().collect(),
            jobs_asked: self.jobs_asked,
            job: job.filter(|_| !self.is_analysis_stopped),
        }
    }

    fn scene(&self, recording: &ShownSession) -> Scene {
        let shot = |image: ImageId| Shot { session: recording.key.clone(), image };
        let frame = recording.frame_at(self.place.playhead);
        let view = self.view();
        let mut scene = Scene {
            current: frame.map(|frame| shot(frame.image())),
            shows_earlier: matches!(view, View::Slider | View::SideBySide),
            shown_width: Some(self.stage.fitted_width)
                .filter(|&width| width > 0 && self.place.camera.is_none()),
            lossy: frame.is_some_and(|frame| frame.is(FrameRow::LOSSY)),
            screen: recording.screen_at(self.place.playhead),
            ..Scene::default()
        };
        let mut cached_box = None;
        if let Some(cached) = self.boxing_on() {
            return Scene { current: Some(cached.clone()), shows_earlier: false, ..scene };
        } else if view == View::Runs {
            let other = self.comparison().and_then(|it| {
                let image = it.tracks.frame_at(self.other_run_time().1)?.image();
                Some(Shot { session: it.other.clone(), image })
            });
            return Scene { earlier: other, shows_earlier: true, ..scene };
        } else if let Some(trial) = self.trial() {
            (scene.earlier, scene.is_trial, cached_box) =
                (Some(trial.cached.clone()), true, trial.element);
        } else if let Some(lookup) = self.lookup().filter(|_| self.shows_lookup()) {
            scene.current = lookup.image.map(shot).or(scene.current);
            if let Some(entry) = &lookup.entry {
                let session = recording.cache_sessions.get(entry.session).cloned();
                scene.earlier = session.map(|session| Shot { session, image: entry.image });
                cached_box = entry.rect;
            }
        } else if let Some(poll) = self.shown_poll() {
            scene.current = poll.image.map(shot).or(scene.current);
            let compared = match self.place.against {
                Against::Previous => poll.previous.or(poll.baseline),
                _ => self.compared_with(recording),
            };
            (scene.earlier, scene.shrunk) = (compared.map(shot), self.place.shrunk);
        } else {
            scene.current = self.end_of_what_if().map(shot).or(scene.current);
            (scene.earlier, scene.shrunk) =
                (self.compared_with(recording).map(shot), self.place.shrunk);
        }
        let found =
            self.cache_case().and_then(|(measured, verdict)| Some((verdict.place?, measured.size)));
        let matched = |cached: Rect| {
            found.as_ref().map_or(cached, |(place, size)| place.rect.rescaled(*size, scene.screen))
        };
        scene.element = cached_box.map(|cached| (cached, matched(cached)));
        scene.overlay = match view {
            View::Diff => Some(Overlay::Diff),
            View::Scores => {
                Some(Overlay::Scores { scale: found.map_or(1.0, |(place, _)| place.scale) })
            }
            View::Motion => {
                let (from, to) = self.motion_range();
                Some(Overlay::Motion {
                    from: recording.recorded_time(from),
                    to: recording.recorded_time(to),
                })
            }
            _ => None,
        };
        scene
    }

    /// Whether the playhead is still at the selected lookup.
    pub fn shows_lookup(&self) -> bool {
        self.lookup().is_some_and(|lookup| (lookup.t - self.place.playhead).abs() < 1.0)
    }

    /// A what-if that outlasts the next input never saw what that input did.
    fn end_of_what_if(&self) -> Option<ImageId> {
        let wait =
            self.shown_wait().filter(|it| it.basis == Basis::Simulated && self.is_at_wait_end());
        let next = self.recording.as_ref()?.outline.steps.get(self.step()? + 1)?;
        wait?.polls.last()?.image.filter(|_| self.place.playhead > next.input_at)
    }

    pub fn offers_view(&self, view: View) -> bool {
        match view {
            View::Scores => self.has_element(),
            View::Runs => self.place.compared.is_some(),
            _ => true,
        }
    }

    pub fn view(&self) -> View {
        if self.offers_view(self.place.view) { self.place.view } else { View::Frame }
    }

    fn has_element(&self) -> bool {
        let looked_up = self
            .lookup()
            .filter(|_| self.shows_lookup())
            .and_then(|lookup| lookup.entry.as_ref()?.rect);
        self.trial().and_then(|trial| trial.element).or(looked_up).is_some()
    }

    fn compared_with(&self, recording: &ShownSession) -> Option<ImageId> {
        let step = self
            .step()
            .and_then(|step| Some((recording.outline.steps.get(step)?.t, recording.result(step))));
        let frame = match (self.place.against, step) {
            (Against::Before, Some((t, _))) => {
                let recorded = self.polled_wait().and_then(|wait| wait.polls.first()?.baseline);
                return recorded.or_else(|| Some(recording.frame_at(t - 0.001)?.image()));
            }
            (Against::Ready, Some((t, Some(result)))) => {
                recording.frame_at(t + result.ready.1.unwrap_or(result.ready.0))
            }
            // The boxes of a moving picture would only flicker.
            _ if self.view() == View::Frame && self.place.motion == Motion::Following => None,
            _ => recording.frame_before(self.place.playhead),
        };
        frame.map(FrameRow::image)
    }

    /// The marked range, else the selected step, else all that is visible.
    pub fn motion_range(&self) -> (f64, f64) {
        let step = self.step().and_then(|step| self.recording.as_ref()?.stretch(step));
        self.place.range.or(step).unwrap_or_else(|| (self.axis().from, self.axis().to))
    }
}
