//! The one model that every source becomes.

use std::{mem, rc::Rc};

use serde::{Deserialize, Serialize};
use stillframe_core::{
    pixels,
    timeline::{ImageId, Timeline},
};

use crate::{
    Error, Files, Images, Record,
    index::Index,
    record::{Action, Header},
};

/// One of the pages of a trace that recorded several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub label: String,
    pub frames: usize,
    /// Whether the session shows this page.
    pub shown: bool,
}

/// A recording: its records, the timeline that they make, and its images.
pub struct Session {
    records: Vec<Record>,
    /// The place of the one `end` record.
    end: Option<usize>,
    index: Index,
    images: Rc<Images>,
    pub(crate) pages: Vec<Page>,
}

impl Session {
    /// An empty session, whose images are at the top of `files` or will be put there.
    pub fn new(files: Rc<dyn Files>) -> Self {
        Self::in_folder(files, "")
    }

    fn in_folder(files: Rc<dyn Files>, folder: &str) -> Self {
        let images = Rc::new(Images::new(files, folder));
        Self { records: Vec::new(), end: None, index: Index::default(), images, pages: Vec::new() }
    }

    /// From records that have been checked.
    pub(crate) fn from_records(files: Rc<dyn Files>, folder: &str, records: Vec<Record>) -> Self {
        let mut session = Self { records, ..Self::in_folder(files, folder) };
        session.reindex();
        session.warn_of_missing_images();
        session
    }

    /// Adds a record at any time, or says why no session can hold it. Store its images first.
    /// An `end` moves the earlier one, so a live recording can send one at every tick.
    pub fn push(&mut self, record: Record) -> Result<(), String> {
        self.add(record.checked()?);
        Ok(())
    }

    fn add(&mut self, record: Record) {
        let place = match record {
            Record::Unknown => return,
            Record::End(_) => *self.end.get_or_insert(self.records.len()),
            _ => self.records.len(),
        };
        match (self.records.get_mut(place), record) {
            (Some(Record::End(end)), Record::End(later)) => {
                end.t = end.t.max(later.t);
                end.passed = later.passed.or(end.passed);
                end.outcome = later.outcome.or(end.outcome);
                // A runner's word replaces what was only guessed from the last command.
                end.error = later.error.or(end.error.take().filter(|_| later.outcome.is_none()));
            }
            (_, record) => self.records.push(record),
        }
        self.index.add(&self.records[place], place, &self.images);
    }

    /// Adds a warning, unless a saved copy of this session already came with it.
    pub(crate) fn warn(&mut self, t: f64, message: String) {
        if !self.timeline().warnings.iter().any(|warning| warning.message == message) {
            self.add(Record::warning(t, message));
        }
    }

    pub fn timeline(&self) -> &Timeline {
        &self.index.timeline
    }

    /// The session's `FrameSource` and encoded images. It follows the session as that grows.
    pub fn images(&self) -> Rc<Images> {
        self.images.clone()
    }

    /// In time order when opened, then in the order pushed.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn header(&self) -> Option<&Header> {
        self.records.iter().rev().find_map(|record| match record {
            Record::Session(header) => Some(&**header),
            _ => None,
        })
    }

    /// Says why nothing in it can be judged, where it has steps or lookups but no image to go by.
    pub fn check_has_screen(&self, file: &str) -> Result<(), Error> {
        let timeline = self.timeline();
        let read = |image| {
            pixels::Header::read(&self.images.bytes(image)?)
                .map_err(|it| format!("{}: {it}", self.images.path(image)))
        };
        let images = || (0..self.images.count()).map(ImageId);
        if timeline.actions.is_empty() && timeline.lookups.is_empty()
            || images().any(|image| read(image).is_ok())
        {
            return Ok(());
        }
        let cause = match images().next().and_then(|image| read(image).err()) {
            Some(fault) => format!("none of its images can be read, starting with {fault}"),
            None => "it has steps, but not one frame".into(),
        };
        Err(Error::refused(file, cause, "Nothing can be judged without them."))
    }

    /// The choice that [`crate::open`] takes. Empty unless the source has several pages.
    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    /// Gives the action's index in the timeline.
    pub fn add_action(&mut self, action: Action) -> Result<usize, String> {
        let t = action.t;
        self.push(Record::Action(Box::new(action)))?;
        Ok(self.timeline().actions.partition_point(|action| action.t <= t) - 1)
    }

    /// Gives the action's new index. It leaves behind the baseline and polls of its old time.
    pub fn move_action(&mut self, index: usize, t: f64) -> Result<usize, String> {
        let place = self.index.action_records.get(index);
        let Some(Record::Action(old)) = place.map(|&place| &self.records[place]) else {
            return Err(format!("there is no action {}", index + 1));
        };
        let [called_at, input_at] = [old.called_at, old.input_at].map(|at| Some(at? + (t - old.t)));
        let moved = Action { t, called_at, input_at, id: None, before: None, ..(**old).clone() };
        Record::Action(Box::new(moved.clone())).checked()?;
        self.remove_action(index);
        self.add_action(moved)
    }

    /// Does nothing where there is no such action.
    pub fn remove_action(&mut self, index: usize) {
        if let Some(&place) = self.index.action_records.get(index) {
            self.records.remove(place);
            self.reindex();
        }
    }

    fn reindex(&mut self) {
        // In time order, every record is appended.
        sort(&mut self.records);
        (self.index, self.end) = (Index::default(), None);
        let room = Vec::with_capacity(self.records.len());
        mem::replace(&mut self.records, room).into_iter().for_each(|record| self.add(record));
    }

    fn warn_of_missing_images(&mut self) {
        let total = self.images.count();
        let is_missing: Vec<_> = (0..total).map(|id| self.images.is_missing(ImageId(id))).collect();
        let Some(first) = is_missing.iter().position(|&missing| missing) else { return };
        let count = is_missing.iter().filter(|&&missing| missing).count();
        let mut frames = self.timeline().frames.iter();
        let t =
            frames.find(|frame| is_missing[frame.image.0 as usize]).map_or(0.0, |frame| frame.t);
        let message = format!(
            "{count} of {total} images {} missing, starting with {}. Nothing is known about the \
             screen where they belong.",
            if count == 1 { "is" } else { "are" },
            self.images.path(ImageId(first as u32)),
        );
        self.warn(t, message);
    }
}

/// Into the order of a tidy file. Records with the same time keep their order.
pub(crate) fn sort(records: &mut [Record]) {
    records.sort_by(|a, b| a.rank().total_cmp(&b.rank()));
}
