//! Takes the encoded frames of a video's first picture track out of their container.

mod mp4;
mod webm;

use std::{
    cell::Cell,
    io::{self, BufReader, Read, Seek, SeekFrom},
    rc::Rc,
};

use stillframe_session::Reader;

use crate::Error;

pub struct Chunk {
    pub micros: f64,
    pub is_key: bool,
    pub data: Vec<u8>,
}

trait Track {
    fn next_chunk(&mut self) -> Result<Option<Chunk>, String>;
}

pub struct Video {
    /// As WebCodecs spells it.
    pub codec: String,
    /// The codec's own header, where it needs one.
    pub description: Option<Vec<u8>>,
    /// In microseconds, where the file says.
    pub end: Option<f64>,
    track: Box<dyn Track>,
    progress: Rc<Cell<f64>>,
}

impl Video {
    pub fn open(reader: Reader) -> Result<Self, Error> {
        let mut source = Source::new(reader).map_err(damaged)?;
        let is_webm = source.piece(0, 4).map_err(damaged)? == b"\x1A\x45\xDF\xA3";
        source.rewind().map_err(damaged)?;
        if is_webm { webm::open(source) } else { mp4::open(source) }
    }

    /// In the order of decoding.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>, String> {
        self.track.next_chunk()
    }

    /// How far into the file the last chunk was, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.progress.get()
    }

    pub fn codec_name(&self) -> &str {
        match self.codec.split('.').next().unwrap_or_default() {
            "avc1" => "H.264",
            "hev1" | "hvc1" => "H.265",
            "vp8" => "VP8",
            "vp09" => "VP9",
            "av01" => "AV1",
            other => other,
        }
    }
}

fn damaged(error: impl ToString) -> Error {
    Error::Damaged(error.to_string())
}

/// One frame, or a container's index.
const LARGEST_PIECE: u64 = 256 << 20;

/// Each read of the file is costly, and demuxers seek often but seldom far. This keeps its buffer
/// when they do.
struct Source {
    reader: BufReader<Reader>,
    position: u64,
    length: u64,
    progress: Rc<Cell<f64>>,
}

impl Source {
    fn new(mut reader: Reader) -> io::Result<Self> {
        let length = reader.seek(SeekFrom::End(0))?;
        reader.rewind()?;
        let reader = BufReader::with_capacity(1 << 20, reader);
        Ok(Self { reader, position: 0, length, progress: Rc::default() })
    }

    /// Fewer at the end of the file.
    fn piece(&mut self, position: u64, count: u64) -> io::Result<Vec<u8>> {
        let count = count.min(self.length.saturating_sub(position));
        if count > LARGEST_PIECE {
            return Err(io::Error::other("a part of it is past the limit of 256 MiB"));
        }
        let mut bytes = vec![0; count as usize];
        self.seek(SeekFrom::Start(position))?;
        self.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.position += count as u64;
        self.progress.set(self.position as f64 / self.length.max(1) as f64);
        Ok(count)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let target = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.length.saturating_add_signed(offset),
        };
        let target = target.min(self.length);
        self.reader.seek_relative(target as i64 - self.position as i64)?;
        self.position = target;
        Ok(target)
    }
}
