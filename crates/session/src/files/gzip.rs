//! A file that may be gzipped.

use std::io::{self, BufRead, Read};

use flate2::bufread::MultiGzDecoder;

use super::{Files, buffered, length};
use crate::limits;

pub const GZIP_MARK: &[u8] = b"\x1F\x8B";

pub fn unpacked(files: &dyn Files, path: &str) -> io::Result<Box<dyn Read>> {
    let mut reader = files.open(path)?;
    let packed = length(&mut reader)?;
    limits::check_unpacked(packed, packed)?;
    let mut source = buffered(reader, packed);
    Ok(if source.fill_buf()?.starts_with(GZIP_MARK) {
        Box::new(Metered { source: MultiGzDecoder::new(source), packed, unpacked: 0 })
    } else {
        Box::new(source)
    })
}

/// A gzip file does not say in advance how much it holds.
struct Metered<R> {
    source: R,
    packed: u64,
    unpacked: u64,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.unpacked += count as u64;
        limits::check_unpacked(self.packed, self.unpacked).map(|()| count)
    }
}
