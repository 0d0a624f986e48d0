//! The open sessions.

use std::{collections::HashMap, rc::Rc};

use stillframe_core::{
    diagnose::Analyser,
    frames::Frames,
    settings::{Settings, StepSettings},
    step::test_name,
};
use stillframe_messages::{Edit, Event, Key, Listing};
use stillframe_session::{Record, RecordingPath, Session, record};

use crate::{
    analysis::pace::Paced,
    browser::{download, input_files::InputFiles, journal::Journal, post},
};

/// Five frames of 1920x1080.
const DECODED_BYTES: usize = 40 << 20;
const MEASURED_BYTES: usize = 80 << 20;

pub enum Origin {
    Files(Rc<InputFiles>, RecordingPath),
    Journal(Rc<Journal>),
}

pub struct OpenSession {
    pub key: Key,
    pub session: Session,
    pub origin: Origin,
    pub analyser: Analyser,
    /// Goes up whenever earlier results no longer apply.
    pub edition: u32,
    /// The earliest time that was added to since the analysis last asked.
    pub grown_from: Option<f64>,
    pub streaming: bool,
    unsaved: bool,
    /// Its journal could not take the latest edit.
    is_journal_behind: bool,
}

fn analyser(session: &Session) -> Analyser {
    Analyser::new(Frames::new(Rc::new(Paced(session.images())), DECODED_BYTES), MEASURED_BYTES)
}

impl OpenSession {
    pub fn new(key: Key, session: Session, origin: Origin) -> Self {
        let analyser = analyser(&session);
        let mut open = Self {
            key,
            session,
            origin,
            analyser,
            edition: 0,
            grown_from: None,
            streaming: false,
            unsaved: false,
            is_journal_behind: false,
        };
        open.unsaved = open.is_only_copy();
        open
    }

    pub fn is_run(&self) -> bool {
        let timeline = self.session.timeline();
        !timeline.actions.is_empty() || !timeline.lookups.is_empty()
    }

    /// Where it can be opened again, unless it has been edited or another of its pages was chosen.
    pub fn as_in_its_files(&self) -> Option<(&Rc<InputFiles>, &RecordingPath)> {
        let Origin::Files(files, recording) = &self.origin else { return None };
        (self.edition == 0).then_some((files, recording))
    }

    fn is_only_copy(&self) -> bool {
        matches!(&self.origin, Origin::Journal(journal) if journal.is_only_copy())
    }

    fn outlives_reload(&self) -> bool {
        !self.is_journal_behind
            && matches!(&self.origin, Origin::Journal(journal) if journal.outlives_reload())
    }

    pub fn push(&mut self, record: Record) -> Result<(), String> {
        let t = record.t().unwrap_or(0.0);
        self.grown_from = Some(self.grown_from.map_or(t, |from| from.min(t)));
        self.unsaved |=
            self.is_only_copy() && !matches!(record, Record::End(_) | Record::Gap { .. });
        self.session.push(record)
    }

    /// For any change other than growth.
    pub fn rewrite(
        &mut self,
        change: impl FnOnce(&mut Session) -> Result<(), String>,
    ) -> Result<(), String> {
        change(&mut self.session)?;
        self.edition += 1;
        let Origin::Journal(journal) = &self.origin else { return Ok(()) };
        let header = self.session.header().cloned().map(|header| Record::Session(Box::new(header)));
        let timed = self.session.records().iter().filter(|record| record.t().is_some());
        let replaced = journal.replace_records(header.iter().chain(timed));
        self.is_journal_behind = replaced.is_err();
        replaced.map_err(|error| {
            format!(
                "The browser could not store this change ({error}). Save the recording to keep it."
            )
        })
    }

    pub fn replace(&mut self, session: Session) {
        (self.analyser, self.session) = (analyser(&session), session);
        self.unsaved = false;
        self.edition += 1;
    }

    pub async fn discard(self) {
        if let Origin::Journal(journal) = self.origin {
            journal.delete().await.ok();
        }
    }
}

#[derive(Default)]
pub struct Library {
    pub sessions: Vec<OpenSession>,
    places: HashMap<Key, usize>,
    changes: u32,
}

