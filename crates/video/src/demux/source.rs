//! A video file, as the demuxers read it.

use std::{
    cell::Cell,
    io::{self, BufReader, Read, Seek, SeekFrom},
    rc::Rc,
};

use stillframe_session::Reader;

/// One frame, or a container's index.
const LARGEST_PIECE: u64 = 256 << 20;

/// Each read of the file is costly, and demuxers seek often but seldom far. This keeps its buffer
/// when they do.
pub struct Source {
    reader: BufReader<Reader>,
    /// What is read in place of the file's first bytes.
    pub head: Vec<u8>,
    position: u64,
    pub length: u64,
    pub progress: Rc<Cell<f64>>,
}

impl Source {
    pub fn new(mut reader: Reader) -> io::Result<Self> {
        let length = reader.seek(SeekFrom::End(0))?;
        reader.rewind()?;
        let reader = BufReader::with_capacity(1 << 20, reader);
        Ok(Self { reader, head: Vec::new(), position: 0, length, progress: Rc::default() })
    }

    /// Fewer at the end of the file.
    pub fn piece(&mut self, position: u64, count: u64) -> io::Result<Vec<u8>> {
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
        let head = self.head.iter().skip(self.position.min(self.head.len() as u64) as usize);
        buffer[..count].iter_mut().zip(head).for_each(|(read, replaced)| *read = *replaced);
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
