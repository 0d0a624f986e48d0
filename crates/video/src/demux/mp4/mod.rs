//! MP4 and MOV (ISO/IEC 14496-12), whole or in fragments.
//!
//! The `re_mp4` crate panics on a malformed index, which a browser's worker cannot survive.

mod boxes;
mod codec;
mod samples;

use std::vec;

use self::{
    boxes::{Fields, MALFORMED, children, find},
    samples::{Sample, Samples},
};
use super::{
    source::Source,
    video::{Chunk, Track, Video, damaged},
};
use crate::Error;

struct Mp4 {
    source: Source,
    samples: vec::IntoIter<Sample>,
    /// The time of the first picture, and the ticks to a second.
    clock: (i64, u64),
}

/// A part of the index, and where its box starts in the file.
struct Part {
    name: [u8; 4],
    start: u64,
    body: Vec<u8>,
}

pub(super) fn open(mut source: Source) -> Result<Video, Error> {
    let parts = index_parts(&mut source)?;
    let movie = parts.iter().find(|part| part.name == *b"moov");
    let movie = &movie.ok_or_else(|| damaged("its index is missing"))?.body[..];
    let is_picture =
        |track: &&[u8]| find(track, "mdia/hdlr").and_then(|it| it.get(8..12)) == Some(b"vide");
    let track = children(movie, "trak").find(is_picture).ok_or(Error::NoFrames)?;
    let tables = find(track, "mdia/minf/stbl").ok_or_else(|| damaged(MALFORMED))?;
    let (codec, description) = codec::read(tables)?;

    let id = after_dates(find(track, "tkhd")).map_err(damaged)?;
    let timescale = after_dates(find(track, "mdia/mdhd")).map_err(damaged)?;
    let mut samples = Samples::of_tables(tables, source.length).map_err(damaged)?;
    for part in parts.iter().filter(|part| part.name == *b"moof") {
        samples.add_fragment(movie, id, part.start, &part.body).map_err(damaged)?;
    }
    let samples = samples.list;
    let clock = (samples.iter().map(|it| it.shown_at).min().unwrap_or(0), timescale);
    let end = samples.iter().map(|it| it.shown_at.saturating_add_unsigned(it.duration)).max();
    Ok(Video {
        codec,
        description,
        end: end.map(|end| micros(end, clock)),
        progress: source.progress.clone(),
        track: Box::new(Mp4 { source, samples: samples.into_iter(), clock }),
    })
}

/// Those that are whole, so that a file which is cut off after them opens.
fn index_parts(source: &mut Source) -> Result<Vec<Part>, Error> {
    let (mut start, mut parts) = (0, Vec::new());
    loop {
        let head = source.piece(start, 16).map_err(damaged)?;
        let Some((name, body)) = boxes::head(&head, source.length - start) else {
            return Ok(parts);
        };
        if matches!(&name, b"moov" | b"moof") {
            let body = source.piece(start + body.start, body.end - body.start).map_err(damaged)?;
            parts.push(Part { name, start, body });
        }
        start += body.end;
    }
}

/// In a track's header this is its id, and in a medium's its ticks to a second.
fn after_dates(header: Option<&[u8]>) -> Result<u64, &'static str> {
    let mut fields = Fields::of(header)?;
    fields.long()?;
    fields.long()?;
    fields.word()
}

fn micros(ticks: i64, (first, timescale): (i64, u64)) -> f64 {
    ticks.saturating_sub(first) as f64 * 1e6 / timescale.max(1) as f64
}

impl Track for Mp4 {
    fn next_chunk(&mut self) -> Result<Option<Chunk>, String> {
        let Some(sample) = self.samples.next() else { return Ok(None) };
        let data =
            self.source.piece(sample.offset, sample.size).map_err(|error| error.to_string())?;
        if (data.len() as u64) < sample.size {
            return Err("the file ends inside a frame".into());
        }
        Ok(Some(Chunk { micros: micros(sample.shown_at, self.clock), is_key: sample.is_key, data }))
    }
}
