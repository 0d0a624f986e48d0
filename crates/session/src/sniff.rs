//! Tells what a file is from its first bytes.

use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;
use stillframe_core::pixels::Format;

use crate::{Files, lines::BYTE_ORDER_MARK};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Zip,
    Image,
    Video,
    Session,
    Playwright,
    Chrome,
    /// A Chrome trace, if its events come later.
    OtherJson,
    Empty,
    Unknown,
}

const HEAD_BYTES: usize = 32 << 10;

pub const GZIP_MARK: &[u8] = b"\x1F\x8B";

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
        Some(b'{' | b'[') if has("\"traceEvents\"") || has("\"ph\"") && has("\"ts\"") => {
            Content::Chrome
        }
        Some(b'{') if has("\"context-options\"") || has("\"screencast-frame\"") => {
            Content::Playwright
        }
        Some(b'{') if is_session_line(text) => Content::Session,
        Some(b'{' | b'[') => Content::OtherJson,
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
