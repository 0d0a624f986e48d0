//! A session folder in the browser's private storage, so that a live recording takes no memory
//! and outlives a reload.
//!
//! One file holds the images, each after a head that gives its length and path. Two files take
//! turns to hold the lines, so that a rewrite never touches the only copy, and the length of a
//! third says whose turn it is. An open journal is locked against other tabs.

use std::{cell::RefCell, collections::HashMap, io, rc::Rc};

use js_sys::{Date, IteratorNext, Math, Reflect};
use stillframe_messages::Severity;
use stillframe_session::{Files, Reader, Record, content_name};
use wasm_bindgen::JsValue;
use web_sys::{FileSystemDirectoryHandle, FileSystemGetDirectoryOptions, FileSystemRemoveOptions};

use super::{
    error_text,
    files::{ReadAt, Stretch, missing},
    notify, resolve, scope,
    spool::Spool,
};

/// Starts the name of a journal that holds the only copy of its recording.
pub const KEPT: &str = "live-";
/// Starts the name of one that can be had again from a file or a recorder.
pub const SCRATCH: &str = "scratch-";

const LINES: &str = "session.jsonl";
/// Four bytes of length, then the path, padded with spaces.
const HEAD_BYTES: usize = 36;

pub struct Journal {
    pub name: String,
    slots: [Rc<Spool>; 2],
    /// Empty while the first slot holds the lines.
    turn: Rc<Spool>,
    images: Rc<Spool>,
    /// The start and length of each image.
    places: RefCell<HashMap<String, (u64, u64)>>,
}

/// The folder of all journals. Other apps may share this origin's storage.
async fn shelf() -> Result<FileSystemDirectoryHandle, JsValue> {
    let navigator = scope().navigator();
    if !Reflect::has(&navigator, &"storage".into())? {
        return Err("this page is not in a secure context".into());
    }
    subfolder(&resolve(navigator.storage().get_directory()).await?, "stillframe").await
}

async fn subfolder(
    parent: &FileSystemDirectoryHandle,
    name: &str,
) -> Result<FileSystemDirectoryHandle, JsValue> {
    let create = FileSystemGetDirectoryOptions::new();
    create.set_create(true);
    resolve(parent.get_directory_handle_with_options(name, &create)).await
}

impl Journal {
    pub async fn names() -> Result<Vec<String>, JsValue> {
        let (keys, mut names) = (shelf().await?.keys(), Vec::new());
        loop {
            let next: IteratorNext = resolve(keys.next()?).await?;
            match next.value().as_string() {
                Some(name) => names.push(name),
                None => return Ok(names),
            }
        }
    }

    /// Makes it if it is not there. Fails while another tab has it.
    pub async fn open(name: &str) -> Result<Self, JsValue> {
        let folder = subfolder(&shelf().await?, name).await?;
        let slots = [Spool::open(&folder, LINES).await?, Spool::open(&folder, "rewritten").await?];
        let (turn, images) =
            (Spool::open(&folder, "turn").await?, Spool::open(&folder, "images").await?);
        let journal = Self { name: name.into(), slots, turn, images, places: RefCell::default() };
        journal.find_images().map_err(|error| error.to_string())?;
        Ok(journal)
    }

    /// An empty one, whose name starts with `kind`. It is in memory if the browser will not store it.
    pub async fn create(kind: &str) -> Rc<Self> {
        let name =
            format!("{kind}{:x}{:04x}", Date::now() as u64, (Math::random() * 65536.0) as u32);
        Rc::new(Self::open(&name).await.unwrap_or_else(|error| {
            let why = error_text(&error);
            let advice = "It is held in memory, so save it before you reload.";
            notify(
                Severity::Warning,
                format!("The browser will not store this recording ({why}). {advice}"),
            );
            let [first, second, turn, images] = [(); 4].map(|()| Spool::in_memory());
            Self { name, slots: [first, second], turn, images, places: RefCell::default() }
        }))
    }

    pub fn is_only_copy(&self) -> bool {
        self.name.starts_with(KEPT)
    }

    pub fn outlives_reload(&self) -> bool {
        self.is_only_copy() && self.images.is_in_storage()
    }

    fn current_slot(&self) -> usize {
        usize::from(self.turn.length() > 0)
    }

    fn lines(&self) -> &Rc<Spool> {
        &self.slots[self.current_slot()]
    }

    fn find_images(&self) -> io::Result<()> {
        let (mut whole, mut head) = (0, [0; HEAD_BYTES]);
        while whole + HEAD_BYTES as u64 <= self.images.length() {
            self.images.read_at(whole, &mut head)?;
            let length = u64::from(u32::from_le_bytes([head[0], head[1], head[2], head[3]]));
            let start = whole + HEAD_BYTES as u64;
            if start + length > self.images.length() {
                break;
            }
            let path = String::from_utf8_lossy(&head[4..]).trim_end().into();
            self.places.borrow_mut().insert(path, (start, length));
            whole = start + length;
        }
        self.images.truncate(whole)
    }

    pub fn image_count(&self) -> usize {
        self.places.borrow().len()
    }

    /// Gives the path to put in a record. Equal images are stored once.
    pub fn add_image(&self, bytes: &[u8]) -> io::Result<String> {
        let path = content_name(bytes);
        self.add_file(&path, bytes).map(|()| path)
    }

    pub fn add_file(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        if !self.contains(path) {
            let start = self.images.length() + HEAD_BYTES as u64;
            let padded = format!("{path:<width$}", width = HEAD_BYTES - 4);
            let length = (bytes.len() as u32).to_le_bytes();
            self.images.append(&[&length, padded.as_bytes(), bytes].concat())?;
            self.places.borrow_mut().insert(path.into(), (start, bytes.len() as u64));
        }
        Ok(())
    }

    pub fn add_record(&self, record: &Record) -> io::Result<()> {
        self.lines().append(record.to_line().as_bytes())
    }

    /// After a failure, or a crash in the middle, the old lines still stand.
    pub fn replace_records<'a>(&self, records: impl Iterator<Item = &'a Record>) -> io::Result<()> {
        let lines: String = records.map(Record::to_line).collect();
        let (old, new) = (self.lines(), &self.slots[1 - self.current_slot()]);
        new.truncate(0)?;
        new.append(lines.as_bytes())?;
        new.flush()?;
        if self.current_slot() == 0 { self.turn.append(b"1") } else { self.turn.truncate(0) }?;
        self.turn.flush()?;
        old.truncate(0)
    }

    pub async fn delete(&self) -> Result<(), JsValue> {
        self.slots.iter().chain([&self.turn, &self.images]).for_each(|spool| spool.unlock());
        let whole = FileSystemRemoveOptions::new();
        whole.set_recursive(true);
        resolve::<JsValue>(shelf().await?.remove_entry_with_options(&self.name, &whole)).await?;
        Ok(())
    }
}

impl Files for Journal {
    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.places.borrow().keys().cloned().chain([LINES.into()]).collect())
    }

    fn contains(&self, path: &str) -> bool {
        path == LINES || self.places.borrow().contains_key(path)
    }

    fn open(&self, path: &str) -> io::Result<Reader> {
        if path == LINES {
            return Ok(Stretch::reader(self.lines().clone(), 0, self.lines().length()));
        }
        let (start, length) = *self.places.borrow().get(path).ok_or_else(missing)?;
        Ok(Stretch::reader(self.images.clone(), start, length))
    }
}
