//! Dropped and served files, read a piece at a time.

use std::{
    collections::HashMap,
    io::{self, Read, Seek, SeekFrom},
};

use js_sys::Uint8Array;
use stillframe_messages::{InputFile, Place};
use stillframe_session::{Files, Reader};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, FileReaderSync, XmlHttpRequest, XmlHttpRequestResponseType};

use super::error_text;

pub fn io_error(error: JsValue) -> io::Error {
    io::Error::other(error_text(&error))
}

/// Bytes that can be read from anywhere.
pub trait ReadAt {
    /// Fills all of `buffer`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

/// A reader over part of some bytes.
pub struct Stretch<S> {
    source: S,
    start: u64,
    length: u64,
    position: u64,
}

impl<S: ReadAt + 'static> Stretch<S> {
    pub fn reader(source: S, start: u64, length: u64) -> Reader {
        Box::new(Self { source, start, length, position: 0 })
    }
}

impl<S: ReadAt> Read for Stretch<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if count > 0 {
            self.source.read_at(self.start + self.position, &mut buffer[..count])?;
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl<S> Seek for Stretch<S> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl ReadAt for Place {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let end = offset + buffer.len() as u64;
        let part = match self {
            Place::Blob(blob) => blob.slice_with_f64_and_f64(offset as f64, end as f64),
            Place::Served(address) => served_range(address, offset, end),
        };
        let bytes = part.and_then(|part| FileReaderSync::new()?.read_as_array_buffer(&part));
        let bytes = Uint8Array::new(&bytes.map_err(io_error)?.into());
        if bytes.length() as usize != buffer.len() {
            return Err(io::Error::other("the file changed after it was opened"));
        }
        bytes.copy_to(buffer);
        Ok(())
    }
}

fn served_range(address: &str, from: u64, to: u64) -> Result<Blob, JsValue> {
    let request = XmlHttpRequest::new()?;
    request.open_with_async("GET", address, false)?;
    // Asked for as a buffer, each response stays in memory several times over until it is collected.
    request.set_response_type(XmlHttpRequestResponseType::Blob);
    request.set_request_header("Range", &format!("bytes={from}-{}", to - 1))?;
    // The browser's own message would quote the address, which holds the token.
    request.send().map_err(|_| "the stillframe program is no longer running")?;
    match request.status()? {
        200 | 206 => request.response().map(JsCast::unchecked_into),
        status => Err(format!("the stillframe program answered with status {status}").into()),
    }
}

pub struct InputFiles(HashMap<String, InputFile>);

impl InputFiles {
    pub fn new(files: Vec<InputFile>) -> Self {
        Self(files.into_iter().map(|file| (file.path.clone(), file)).collect())
    }
}

impl Files for InputFiles {
    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.0.keys().cloned().collect())
    }

    fn contains(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    fn open(&self, path: &str) -> io::Result<Reader> {
        let file = self.0.get(path).ok_or_else(missing)?;
        Ok(Stretch::reader(file.place.clone(), 0, file.size as u64))
    }

    fn modified(&self, path: &str) -> Option<f64> {
        self.0.get(path)?.modified
    }
}

pub fn missing() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "the file is missing")
}
