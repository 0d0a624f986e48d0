//! Streams the events of a trace, which can be larger than memory and can stop anywhere.

use std::{
    borrow::Cow,
    io::{self, Read},
};

use serde::{Deserialize, de::IgnoredAny};

use crate::{error::json_cause, limits, lines::BYTE_ORDER_MARK};

/// What is read of every event. The few that matter are parsed again, in full.
#[derive(Deserialize)]
pub struct Event<'a> {
    #[serde(borrow, default)]
    pub name: Cow<'a, str>,
    #[serde(borrow, default)]
    pub ph: Cow<'a, str>,
    pub ts: Option<f64>,
    pub dur: Option<f64>,
}

pub enum Fault {
    /// The file stops in the middle.
    CutOff,
    NoEvents,
    Unreadable(io::Error),
    /// With its line.
    Wrong(usize, String),
    /// The visitor wants no more.
    Stopped,
}

pub type Visit<'a> = dyn FnMut(&Event, &[u8]) -> bool + 'a;

/// Calls `visit` with each event and its text, while that returns true.
pub fn each(source: &mut dyn Read, visit: &mut Visit) -> Result<(), Fault> {
    let mut text = Text { source, buffer: Vec::new(), at: 0, lines_dropped: 0 };
    text.fill()?;
    if text.buffer.starts_with(BYTE_ORDER_MARK) {
        text.at = BYTE_ORDER_MARK.len();
    }
    let is_bare = text.peek()? != b'{';
    if !is_bare {
        text.at += 1;
        text.find_events()?;
    }
    if text.peek()? != b'[' {
        return Err(Fault::NoEvents);
    }
    text.at += 1;
    loop {
        match text.peek() {
            Ok(b']') => return Ok(()),
            // Chrome may leave a bare array open.
            Err(Fault::CutOff) if is_bare => return Ok(()),
            other => other?,
        };
        let wants_more = text.value(&mut |bytes| {
            let (event, length) = first_value::<Event>(bytes)?;
            Ok((visit(&event, &bytes[..length]), length))
        })?;
        if !wants_more {
            return Err(Fault::Stopped);
        }
    }
}

type Parsed<T> = Result<(T, usize), serde_json::Error>;

/// The value at the start of some text, and its length.
fn first_value<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Parsed<T> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter();
    // Without a value, this gives the error for the end of the text.
    let value = values.next().unwrap_or_else(|| serde_json::from_slice(b""))?;
    Ok((value, values.byte_offset()))
}

struct Text<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    at: usize,
    lines_dropped: usize,
}

impl Text<'_> {
    /// At least doubles what is left to parse, so a long value is not parsed many times over.
    fn fill(&mut self) -> Result<(), Fault> {
        self.lines_dropped = self.line() - 1;
        self.buffer.drain(..self.at);
        self.at = 0;
        let held = self.buffer.len();
        if held as u64 >= limits::EVENT_BYTES {
            let limit = limits::in_mib(limits::EVENT_BYTES);
            return Err(Fault::Wrong(
                self.line(),
                format!("an event is past the limit of {limit}"),
            ));
        }
        let wanted = (held as u64).max(1 << 20).min(limits::EVENT_BYTES - held as u64);
        match self.source.take(wanted).read_to_end(&mut self.buffer) {
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
                Err(Fault::Unreadable(error))
            }
            _ if self.buffer.len() == held => Err(Fault::CutOff),
            _ => Ok(()),
        }
    }

    fn line(&self) -> usize {
        1 + self.lines_dropped + memchr::memchr_iter(b'\n', &self.buffer[..self.at]).count()
    }

    /// The next byte that is not space or a separator.
    fn peek(&mut self) -> Result<u8, Fault> {
        loop {
            match self.buffer.get(self.at) {
                Some(b' ' | b'\t' | b'\r' | b'\n' | b',' | b':') => self.at += 1,
                Some(&byte) => return Ok(byte),
                None => self.fill()?,
            }
        }
    }

    fn value<T>(&mut self, parse: &mut dyn FnMut(&[u8]) -> Parsed<T>) -> Result<T, Fault> {
        self.peek()?;
        loop {
            match parse(&self.buffer[self.at..]) {
                Ok((value, length)) => {
                    self.at += length;
                    return Ok(value);
                }
                Err(error) if error.is_eof() => self.fill()?,
                Err(error) => {
                    return Err(Fault::Wrong(
                        self.line() + error.line().max(1) - 1,
                        json_cause(&error),
                    ));
                }
            }
        }
    }

    /// From inside the outer object, moves to the value of `traceEvents`.
    fn find_events(&mut self) -> Result<(), Fault> {
        while self.peek()? != b'}' {
            if self.value(&mut |bytes| first_value::<String>(bytes))? == "traceEvents" {
                return Ok(());
            }
            self.value(&mut |bytes| first_value::<IgnoredAny>(bytes))?;
        }
        Err(Fault::NoEvents)
    }
}
