//! Reading one file of a zip.

use std::{
    cell::RefCell,
    io::{self, Cursor, Read, Seek, SeekFrom},
    rc::Rc,
};

use flate2::{Crc, bufread::DeflateDecoder};

use super::{Reader, buffered, length};
use crate::limits;

/// Each entry with its name as written.
pub type Listing = Vec<(String, Entry)>;

/// A stretch of a shared file, with a position of its own.
#[derive(Clone)]
pub struct Window {
    file: Rc<RefCell<Reader>>,
    start: u64,
    length: u64,
    position: u64,
}

impl Window {
    pub fn whole(mut reader: Reader) -> io::Result<Self> {
        let length = length(&mut reader)?;
        Ok(Self { file: Rc::new(RefCell::new(reader)), start: 0, length, position: 0 })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// As much of that stretch as there is.
    pub fn part(&self, start: u64, length: u64) -> Self {
        let start = start.min(self.length);
        let length = length.min(self.length - start);
        Self { file: self.file.clone(), start: self.start + start, length, position: 0 }
    }
}

impl rawzip::ReaderAt for Window {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let wanted = self.length.saturating_sub(offset).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(self.start + offset))?;
        file.read(&mut buffer[..wanted])
    }
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = rawzip::ReaderAt::read_at(self, buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Window {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = target(to, self.position, self.length)?;
        Ok(self.position)
    }
}

fn target(to: SeekFrom, position: u64, length: u64) -> io::Result<u64> {
    let target = match to {
        SeekFrom::Start(offset) => Some(offset),
        SeekFrom::Current(offset) => position.checked_add_signed(offset),
        SeekFrom::End(offset) => length.checked_add_signed(offset),
    };
    target.ok_or_else(|| io::ErrorKind::InvalidInput.into())
}

/// The fixed part of what precedes each file.
pub struct LocalHeader([u8; 30]);

impl LocalHeader {
    pub const LENGTH: u64 = 30;

    pub fn read(from: &mut dyn Read) -> io::Result<Self> {
        let mut bytes = [0; 30];
        from.read_exact(&mut bytes)?;
        if bytes.starts_with(b"PK\x03\x04") { Ok(Self(bytes)) } else { Err(damaged()) }
    }

    fn number(&self, at: usize, bytes: usize) -> u64 {
        little_endian(&self.0[at..at + bytes])
    }

    fn is_encrypted(&self) -> bool {
        self.number(6, 2) & 1 != 0
    }

    /// The checksum, packed size and size, unless they follow the data instead.
    pub fn sizes(&self) -> Option<(u32, u64, u64)> {
        let sizes = (self.number(14, 4) as u32, self.number(18, 4), self.number(22, 4));
        (self.number(6, 2) & 8 == 0).then_some(sizes)
    }

    pub fn name_length(&self) -> u64 {
        self.number(26, 2)
    }

    pub fn extra_length(&self) -> u64 {
        self.number(28, 2)
    }
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the zip is damaged here")
}

#[derive(Clone, Copy)]
pub struct Entry {
    /// Of its local header.
    pub offset: u64,
    pub packed: u64,
    /// Unknown for the file in which the zip was cut off.
    pub size: Option<u64>,
    pub crc: u32,
}

/// Streams and verifies a file while it is read in order. A read elsewhere goes straight to a
/// stored file, and unpacks a compressed one into memory.
pub struct EntryReader {
    entry: Entry,
    data: Window,
    deflated: bool,
    stream: Box<dyn Read>,
    streamed: u64,
    crc: Crc,
    position: u64,
    anywhere: Option<Reader>,
}

impl EntryReader {
    pub fn new(zip: &Window, entry: Entry) -> io::Result<Self> {
        limits::check_unpacked(entry.packed, entry.size.unwrap_or(0))?;
        // One read fetches the header and the data of most images.
        let mut source = buffered(zip.part(entry.offset, u64::MAX), entry.packed + 512);
        let header = LocalHeader::read(&mut source)?;
        if header.is_encrypted() {
            return Err(io::Error::other("it has a password; unpack the zip first"));
        }
        let skipped = header.name_length() + header.extra_length();
        source.seek_relative(skipped as i64)?;
        let source = source.take(entry.packed);
        let (deflated, stream): (bool, Box<dyn Read>) = match header.number(8, 2) {
            0 => (false, Box::new(source)),
            8 => (true, Box::new(DeflateDecoder::new(source))),
            _ => return Err(io::Error::other("it is not packed by deflate; unpack the zip first")),
        };
        let data = zip.part(entry.offset + LocalHeader::LENGTH + skipped, entry.packed);
        let crc = Crc::new();
        Ok(Self { entry, data, deflated, stream, streamed: 0, crc, position: 0, anywhere: None })
    }

    fn read_in_order(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.stream.read(buffer) {
            Err(cut) if cut.kind() == io::ErrorKind::UnexpectedEof => 0,
            other => other?,
        };
        self.streamed += count as u64;
        self.crc.update(&buffer[..count]);
        match self.entry.size {
            None => limits::check_unpacked(self.entry.packed, self.streamed)?,
            Some(size) if self.streamed == size && self.crc.sum() == self.entry.crc => {}
            Some(size) if self.streamed < size && (count > 0 || buffer.is_empty()) => {}
            Some(_) => return Err(damaged()),
        }
        Ok(count)
    }

    fn anywhere(&mut self) -> io::Result<&mut Reader> {
        let reader = match self.anywhere.take() {
            Some(reader) => reader,
            None if self.deflated => Box::new(Cursor::new(self.unpack()?)),
            None => Box::new(self.data.clone()),
        };
        Ok(self.anywhere.insert(reader))
    }

    fn unpack(&self) -> io::Result<Vec<u8>> {
        let decoder = DeflateDecoder::new(buffered(self.data.clone(), self.entry.packed));
        let size = self.entry.size.unwrap_or(limits::HELD_BYTES);
        if size > limits::HELD_BYTES {
            let limit = limits::in_mib(limits::HELD_BYTES);
            return Err(io::Error::other(format!(
                "it is compressed, and larger than the limit of {limit}; unpack the outer zip first"
            )));
        }
        let most = self.entry.packed.saturating_mul(limits::PACKING_RATIO);
        let mut bytes = Vec::new();
        match decoder.take(size.min(most.max(limits::UNCHECKED_BYTES))).read_to_end(&mut bytes) {
            Err(error) if self.entry.size.is_some() => Err(error),
            _ => Ok(bytes),
        }
    }
}

impl Read for EntryReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let position = self.position;
        let count = if position == self.streamed && self.anywhere.is_none() {
            self.read_in_order(buffer)?
        } else {
            let reader = self.anywhere()?;
            reader.seek(SeekFrom::Start(position))?;
            reader.read(buffer)?
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for EntryReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let size = match (self.entry.size, to) {
            (None, SeekFrom::End(_)) => length(self.anywhere()?)?,
            (size, _) => size.unwrap_or(0),
        };
        self.position = target(to, self.position, size)?;
        Ok(self.position)
    }
}
