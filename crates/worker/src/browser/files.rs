//! Reads bytes that the browser holds, a piece at a time.

use std::io::{self, Read, Seek, SeekFrom};

use stillframe_session::Reader;
use wasm_bindgen::JsValue;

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

pub fn missing() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "the file is missing")
}
