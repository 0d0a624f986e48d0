use std::{
    io::{self, Seek},
    vec,
};

use re_mp4::{Sample, StsdBoxContent};

use super::{
    source::Source,
    video::{Chunk, Track, Video, damaged},
};
use crate::Error;

struct Mp4 {
    source: Source,
    samples: vec::IntoIter<Sample>,
}

pub(super) fn open(mut source: Source) -> Result<Video, Error> {
    let indexed = indexed_length(&mut source).map_err(damaged)?;
    let indexed = indexed.ok_or_else(|| damaged("its index is missing"))?;
    source.rewind().map_err(damaged)?;
    let file = re_mp4::Mp4::read(&mut source, indexed).map_err(damaged)?;
    let mut tracks = file.tracks().values();
    let track = tracks.find(|track| track.trak(&file).mdia.hdlr.handler_type.value == *b"vide");
    let track = track.ok_or(Error::NoFrames)?;
    let format = &track.trak(&file).mdia.minf.stbl.stsd.contents;
    let codec = match format {
        StsdBoxContent::Unknown(name) => return Err(Error::Codec(name.to_string())),
        known => known.codec_string().ok_or(Error::NoFrames)?,
    };
    let needs_header = ["avc1", "hev1", "hvc1"].iter().any(|name| codec.starts_with(name));
    let ends = track
        .samples
        .iter()
        .map(|it| micros(it, it.composition_timestamp as f64 + it.duration as f64));
    Ok(Video {
        description: track.raw_codec_config(&file).filter(|_| needs_header),
        codec,
        end: ends.reduce(f64::max),
        progress: source.progress.clone(),
        track: Box::new(Mp4 { source, samples: track.samples.clone().into_iter() }),
    })
}

/// Where the last whole part of the index ends, so that a file which is cut off after it opens.
fn indexed_length(source: &mut Source) -> io::Result<Option<u64>> {
    let number = |bytes: &[u8]| bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let (mut position, mut indexed) = (0, None);
    loop {
        let header = source.piece(position, 16)?;
        let size = match header.get(..4).map(number) {
            Some(1) if header.len() == 16 => number(&header[8..]),
            size => size.unwrap_or(0),
        };
        if size < 8 || size > source.length - position {
            return Ok(indexed);
        }
        position += size;
        if matches!(&header[4..8], b"moov" | b"moof") {
            indexed = Some(position);
        }
    }
}

fn micros(sample: &Sample, ticks: f64) -> f64 {
    ticks * 1e6 / sample.timescale.max(1) as f64
}

impl Track for Mp4 {
    fn next_chunk(&mut self) -> Result<Option<Chunk>, String> {
        let Some(sample) = self.samples.next() else { return Ok(None) };
        let data =
            self.source.piece(sample.offset, sample.size).map_err(|error| error.to_string())?;
        if (data.len() as u64) < sample.size {
            return Err("the file ends inside a frame".into());
        }
        let micros = micros(&sample, sample.composition_timestamp as f64);
        Ok(Some(Chunk { micros, is_key: sample.is_sync, data }))
    }
}
