//! Boxes, and the numbers in them.

use std::ops::Range;

pub const MALFORMED: &str = "its index is malformed";

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The name and the body of the box that starts with these bytes, if it fits into `room`.
pub fn head(bytes: &[u8], room: u64) -> Option<([u8; 4], Range<u64>)> {
    let name = *bytes.get(4..)?.first_chunk()?;
    let body = match number(&bytes[..4]) {
        0 => 8..room,
        1 => 16..number(bytes.get(8..16)?),
        size => 8..size,
    };
    (body.start <= body.end && body.end <= room).then_some((name, body))
}

pub fn all(mut bytes: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> {
    std::iter::from_fn(move || {
        let (name, body) = head(bytes, bytes.len() as u64)?;
        Some((name, &bytes.split_off(..body.end as usize)?[body.start as usize..]))
    })
}

pub fn children<'a>(parent: &'a [u8], name: &'a str) -> impl Iterator<Item = &'a [u8]> {
    all(parent).filter(move |(found, _)| found == name.as_bytes()).map(|(_, body)| body)
}

/// `path` has a slash between its names.
pub fn find<'a>(parent: &'a [u8], path: &'a str) -> Option<&'a [u8]> {
    path.split('/').try_fold(parent, |parent, name| children(parent, name).next())
}

/// What follows the version and the flags of a box that has them.
pub struct Fields<'a> {
    version: u8,
    flags: u64,
    pub rest: &'a [u8],
}

impl<'a> Fields<'a> {
    pub fn of(body: Option<&'a [u8]>) -> Result<Self, &'static str> {
        let (&[version, ref flags @ ..], rest) =
            body.and_then(<[u8]>::split_first_chunk::<4>).ok_or(MALFORMED)?;
        Ok(Self { version, flags: number(flags), rest })
    }

    pub fn number(&mut self, length: usize) -> Result<u64, &'static str> {
        self.rest.split_off(..length).map(number).ok_or(MALFORMED)
    }

    pub fn word(&mut self) -> Result<u64, &'static str> {
        self.number(4)
    }

    /// A time, which is twice as long in version 1.
    pub fn long(&mut self) -> Result<u64, &'static str> {
        self.number(if self.version == 1 { 8 } else { 4 })
    }

    pub fn has(&self, flag: u64) -> bool {
        self.flags & flag != 0
    }

    /// A number that is there only with this flag.
    pub fn optional(&mut self, flag: u64, length: usize) -> Result<Option<u64>, &'static str> {
        self.has(flag).then(|| self.number(length)).transpose()
    }

    /// A count, and then so many rows of `N` numbers.
    pub fn table<const N: usize>(
        mut self,
        length: usize,
    ) -> Result<impl Iterator<Item = [u64; N]>, &'static str> {
        let bytes = usize::try_from(self.word()? * (N * length) as u64).ok();
        let rows = bytes.and_then(|bytes| self.rest.get(..bytes)).ok_or(MALFORMED)?;
        Ok(rows
            .chunks_exact(N * length)
            .map(move |row| std::array::from_fn(|at| number(&row[at * length..][..length]))))
    }
}
