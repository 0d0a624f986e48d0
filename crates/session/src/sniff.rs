//! Tells what a file is from its content.

use std::{
    fmt,
    io::{self, BufRead, BufReader, Read},
};

use flate2::bufread::MultiGzDecoder;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use stillframe_core::pixels::{Format, is_lfs_pointer};

use crate::{
    Files,
    files::{GZIP_MARK, unpacked},
    limits,
    lines::BYTE_ORDER_MARK,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Zip,
    Image,
    Video,
    Session,
    Playwright,
    Chrome,
    CheckResults,
    /// Its start does not tell. [`json_content`] reads on.
    OtherJson,
    CutOffJson,
    LfsPointer,
    Empty,
    Unknown,
}

const HEAD_BYTES: usize = 32 << 10;

/// How the `format` of a check's results starts, in every version.
const CHECK_FORMAT: &str = "stillframe-check-";

/// From its first bytes.
pub fn content(files: &dyn Files, path: &str) -> io::Result<Content> {
    let head = head(&mut files.open(path)?)?;
    if !head.starts_with(GZIP_MARK) {
        return Ok(classify(&head));
    }
    let mut unpacked = Vec::new();
    // The head alone ends too soon, which is no fault.
    let _ = MultiGzDecoder::new(&head[..]).take(HEAD_BYTES as u64).read_to_end(&mut unpacked);
    Ok(match classify(&unpacked) {
        json @ (Content::Chrome | Content::OtherJson) => json,
        _ => Content::Unknown,
    })
}

/// Unlike `read_to_end`, this asks for all of it in the first read.
fn head(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = vec![0; HEAD_BYTES];
    let mut filled = 0;
    while let count @ 1.. = reader.read(&mut head[filled..])? {
        filled += count;
    }
    head.truncate(filled);
    Ok(head)
}

fn classify(head: &[u8]) -> Content {
    let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head).trim_ascii();
    let has = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
    let is_mp4 = matches!(head.get(4..8), Some(b"ftyp" | b"moov" | b"mdat" | b"wide"));
    match text.first() {
        None => Content::Empty,
        _ if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") => Content::Zip,
        _ if Format::of(head).is_some() => Content::Image,
        _ if is_mp4 || head.starts_with(b"\x1A\x45\xDF\xA3") => Content::Video,
        _ if is_lfs_pointer(text) => Content::LfsPointer,
        Some(b'{') if has(&format!("\"{CHECK_FORMAT}")) && !is_session_line(text) => {
            Content::CheckResults
        }
        Some(b'{' | b'[') if has("\"traceEvents\"") || has("\"ph\"") && has("\"ts\"") => {
            Content::Chrome
        }
        Some(b'{') if has("\"context-options\"") || has("\"screencast-frame\"") => {
            Content::Playwright
        }
        Some(b'{') if is_session_line(text) => Content::Session,
        Some(b'{' | b'[') => Content::OtherJson,
        // Editors' settings are JSON with comments.
        Some(b'/') if text.starts_with(b"//") || text.starts_with(b"/*") => Content::OtherJson,
        _ => Content::Unknown,
    }
}

fn is_session_line(text: &[u8]) -> bool {
    let first = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    serde_json::from_slice::<serde_json::Value>(first).is_ok_and(|line| {
        line["type"] == "session" && line["version"].is_number()
            || line["type"].is_string() && line["t"].is_number()
    })
}

/// For JSON whose start does not tell, as the keys of an object may come in any order. It reads
/// no further than a trace's largest part may be.
pub fn json_content(files: &dyn Files, path: &str) -> io::Result<Content> {
    let mut source = BufReader::new(unpacked(files, path)?.take(limits::EVENT_BYTES));
    if source.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        source.consume(BYTE_ORDER_MARK.len());
    }
    let mut content = Content::OtherJson;
    let read = serde_json::Deserializer::from_reader(&mut source)
        .deserialize_map(TellingKey(&mut content));
    match read {
        Err(error) if error.is_io() => Err(error.into()),
        Err(error) if error.is_eof() && source.get_ref().limit() > 0 => Ok(Content::CutOffJson),
        _ => Ok(content),
    }
}

/// Goes through an object's keys until one tells what it is.
struct TellingKey<'a>(&'a mut Content);

impl<'de> Visitor<'de> for TellingKey<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<Fields: MapAccess<'de>>(self, mut fields: Fields) -> Result<(), Fields::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            match &*key {
                "traceEvents" => *self.0 = Content::Chrome,
                "format" if fields.next_value::<String>()?.starts_with(CHECK_FORMAT) => {
                    *self.0 = Content::CheckResults
                }
                "format" => continue,
                other => {
                    // If a trace's metadata is past the limit, opening it says so.
                    *self.0 =
                        if other == "metadata" { Content::Chrome } else { Content::OtherJson };
                    fields.next_value::<IgnoredAny>()?;
                    *self.0 = Content::OtherJson;
                    continue;
                }
            }
            return Err(Error::custom("the rest need not be read"));
        }
        Ok(())
    }
}
