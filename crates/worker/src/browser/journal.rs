//! A session folder in the browser's private storage, so that a live recording takes no memory
//! and outlives a reload.
//!
//! It is a folder with two files that only grow: the session's lines, and its images, each after
//! a head that gives its length and path. An open journal is locked against other tabs.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    io,
    rc::Rc,
};

use js_sys::{IteratorNext, Reflect};
use stillframe_session::{Files, Reader, Record, content_name};
use wasm_bindgen::JsValue;
use web_sys::{
    FileSystemDirectoryHandle, FileSystemFileHandle, FileSystemGetDirectoryOptions,
    FileSystemGetFileOptions, FileSystemReadWriteOptions, FileSystemRemoveOptions,
    FileSystemSyncAccessHandle,
};

use super::{
    files::{ReadAt, Stretch, io_error, missing},
    resolve, scope,
};

const LINES: &str = "session.jsonl";
/// Four bytes of length, then the path, padded with spaces.
const HEAD_BYTES: usize = 36;

enum Medium {
    Storage(FileSystemSyncAccessHandle),
    /// Where the browser offers no storage, as in some private windows.
    Memory(RefCell<Vec<u8>>),
}

struct Spool {
    medium: Medium,
    length: Cell<u64>,
}

fn at(offset: u64) -> FileSystemReadWriteOptions {
    let options = FileSystemReadWriteOptions::new();
    options.set_at(offset as f64);
    options
}

impl Spool {
    async fn open(folder: &FileSystemDirectoryHandle, name: &str) -> Result<Rc<Self>, JsValue> {
        let create = FileSystemGetFileOptions::new();
        create.set_create(true);
        let file: FileSystemFileHandle =
            resolve(folder.get_file_handle_with_options(name, &create)).await?;
        let handle: FileSystemSyncAccessHandle = resolve(file.create_sync_access_handle()).await?;
        let length = Cell::new(handle.get_size()? as u64);
        Ok(Rc::new(Self { medium: Medium::Storage(handle), length }))
    }

    fn in_memory() -> Rc<Self> {
        Rc::new(Self { medium: Medium::Memory(RefCell::default()), length: Cell::new(0) })
    }

    /// After a failure the length stands, so the next write covers what was half written.
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        match &self.medium {
            Medium::Storage(handle) => {
                let written = handle.write_with_u8_array_and_options(bytes, &at(self.length.get()));
                if written.map_err(io_error)? != bytes.len() as f64 {
                    return Err(io::ErrorKind::StorageFull.into());
                }
            }
            Medium::Memory(held) => {
                held.borrow_mut().try_reserve(bytes.len()).map_err(io::Error::other)?;
                held.borrow_mut().extend(bytes);
            }
        }
        self.length.set(self.length.get() + bytes.len() as u64);
        Ok(())
    }

    fn truncate(&self, length: u64) -> io::Result<()> {
        self.length.set(length);
        match &self.medium {
            Medium::Storage(handle) => handle.truncate_with_f64(length as f64).map_err(io_error)?,
            Medium::Memory(held) => held.borrow_mut().truncate(length as usize),
        }
        Ok(())
    }

    fn unlock(&self) {
        if let Medium::Storage(handle) = &self.medium {
            handle.close();
        }
    }
}

impl ReadAt for Rc<Spool> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        match &self.medium {
            Medium::Storage(handle) => {
                handle.read_with_u8_array_and_options(buffer, &at(offset)).map_err(io_error)?;
            }
            Medium::Memory(held) => {
                buffer.copy_from_slice(&held.borrow()[offset as usize..][..buffer.len()]);
            }
        }
        Ok(())
    }
}

pub struct Journal {
    pub name: String,
    lines: Rc<Spool>,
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
        let (lines, images) =
            (Spool::open(&folder, LINES).await?, Spool::open(&folder, "images").await?);
        let journal = Self { name: name.into(), lines, images, places: RefCell::default() };
        journal.find_images().map_err(|error| error.to_string())?;
        Ok(journal)
    }

    pub fn in_memory(name: &str) -> Self {
        let (lines, images) = (Spool::in_memory(), Spool::in_memory());
        Self { name: name.into(), lines, images, places: RefCell::default() }
    }

    fn find_images(&self) -> io::Result<()> {
        let (mut whole, mut head) = (0, [0; HEAD_BYTES]);
        while whole + HEAD_BYTES as u64 <= self.images.length.get() {
            self.images.read_at(whole, &mut head)?;
            let length = u64::from(u32::from_le_bytes([head[0], head[1], head[2], head[3]]));
            let start = whole + HEAD_BYTES as u64;
            if start + length > self.images.length.get() {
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
        if !self.contains(&path) {
            let start = self.images.length.get() + HEAD_BYTES as u64;
            let padded = format!("{path:<width$}", width = HEAD_BYTES - 4);
            let length = (bytes.len() as u32).to_le_bytes();
            self.images.append(&[&length, padded.as_bytes(), bytes].concat())?;
            self.places.borrow_mut().insert(path.clone(), (start, bytes.len() as u64));
        }
        Ok(path)
    }

    pub fn add_record(&self, record: &Record) -> io::Result<()> {
        self.lines.append(record.to_line().as_bytes())
    }

    pub fn replace_records<'a>(&self, records: impl Iterator<Item = &'a Record>) -> io::Result<()> {
        let lines: String = records.map(Record::to_line).collect();
        // Written over the old lines, as room that was given up might not be had again.
        self.lines.length.set(0);
        self.lines.append(lines.as_bytes())?;
        self.lines.truncate(lines.len() as u64)
    }

    pub async fn delete(&self) -> Result<(), JsValue> {
        self.lines.unlock();
        self.images.unlock();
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
            return Ok(Stretch::reader(self.lines.clone(), 0, self.lines.length.get()));
        }
        let (start, length) = *self.places.borrow().get(path).ok_or_else(missing)?;
        Ok(Stretch::reader(self.images.clone(), start, length))
    }
}
