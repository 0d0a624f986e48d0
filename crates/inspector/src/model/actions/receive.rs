//! Takes in what the worker says.

use stillframe_messages::{Event, JobResult, Update};

use crate::{
    browser::download,
    model::{Model, Motion, Selection, stage::View},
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
                self.suite.list(&library);
                self.library = library;
                self.rest_if_ended();
            }
            Event::Restored => self.launch(),
            Event::Opened(keys) => self.finish_opening(keys),
            Event::TestArrived { key, is_running } => self.greet_test(key, is_running),
            Event::Connection(connection) => self.follow_connection(connection),
            Event::Overview(test, keys, overview) => {
                self.suite.overviews.insert(test, (keys, *overview));
            }
            Event::Saved(key, zip) => {
                let name = self.listing_of(&key).map_or("session", |it| &it.name);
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
                if let Some(score) = painted.facts.score_at_box.filter(|_| self.trial().is_some())
                    && painted.scene.current != self.stage.scene.current
                {
                    let scores = &mut self.cache.scores;
                    scores.push(score);
                    scores.drain(..scores.len().saturating_sub(TRIAL_SCORES));
                }
                self.stage.show(*painted);
            }
            Event::Trial(measured) => self.cache.measured = Some(*measured),
            Event::Session(key, update) if Some(&key) == self.key() => self.apply(update),
            Event::Session(..) => {}
        }
    }

    fn apply(&mut self, update: Update) {
        let Some(recording) = &mut self.recording else { return };
        let is_drawn = !matches!(update, Update::Report(_));
        recording.revision += u64::from(is_drawn);
        match update {
            Update::Outline(outline) => {
                let steps_before = recording.outline.steps.len();
                recording.set_outline(*outline);
                let steps = recording.outline.steps.len();
                if !self.is_place_unchecked {
                    self.place.selection.take_if(|it| recording.start(*it).is_none());
                }
                if steps > steps_before && self.place.motion == Motion::Following {
                    (self.place.selection, self.place.range) =
                        (Some(Selection::Step(steps - 1)), None);
                    self.reveals_selection = true;
                }
            }
            // These follow each outline.
            Update::Tracks(tracks) => {
                recording.set_tracks(tracks);
                self.arrive();
                self.try_screenshots();
                if self.place.motion == Motion::Following {
                    self.place.playhead = self.end();
                }
            }
            Update::Results(results) => {
                recording.set_results(results);
                self.keep_to_selection();
            }
            Update::Report(report) => recording.report = Some(*report),
            Update::Opening(step) => {
                recording.opening = Some(step);
                let is_free = !self.has_chosen && self.place.trial.is_none();
                if is_free && self.place.motion != Motion::Following {
                    self.select(Selection::Step(step));
                }
            }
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
                JobResult::Comparison(comparison) => recording.comparison = Some(comparison),
                JobResult::Ranking(ranking) => recording.ranking = Some(ranking),
            },
        }
    }

    /// Two screenshots that were dropped on the Cache panel make a trial.
    fn try_screenshots(&mut self) {
        let is_due = self.sources.opening == 0;
        let Some(recording) = self.recording.as_ref().filter(|it| it.is_loaded() && is_due) else {
            return;
        };
        if std::mem::take(&mut self.cache.awaits_screenshots) {
            let last = recording.tracks().frames.last().map_or(0.0, |it| it.t);
            self.cache_frame(0.0);
            self.seek(last);
            self.place.view = View::SideBySide;
        }
    }
}
