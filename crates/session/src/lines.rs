//! JSON lines, as editors and killed processes leave them.

use std::io::{self, BufRead, Read};

pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

pub struct Lines<'a> {
    source: &'a mut dyn BufRead,
    limit: u64,
    buffer: Vec<u8>,
    /// Of the line last given, from 1.
    pub number: usize,
}

pub enum Line<'a> {
    Text(&'a [u8]),
    /// Its rest is still unread.
    TooLong,
}

impl<'a> Lines<'a> {
    pub fn new(source: &'a mut dyn BufRead, limit: u64) -> Self {
        Self { source, limit, buffer: Vec::new(), number: 0 }
    }

    /// The next line that is not blank, without the space around it.
    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            self.buffer.clear();
            let count =
                self.source.take(self.limit + 1).read_until(b'\n', &mut self.buffer)? as u64;
            self.number += 1;
            if count == 0 {
                return Ok(None);
            } else if count > self.limit && !self.buffer.ends_with(b"\n") {
                return Ok(Some(Line::TooLong));
            } else if !trimmed(&self.buffer).is_empty() {
                return Ok(Some(Line::Text(trimmed(&self.buffer))));
            }
        }
    }
}

/// A crash can leave zeros at the end of a file, and DOS tools a Ctrl-Z.
fn trimmed(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
    let end = line.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1);
    line[..end].trim_ascii_start()
}
