//! Changing the session on show: its marked steps, and its page.

use stillframe_messages::{Edit, Request, Severity};

use crate::model::{Dialog, Model, Motion, Selection, place::Place, session::ShownSession};

impl Model {
    /// Marks an action at the playhead, or moves the one given there.
    pub fn mark_step(&mut self, moved: Option<usize>) {
        let Some(recording) = &self.recording else { return };
        let t = recording.recorded_time(self.place.playhead);
        let mut steps = recording.outline.steps.iter().enumerate();
        let around = steps.find(|(index, step)| {
            let until =
                if self.is_waiting(*index) { Some(f64::INFINITY) } else { step.waited_until };
            until.is_some_and(|until| (step.input_at..=until).contains(&t))
        });
        match around {
            Some((_, step)) => {
                let title = format!("{} {}", step.command, step.label);
                let fact = format!(
                    "The test was waiting after “{}” then, so it cannot have acted.",
                    title.trim()
                );
                self.notify(Severity::Warning, format!("{fact} Move the playhead past that wait."));
            }
            None => {
                self.edit(moved.map_or(Edit::AddSteps(vec![t]), |step| Edit::MoveStep(step, t)))
            }
        }
    }

    pub fn edit(&mut self, edit: Edit) {
        let Some(listing) = self.listing() else { return };
        let (is_stored, request) =
            (listing.stored, Request::Edit(listing.key.clone(), edit.clone()));
        if is_stored {
            self.sources.send(request)
        } else {
            self.sources.send_and_remember(request)
        }
        let Some(recording) = &mut self.recording else { return };
        let earlier = |t: f64| {
            recording.outline.steps.iter().enumerate().filter(move |(_, step)| step.t <= t)
        };
        let step = match edit {
            Edit::AddSteps(times) => times.first().map(|&t| earlier(t).count()),
            Edit::MoveStep(moved, t) => Some(earlier(t).filter(|(step, _)| *step != moved).count()),
            Edit::RemoveStep(_) => None,
        };
        (self.place.selection, self.place.poll) = (step.map(Selection::Step), None);
        (recording.report, recording.comparison) = (None, None);
        if self.place.motion != Motion::Following {
            (self.place.motion, self.has_chosen) = (Motion::Still, true);
        }
    }

    pub fn choose_page(&mut self, page: usize) {
        let question = Some(Dialog::ConfirmPage(page));
        if self.listing().is_some_and(|listing| listing.unsaved) && self.dialog != question {
            self.dialog = question;
            return;
        }
        self.dialog = None;
        if let Some(key) = self.key().cloned() {
            self.sources.send_and_remember(Request::ChoosePage(key.clone(), page));
            self.recording = Some(ShownSession::new(key.clone()));
            self.enter(Place { page: Some(page), ..self.place.in_run(key) });
        }
    }
}