impl Library {
    /// Goes up whenever a session comes, goes or is edited.
    pub fn editions(&self) -> u32 {
        self.changes + self.sessions.iter().map(|open| open.edition).sum::<u32>()
    }

    pub fn get(&self, key: &Key) -> Option<&OpenSession> {
        self.sessions.get(*self.places.get(key)?)
    }

    pub fn get_mut(&mut self, key: &Key) -> Option<&mut OpenSession> {
        self.sessions.get_mut(*self.places.get(key)?)
    }

    /// Starts to read the sessions that are next, while the one at hand is judged.
    pub fn prefetch<'a>(&self, next: impl IntoIterator<Item = &'a Key>) {
        let mut next = next.into_iter().filter_map(|key| self.get(key)).peekable();
        let Some(Origin::Files(files, _)) = next.peek().map(|&open| &open.origin) else { return };
        files.prefetch(next.flat_map(|open| open.session.images().paths().collect::<Vec<_>>()));
    }

    /// Gives its key, which is numbered where another session has it already.
    pub fn add(&mut self, mut open: OpenSession) -> Key {
        let numbered = (2..).map(|number| format!("{} ({number})", open.key));
        let free =
            [open.key.clone()].into_iter().chain(numbered).find(|key| self.get(key).is_none());
        let key = free.unwrap_or_default();
        open.key.clone_from(&key);
        self.places.insert(key.clone(), self.sessions.len());
        self.sessions.push(open);
        self.changes += 1;
        key
    }

    pub fn remove(&mut self, key: &Key) -> Option<OpenSession> {
        let index = self.places.remove(key)?;
        self.places.values_mut().filter(|place| **place > index).for_each(|place| *place -= 1);
        self.changes += self.sessions[index].edition + 1;
        Some(self.sessions.remove(index))
    }

    /// Each session has a budget of its own, so only the one in focus keeps its pixels.
    pub fn release_all(&mut self) {
        self.sessions.iter_mut().for_each(|open| open.analyser.meter.release());
    }

    /// The overrides that fit no step of any session.
    pub fn unmatched_overrides<'a>(&self, settings: &'a Settings) -> Vec<&'a StepSettings> {
        let mut left: Vec<_> = settings.steps.iter().collect();
        for open in &self.sessions {
            let unmatched = settings.unmatched_overrides(open.session.timeline());
            left.retain(|it| unmatched.contains(it));
        }
        left
    }

    pub fn set_streaming(&mut self, key: &Key, streaming: bool) {
        if let Some(open) = self.get_mut(key) {
            open.streaming = streaming;
            open.grown_from.get_or_insert(open.session.timeline().end);
        }
    }

    pub fn listings(&self) -> Vec<Listing> {
        let listing = |open: &OpenSession| {
            let timeline = open.session.timeline();
            Listing {
                key: open.key.clone(),
                name: timeline.name.clone(),
                test: test_name(timeline),
                started_at: timeline.started_at.clone(),
                attempt: timeline.attempt,
                page: timeline.page,
                passed: timeline.passed.or(timeline.failure.as_ref().map(|_| false)),
                steps: timeline.actions.len() + timeline.lookups.len(),
                streaming: open.streaming,
                unsaved: open.unsaved,
                stored: open.outlives_reload(),
            }
        };
        self.sessions.iter().map(listing).collect()
    }

    pub fn edit(&mut self, key: &Key, edit: Edit) -> Result<(), String> {
        let Some(open) = self.get_mut(key) else { return Ok(()) };
        open.unsaved = true;
        open.rewrite(|session| match edit {
            Edit::AddSteps(times) => times.into_iter().try_for_each(|t| {
                session
                    .add_action(record::Action {
                        t,
                        command: "action".into(),
                        ..Default::default()
                    })
                    .map(drop)
            }),
            Edit::MoveStep(step, t) => session.move_action(step, t).map(drop),
            Edit::RemoveStep(step) => {
                session.remove_action(step);
                Ok(())
            }
        })
    }

    pub fn save(&mut self, key: &Key) -> Result<(), String> {
        let Some(open) = self.get_mut(key) else { return Ok(()) };
        let zip =
            download::zip(&open.session).map_err(|error| format!("Nothing was saved: {error}."))?;
        open.unsaved = false;
        post(&Event::Saved(key.clone(), zip));
        Ok(())
    }
}
