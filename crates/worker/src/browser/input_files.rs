//! Dropped and served files. A read costs about a millisecond however small it is, so small ones
//! are served from larger pieces.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    io,
    rc::Rc,
};

use js_sys::{Array, Uint8Array, encode_uri_component};
use stillframe_core::frames::ByteCache;
use stillframe_messages::{InputFile, Place};
use stillframe_session::{Files, Reader};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, FileReaderSync};

use super::{
    files::{ReadAt, Stretch, io_error, missing},
    program::Request,
    resolve,
};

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

fn read_now(blob: Blob) -> Result<Uint8Array, JsValue> {
    Ok(Uint8Array::new(&FileReaderSync::new()?.read_as_array_buffer(&blob)?.into()))
}

/// So many of the first bytes of files that are all dropped, or all of one source. One that fails
/// is named when it is read by itself.
struct Batch(Vec<(OpenFile, u32)>);

enum Starts {
    Dropped(Blob),
    Served(Request),
}

impl Batch {
    fn starts(&self) -> Result<Starts, JsValue> {
        let (parts, mut wanted, mut address) = (Array::new(), Vec::new(), None);
        for (open, length) in &self.0 {
            match &open.file.place {
                Place::Blob(blob) => {
                    _ = parts.push(&blob.slice_with_f64_and_f64(0.0, f64::from(*length))?.into())
                }
                Place::Served { source, query, path } => {
                    address.get_or_insert_with(|| format!("{source}{query}"));
                    wanted.push(serde_json::json!([path, length]));
                }
            }
        }
        let Some(address) = address else {
            return Blob::new_with_blob_sequence(&parts).map(Starts::Dropped);
        };
        let body = Some(serde_json::Value::Array(wanted).to_string());
        let header = ("Content-Type", "application/json".into());
        Ok(Starts::Served(Request { address, header, body }))
    }

    fn read_now(self) -> Result<(), JsValue> {
        self.keep(read_now(match self.starts()? {
            Starts::Dropped(blob) => blob,
            Starts::Served(request) => request.wait()?,
        })?)
    }

    async fn read(self) -> Result<(), JsValue> {
        let blob = match self.starts()? {
            Starts::Dropped(blob) => blob,
            Starts::Served(request) => request.answered().await?,
        };
        self.keep(Uint8Array::new(&resolve(blob.array_buffer()).await?))
    }

    fn keep(&self, bytes: Uint8Array) -> Result<(), JsValue> {
        if bytes.length() != self.0.iter().map(|(_, length)| length).sum::<u32>() {
            return Err(JsValue::NULL);
        }
        let mut from = 0;
        for (file, length) in &self.0 {
            file.keep(0, bytes.subarray(from, from + length).to_vec().into());
            from += length;
        }
        Ok(())
    }
}

pub struct InputFiles {
    by_path: HashMap<String, OpenFile>,
    /// The first file of each prefetch that is under way, or has failed.
    asked: Rc<RefCell<HashSet<usize>>>,
}

impl InputFiles {
    pub fn new(files: Vec<InputFile>) -> Self {
        let pieces = Rc::new(RefCell::new(ByteCache::new(KEPT_BYTES)));
        let open = |(number, file): (usize, InputFile)| {
            (file.path.clone(), OpenFile { number, file: file.into(), pieces: pieces.clone() })
        };
        Self { by_path: files.into_iter().enumerate().map(open).collect(), asked: Rc::default() }
    }

    /// `None` where the first file is at hand, or is too large to share a request.
    fn batch(&self, paths: &mut dyn Iterator<Item = String>, bytes: u64) -> Option<Batch> {
        let files = paths.take(AHEAD_FILES).filter_map(|path| self.by_path.get(&path));
        let mut files = files.map(|file| (file, file.size().min(bytes))).peekable();
        let is_due = |&(file, length): &(&OpenFile, u64)| {
            length <= PIECE_BYTES && file.kept(0, length).is_none()
        };
        let (first, _) = files.peek().copied().filter(is_due)?;
        let mut total = 0;
        let due = files.filter(is_due).take_while(|(file, length)| {
            total += length;
            total <= AHEAD_BYTES && file.source() == first.source()
        });
        Some(Batch(due.map(|(file, length)| (file.clone(), length as u32)).collect()))
    }
}

impl Files for InputFiles {
    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.by_path.keys().cloned().collect())
    }

    fn contains(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }

    fn open(&self, path: &str) -> io::Result<Reader> {
        let file = self.by_path.get(path).ok_or_else(missing)?;
        Ok(Stretch::reader(file.clone(), 0, file.size()))
    }

    fn read_ahead(&self, paths: &mut dyn Iterator<Item = String>, bytes: u64) {
        self.batch(paths, bytes).map(Batch::read_now);
    }

    fn prefetch(&self, paths: &mut dyn Iterator<Item = String>) {
        let Some(batch) = self.batch(paths, u64::MAX) else { return };
        let (first, asked) = (batch.0[0].0.number, self.asked.clone());
        if self.asked.borrow_mut().insert(first) {
            spawn_local(async move {
                if batch.read().await.is_ok() {
                    asked.borrow_mut().remove(&first);
                }
            });
        }
    }

    fn modified(&self, path: &str) -> Option<f64> {
        self.by_path.get(path)?.file.modified
    }
}
