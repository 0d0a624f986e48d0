//! A session that a live source is still adding to.

use std::{cell::RefCell, rc::Rc};

use js_sys::Date;
use stillframe_core::{geometry::Size, pixels, timeline::Resize};
use stillframe_messages::Key;
use stillframe_session::{Files, Packer, Record, Session, Thinner, record};

use crate::{
    browser::{
        self,
        journal::{Journal, KEPT, SCRATCH},
    },
    library::{OpenSession, Origin},
    workspace,
};

/// Its image, and its record without a path.
type UnsavedFrame = (Vec<u8>, record::Frame);

/// Writes to a session that is growing, and to its journal.
#[derive(Clone)]
pub struct LiveRecording {
    pub key: Key,
    /// The wall clock at `t = 0`.
    pub epoch: f64,
    journal: Rc<Journal>,
    packer: Rc<RefCell<Packer>>,
    thinner: Rc<RefCell<Thinner<UnsavedFrame>>>,
}

impl LiveRecording {
    fn new(key: Key, epoch: f64, journal: Rc<Journal>) -> Self {
        Self { key, epoch, journal, packer: Rc::default(), thinner: Rc::default() }
    }

    /// A new recording of a live screen.
    pub async fn of_screen(mut header: record::Header) -> Result<Self, String> {
        let now = Date::new(&browser::now().into());
        let clock =
            format!("{:02}:{:02}:{:02}", now.get_hours(), now.get_minutes(), now.get_seconds());
        header.name = format!("{} {clock}", header.name);
        header.started_at = Some(now.to_iso_string().into());
        header.producer = Some(concat!("stillframe ", env!("CARGO_PKG_VERSION")).into());
        Self::start(header, None).await
    }

    /// A copy of something that has the name `key`; without one, the only copy.
    pub async fn start(header: record::Header, key: Option<Key>) -> Result<Self, String> {
        let journal = Journal::create(if key.is_some() { SCRATCH } else { KEPT }).await;
        let name = journal.name.clone();
        let epoch = header.started_at.as_deref().map_or(f64::NAN, Date::parse);
        let open = OpenSession::new(
            key.unwrap_or(name),
            Session::new(journal.clone()),
            Origin::Journal(journal.clone()),
        );
        let key = workspace::change(|workspace| workspace.library.add(open));
        let recording = Self::new(key, epoch, journal);
        recording.push(Record::Session(Box::new(header)))?;
        Ok(recording)
    }

    /// Carries on with a recording from before a reload, after a gap.
    pub fn resume(key: &Key) -> Option<Self> {
        let recording = workspace::change(|workspace| {
            let open = workspace.library.get(key)?;
            let Origin::Journal(journal) = &open.origin else { return None };
            let epoch = Date::parse(open.session.timeline().started_at.as_deref()?);
            Some(Self::new(key.clone(), epoch, journal.clone()))
        })?;
        recording.break_off().ok()?;
        Some(recording)
    }

    pub fn now(&self) -> f64 {
        browser::now() - self.epoch
    }

    pub fn read<T>(&self, read: impl FnOnce(&Session) -> T) -> Option<T> {
        workspace::change(|workspace| Some(read(&workspace.library.get(&self.key)?.session)))
    }

    pub fn end(&self) -> f64 {
        self.read(|session| session.timeline().end).unwrap_or_default()
    }

    pub fn resolution(&self) -> Size {
        self.read(|session| session.timeline().resolution_at(f64::INFINITY)).unwrap_or_default()
    }

    /// For a file of another recording, whose lines are copied too.
    pub fn copy(&self, file: &[u8]) -> Result<(), String> {
        self.journal.add_image(file).map(drop).map_err(storage_failed)
    }

    /// Stores what is new in a screenshot, and gives the path to put in a record.
    pub fn store(&self, image: &[u8]) -> Result<String, String> {
        let path = Packer::name(image);
        if !self.journal.contains(&path) {
            let file = self.packer.borrow_mut().pack(&path, image);
            self.thinner.borrow_mut().spend(self.now(), file.len());
            let stored = self.journal.add_file(&path, &file);
            stored.inspect_err(|_| _ = self.packer.take()).map_err(storage_failed)?;
        }
        Ok(path)
    }

    pub fn push(&self, record: Record) -> Result<(), String> {
        // A step needs the screen as it was before it.
        let is_urgent = matches!(record, Record::Action(_));
        self.release_frame(if is_urgent { f64::INFINITY } else { self.now() })?;
        self.append(record)
    }

    /// The source has stopped, so the screen is unknown from here.
    pub fn break_off(&self) -> Result<(), String> {
        self.release_frame(f64::INFINITY)?;
        self.append(Record::Gap { t: self.end() })
    }

    /// It is left out if frames take too many bytes. A broken one is kept, to be marked as such.
    pub fn push_frame(&self, image: Vec<u8>, frame: record::Frame) -> Result<(), String> {
        self.release_frame(self.now())?;
        let notes = self.thinner.borrow_mut().hold(frame.t, frame.look, (image, frame));
        notes.into_iter().try_for_each(|note| self.append(note))?;
        self.release_frame(self.now())
    }

    fn release_frame(&self, now: f64) -> Result<(), String> {
        let Some((image, frame)) = self.thinner.borrow_mut().release(now) else { return Ok(()) };
        if let Ok(pixels::Header { size, .. }) = pixels::Header::read(&image)
            && size != self.resolution()
        {
            self.append(Record::Resize(Resize { t: frame.t, resolution: size }))?;
        }
        self.append(Record::Frame(record::Frame { image: self.store(&image)?, ..frame }))
    }

    fn append(&self, record: Record) -> Result<(), String> {
        let record = record.checked()?;
        self.journal.add_record(&record).map_err(storage_failed)?;
        workspace::change(|workspace| {
            workspace.library.get_mut(&self.key).ok_or("It was closed.")?.push(record)
        })
    }
}

fn storage_failed(error: std::io::Error) -> String {
    format!("The browser can store no more ({error}). Save this recording, and close others.")
}
