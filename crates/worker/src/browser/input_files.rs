//! Dropped and served files. A read costs about a millisecond however small it is, so small ones
//! are served from larger pieces.

use std::{cell::RefCell, collections::HashMap, io, rc::Rc};

use js_sys::{Array, Uint8Array, encode_uri_component};
use stillframe_core::frames::ByteCache;
use stillframe_messages::{InputFile, Place};
use stillframe_session::{Files, Reader};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, FileReaderSync, XmlHttpRequest, XmlHttpRequestResponseType};

use super::files::{ReadAt, Stretch, io_error, missing};

const PIECE_BYTES: u64 = 256 << 10;
const KEPT_BYTES: usize = 16 << 20;
/// How far one request reads ahead. It also delays a frame that the user has jumped to.
const AHEAD_BYTES: u64 = 2 << 20;
const AHEAD_FILES: usize = 256;

/// By a file's number and where the piece starts. One that was read ahead may be short.
type Pieces = Rc<RefCell<ByteCache<(usize, u64), Rc<[u8]>>>>;

#[derive(Clone)]
struct OpenFile {
    number: usize,
    file: Rc<InputFile>,
    pieces: Pieces,
}

impl OpenFile {
    fn size(&self) -> u64 {
        self.file.size as u64
    }

    /// `None` for one that was dropped.
    fn source(&self) -> Option<&str> {
        match &self.file.place {
            Place::Blob(_) => None,
            Place::Served { source, .. } => Some(source),
        }
    }

    fn kept(&self, start: u64, length: u64) -> Option<Rc<[u8]>> {
        let piece = self.pieces.borrow_mut().get(&(self.number, start)).cloned();
        piece.filter(|piece| piece.len() as u64 >= length)
    }

    fn keep(&self, start: u64, piece: Rc<[u8]>) -> Rc<[u8]> {
        self.pieces.borrow_mut().insert((self.number, start), piece.clone(), piece.len() + 64);
        piece
    }

    fn fetch(&self, from: u64, buffer: &mut [u8]) -> io::Result<()> {
        let to = from + buffer.len() as u64;
        let part = match &self.file.place {
            Place::Blob(blob) => blob.slice_with_f64_and_f64(from as f64, to as f64),
            Place::Served { source, query, path } => {
                let path = String::from(encode_uri_component(path)).replace("%2F", "/");
                let range = ("Range", &*format!("bytes={from}-{}", to - 1));
                ask_program(&format!("{source}/{path}{query}"), range, None)
            }
        };
        fill(buffer, part)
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

fn fill(buffer: &mut [u8], blob: Result<Blob, JsValue>) -> io::Result<()> {
    let bytes = blob.and_then(|blob| FileReaderSync::new()?.read_as_array_buffer(&blob));
    let bytes = Uint8Array::new(&bytes.map_err(io_error)?.into());
    if bytes.length() as usize != buffer.len() {
        return Err(io::Error::other("the file changed after it was opened"));
    }
    bytes.copy_to(buffer);
    Ok(())
}

fn ask_program(address: &str, header: (&str, &str), body: Option<&str>) -> Result<Blob, JsValue> {
    let request = XmlHttpRequest::new()?;
    request.open_with_async(if body.is_some() { "POST" } else { "GET" }, address, false)?;
    // Asked for as a buffer, each response stays in memory several times over until it is collected.
    request.set_response_type(XmlHttpRequestResponseType::Blob);
    request.set_request_header(header.0, header.1)?;
    // The browser's own message would quote the address, which holds the token.
    request.send_with_opt_str(body).map_err(|_| "the stillframe program is no longer running")?;
    match request.status()? {
        200 | 206 => request.response().map(JsCast::unchecked_into),
        status => Err(format!("the stillframe program answered with status {status}").into()),
    }
}

/// The first bytes of files that are all dropped, or all of one source, in a row.
fn starts_of(files: &[(&OpenFile, u64)]) -> Result<Blob, JsValue> {
    let (parts, mut wanted, mut address) = (Array::new(), Vec::new(), None);
    for &(open, length) in files {
        match &open.file.place {
            Place::Blob(blob) => {
                _ = parts.push(&blob.slice_with_f64_and_f64(0.0, length as f64)?.into())
            }
            Place::Served { source, query, path } => {
                address.get_or_insert_with(|| format!("{source}{query}"));
                wanted.push(serde_json::json!([path, length]));
            }
        }
    }
    let Some(address) = address else { return Blob::new_with_blob_sequence(&parts) };
    let body = serde_json::Value::Array(wanted).to_string();
    ask_program(&address, ("Content-Type", "application/json"), Some(&body))
}

pub struct InputFiles(HashMap<String, OpenFile>);

impl InputFiles {
    pub fn new(files: Vec<InputFile>) -> Self {
        let pieces = Rc::new(RefCell::new(ByteCache::new(KEPT_BYTES)));
        let open = |(number, file): (usize, InputFile)| {
            (file.path.clone(), OpenFile { number, file: file.into(), pieces: pieces.clone() })
        };
        Self(files.into_iter().enumerate().map(open).collect())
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
        Ok(Stretch::reader(file.clone(), 0, file.size()))
    }

    fn read_ahead(&self, paths: &mut dyn Iterator<Item = String>, bytes: u64) {
        let files = paths.take(AHEAD_FILES).filter_map(|path| self.0.get(&path));
        let mut files = files.map(|file| (file, file.size().min(bytes))).peekable();
        let is_due = |&(file, length): &(&OpenFile, u64)| {
            length <= PIECE_BYTES && file.kept(0, length).is_none()
        };
        let Some((first, _)) = files.peek().copied().filter(is_due) else { return };
        let mut total = 0;
        let due = files.filter(is_due).take_while(|(file, length)| {
            total += length;
            total <= AHEAD_BYTES && file.source() == first.source()
        });
        let due: Vec<_> = due.collect();
        let mut all = vec![0; due.iter().map(|(_, length)| *length as usize).sum()];
        // A file that fails is named when it is read by itself.
        if fill(&mut all, starts_of(&due)).is_ok() {
            let mut rest = &all[..];
            for (file, length) in due {
                file.keep(0, rest.split_off(..length as usize).unwrap_or_default().into());
            }
        }
    }

    fn modified(&self, path: &str) -> Option<f64> {
        self.0.get(path)?.file.modified
    }
}
