//! Takes in what the worker says.

use stillframe_messages::{ConnectionState, Event, JobResult, Update};

use crate::{
    browser::{download, launch::remember_sandbox_recording},
    model::{Dialog, Model, Motion, Selection, stage::View},
};

/// How many scores a trial's chart keeps.
const TRIAL_SCORES: usize = 120;

impl Model {
    pub fn receive(&mut self, event: Event) {
        match event {
            Event::Ready => self.sources.worker.mark_ready(),
            Event::Crashed(why) => self.recover(&why),
            Event::Notice(notice) => self.notify(notice.severity, notice.message),
            Event::Library(library) => {
                self.library = library;
                self.rest_if_ended();
            }
            Event::Restored => self.launch(),
            Event::Opened { best, count } => self.finish_opening(best, count),
            Event::TestArrived { key, is_running } => {
                // It never takes the user away from something that they are studying.
                if self.awaited.as_ref() == Some(&key) {
                    self.show_session(key);
                } else if is_running
                    && !self.has_chosen
                    && self.awaited.is_none()
                    && self.listing().is_none_or(|it| !it.streaming)
                {
                    self.show_session(key);
                    self.go_live();
                }
            }
            Event::Connection(connection) => {
                let is_new = connection.state == ConnectionState::Live
                    && self.connection.state == ConnectionState::Connecting;
                self.connection = connection;
                if let Some(key) = self.connection.session.clone().filter(|_| is_new) {
                    self.dialog.take_if(|dialog| *dialog == Dialog::Connect);
                    if self.sources.is_own_sandbox {
                        remember_sandbox_recording(&key);
                    }
                    // After a reload, the address may name another session or an earlier moment.
                    let is_asked_for = !self.has_chosen
                        && (!self.sources.is_own_sandbox || self.recording.is_none());
                    if is_asked_for || (self.recording.is_none() && self.sources.opening == 0) {
                        self.show_session(key);
                    }
                    if self.is_growing() && !self.has_chosen {
                        self.go_live();
                    }
                }
                self.rest_if_ended();
            }
            Event::Saved(key, zip) => {
                let name = self
                    .library
                    .iter()
                    .find(|listing| listing.key == key)
                    .map_or("session", |it| &it.name);
                let name: String = name
                    .chars()
                    .map(|c| if c.is_alphanumeric() { c } else { '-' })
                    .take(80)
                    .collect();
                download(&zip, &format!("{name}.zip"));
            }
            Event::TestFileKey { file, key } => self.cache.test_file = Some((file, key)),
            Event::Progress(progress) => self.progress = progress,
            Event::Scene(painted) => {
                if let Some((trial, score)) =
                    self.cache.trial.as_mut().zip(painted.facts.score_at_box)
                    && painted.scene.current != self.stage.scene.current
                {
                    trial.scores.push(score);
                    trial.scores.drain(..trial.scores.len().saturating_sub(TRIAL_SCORES));
                }
                self.stage.show(*painted);
            }
            Event::Trial(measured) => {
                if let Some(trial) = &mut self.cache.trial {
                    trial.measured = Some(*measured);
                }
            }
            Event::Session(key, update) if Some(&key) == self.key() => self.apply(update),
            Event::Session(..) => {}
        }
    }

    /// When a recording stops growing, there is nothing left to follow.
    fn rest_if_ended(&mut self) {
        let is_recording = self.connection.state != ConnectionState::Off
            && self.connection.session.as_ref() == self.key();
        let has_ended = self.listing().is_some_and(|listing| !listing.streaming) && !is_recording;
        if self.motion == Motion::Following && has_ended {
            self.motion = Motion::Still;
            self.selection.into_iter().for_each(|selection| self.select(selection));
        }
    }

    fn apply(&mut self, update: Update) {
        let Some(recording) = &mut self.recording else { return };
        let is_drawn = !matches!(update, Update::Report(_) | Update::Findings(_));
        recording.revision += u64::from(is_drawn);
        match update {
            Update::Outline(outline) => {
                let (was_loaded, steps_before) =
                    (recording.is_loaded(), recording.outline.steps.len());
                recording.set_outline(*outline);
                self.selection.take_if(|selection| recording.entry(*selection).is_none());
                let steps = recording.outline.steps.len();
                if steps > steps_before && self.motion == Motion::Following {
                    (self.selection, self.reveals_selection) =
                        (Some(Selection::Step(steps - 1)), true);
                }
                self.sources.is_arriving |= !was_loaded;
            }
            Update::Tracks(tracks) => {
                recording.tracks = tracks;
                if std::mem::take(&mut self.sources.is_arriving) {
                    self.arrive();
                }
                if self.motion == Motion::Following {
                    self.playhead = self.end();
                }
            }
            Update::Results(results) => {
                for result in results {
                    if let Some(slot) = recording.results.get_mut(result.step) {
                        *slot = Some(result);
                    }
                }
                self.keep_to_wait_end();
            }
            Update::Report(report) => recording.report = Some(*report),
            Update::Opening(step)
                if !self.has_chosen
                    && self.motion != Motion::Following
                    && self.cache.trial.is_none() =>
            {
                self.select(Selection::Step(step));
            }
            Update::Opening(_) => {}
            Update::Thumbnail(image, bitmap) => recording.keep_thumbnail(image, bitmap),
            Update::Lookups(lookups, sessions, advice) => {
                (recording.lookups, recording.cache_sessions, recording.advice) =
                    (lookups, sessions, Some(*advice));
            }
            Update::Bursts(bursts) => recording.bursts = bursts,
            Update::Findings(findings) => recording.findings = *findings,
            Update::JobResult(result) => match *result {
                JobResult::Fragility(step, fragility) => {
                    recording.fragility = Some((step, fragility))
                }
                JobResult::Odds(step, odds) => recording.odds = odds.map(|odds| (step, odds)),
                JobResult::Tuning(tuning) => (recording.tuning, self.job) = (Some(*tuning), None),
                JobResult::Code(code) => recording.code = Some(code),
                JobResult::Comparison(comparison) => {
                    (recording.comparison, self.job) = (Some(comparison), None)
                }
                JobResult::Ranking(keys, steps) => recording.ranking = Some((keys, steps)),
            },
        }
    }

    /// Where a session opens, before it is analysed.
    fn arrive(&mut self) {
        let Some(recording) = &self.recording else { return };
        if std::mem::take(&mut self.cache.awaits_screenshots) {
            (self.playhead, self.stage.view) =
                (recording.tracks.frames.last().map_or(0.0, |it| it.t), View::SideBySide);
            return self.start_trial(0.0, None);
        }
        if self.motion == Motion::Following {
            return;
        }
        let failed_at = recording.outline.failure.as_ref().map_or(0.0, |failure| failure.t);
        let likely =
            recording.outline.steps.partition_point(|step| step.t <= failed_at).saturating_sub(1);
        let first = (!recording.outline.steps.is_empty()).then_some(Selection::Step(likely));
        let (addressed, poll, panel) = (self.playhead, self.poll, self.panel);
        if let Some(selection) = self.selection.or(first) {
            self.select(selection);
        }
        if addressed > 0.0 {
            self.seek(addressed);
            (self.poll, self.panel) = (poll, panel);
        }
    }
}
