//! One dropped or served file, read in pieces that are kept.

use std::{cell::RefCell, io, rc::Rc};

use js_sys::{Uint8Array, encode_uri_component};
use stillframe_core::frames::ByteCache;
use stillframe_messages::{InputFile, Place};
use wasm_bindgen::JsValue;
use web_sys::{Blob, FileReaderSync};

use super::program::Request;
use crate::browser::files::{ReadAt, io_error};

const PIECE_BYTES: u64 = 256 << 10;

/// By a file's number and where the piece starts. One that was read ahead may be short.
pub type Pieces = Rc<RefCell<ByteCache<(usize, u64), Rc<[u8]>>>>;

#[derive(Clone)]
pub struct OpenFile {
    pub number: usize,
    pub file: Rc<InputFile>,
    pub pieces: Pieces,
}

impl OpenFile {
    pub fn size(&self) -> u64 {
        self.file.size as u64
    }

    /// `None` for one that was dropped.
    pub fn source(&self) -> Option<&str> {
        match &self.file.place {
            Place::Blob(_) => None,
            Place::Served { source, .. } => Some(source),
        }
    }

    fn kept(&self, start: u64, length: u64) -> Option<Rc<[u8]>> {
        let piece = self.pieces.borrow_mut().get(&(self.number, start)).cloned();
        piece.filter(|piece| piece.len() as u64 >= length)
    }

    /// False too where so many bytes are more than may share a request.
    pub fn lacks_start(&self, bytes: u64) -> bool {
        let length = self.size().min(bytes);
        length <= PIECE_BYTES && self.kept(0, length).is_none()
    }

    pub fn keep(&self, start: u64, piece: Rc<[u8]>) -> Rc<[u8]> {
        self.pieces.borrow_mut().insert((self.number, start), piece.clone(), piece.len() + 64);
        piece
    }

    fn fetch(&self, from: u64, buffer: &mut [u8]) -> io::Result<()> {
        let to = from + buffer.len() as u64;
        let part = match &self.file.place {
            Place::Blob(blob) => blob.slice_with_f64_and_f64(from as f64, to as f64),
            Place::Served { source, query, path } => {
                let path = String::from(encode_uri_component(path)).replace("%2F", "/");
                let header = ("Range", format!("bytes={from}-{}", to - 1));
                Request { address: format!("{source}/{path}{query}"), header, body: None }.wait()
            }
        };
        let bytes = part.and_then(read_now).map_err(io_error)?;
        if bytes.length() as usize != buffer.len() {
            return Err(io::Error::other("the file changed after it was opened"));
        }
        bytes.copy_to(buffer);
        Ok(())
    }
}

impl ReadAt for OpenFile {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        if buffer.len() as u64 > PIECE_BYTES {
            return self.fetch(offset, buffer);
        }
        let (start, within) = (offset - offset % PIECE_BYTES, offset % PIECE_BYTES);
        let (own, rest) = buffer.split_at_mut(buffer.len().min((PIECE_BYTES - within) as usize));
        let piece = match self.kept(start, within + own.len() as u64) {
            Some(piece) => piece,
            None => {
                let mut piece = vec![0; PIECE_BYTES.min(self.size() - start) as usize];
                self.fetch(start, &mut piece)?;
                self.keep(start, piece.into())
            }
        };
        own.copy_from_slice(&piece[within as usize..][..own.len()]);
        if rest.is_empty() { Ok(()) } else { self.read_at(start + PIECE_BYTES, rest) }
    }
}

pub fn read_now(blob: Blob) -> Result<Uint8Array, JsValue> {
    Ok(Uint8Array::new(&FileReaderSync::new()?.read_as_array_buffer(&blob)?.into()))
}
