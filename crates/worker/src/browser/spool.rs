//! One file of a journal.

use std::{
    cell::{Cell, RefCell},
    io,
    rc::Rc,
};

use wasm_bindgen::JsValue;
use web_sys::{
    FileSystemDirectoryHandle, FileSystemFileHandle, FileSystemGetFileOptions,
    FileSystemReadWriteOptions, FileSystemSyncAccessHandle,
};

use super::{
    files::{ReadAt, io_error},
    resolve,
};

enum Medium {
    Storage(FileSystemSyncAccessHandle),
    /// Where the browser offers no storage, as in some private windows.
    Memory(RefCell<Vec<u8>>),
}

pub struct Spool {
    medium: Medium,
    length: Cell<u64>,
}

fn at(offset: u64) -> FileSystemReadWriteOptions {
    let options = FileSystemReadWriteOptions::new();
    options.set_at(offset as f64);
    options
}

impl Spool {
    pub async fn open(folder: &FileSystemDirectoryHandle, name: &str) -> Result<Rc<Self>, JsValue> {
        let create = FileSystemGetFileOptions::new();
        create.set_create(true);
        let file: FileSystemFileHandle =
            resolve(folder.get_file_handle_with_options(name, &create)).await?;
        let handle: FileSystemSyncAccessHandle = resolve(file.create_sync_access_handle()).await?;
        let length = Cell::new(handle.get_size()? as u64);
        Ok(Rc::new(Self { medium: Medium::Storage(handle), length }))
    }

    pub fn in_memory() -> Rc<Self> {
        Rc::new(Self { medium: Medium::Memory(RefCell::default()), length: Cell::new(0) })
    }

    pub fn length(&self) -> u64 {
        self.length.get()
    }

    pub fn is_in_storage(&self) -> bool {
        matches!(self.medium, Medium::Storage(_))
    }

    /// Adds all of the bytes or none.
    pub fn append(&self, bytes: &[u8]) -> io::Result<()> {
        match &self.medium {
            Medium::Storage(handle) => {
                let written = handle.write_with_u8_array_and_options(bytes, &at(self.length.get()));
                if written.as_ref().ok() != Some(&(bytes.len() as f64)) {
                    self.truncate(self.length.get())?;
                    return Err(
                        written.map_or_else(io_error, |_| io::ErrorKind::StorageFull.into())
                    );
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

    pub fn truncate(&self, length: u64) -> io::Result<()> {
        self.length.set(length);
        match &self.medium {
            Medium::Storage(handle) => handle.truncate_with_f64(length as f64).map_err(io_error)?,
            Medium::Memory(held) => held.borrow_mut().truncate(length as usize),
        }
        Ok(())
    }

    /// Returns once all that was written is on the disk.
    pub fn flush(&self) -> io::Result<()> {
        match &self.medium {
            Medium::Storage(handle) => handle.flush().map_err(io_error),
            Medium::Memory(_) => Ok(()),
        }
    }

    pub fn unlock(&self) {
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
