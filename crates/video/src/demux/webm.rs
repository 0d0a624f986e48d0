use std::io::{self, ErrorKind::UnexpectedEof, Seek};

use matroska_demuxer::{DemuxError, Frame, MatroskaFile, TrackType};

use super::{
    source::Source,
    video::{Chunk, Track, Video, damaged},
};
use crate::Error;

struct Webm {
    file: MatroskaFile<Source>,
    track: u64,
    micros_per_tick: f64,
    is_first: bool,
}

/// The ids of the cues, the tags and the chapters, which may lie behind the frames.
const APPENDICES: [[u8; 4]; 3] =
    [[0x1C, 0x53, 0xBB, 0x6B], [0x12, 0x54, 0xC3, 0x67], [0x10, 0x43, 0xA7, 0x70]];
/// What precedes such an id in the table of contents.
const SEEK_ID: [u8; 3] = [0x53, 0xAB, 0x84];

/// The demuxer refuses a file that lacks a part which its table of contents lists. It needs none of
/// the appendices, so they get an id that it does not know.
fn unlist_appendices(source: &mut Source) -> io::Result<()> {
    let mut head = source.piece(0, 1024)?;
    for at in 0..head.len() {
        let id = head[at..].strip_prefix(&SEEK_ID).and_then(<[u8]>::first_chunk);
        if id.is_some_and(|id| APPENDICES.contains(id)) {
            head[at + SEEK_ID.len() + 1] = 0;
        }
    }
    source.head = head;
    source.rewind()
}

pub(super) fn open(mut source: Source) -> Result<Video, Error> {
    unlist_appendices(&mut source).map_err(damaged)?;
    let progress = source.progress.clone();
    let file = MatroskaFile::open(source).map_err(|error| damaged(cause(error)))?;
    let track = file.tracks().iter().find(|track| track.track_type() == TrackType::Video);
    let track = track.ok_or(Error::NoFrames)?;
    // Browsers read the real profile and level from the frames.
    let (codec, description) = match track.codec_id() {
        "V_VP8" => ("vp8", None),
        "V_VP9" => ("vp09.00.10.08", None),
        "V_AV1" => ("av01.0.08M.08", None),
        "V_MPEG4/ISO/AVC" => ("avc1.640028", track.codec_private()),
        "V_MPEGH/ISO/HEVC" => ("hvc1.1.6.L120.90", track.codec_private()),
        other => return Err(Error::Codec(other.trim_start_matches("V_").into())),
    };
    let (description, track) = (description.map(Vec::from), track.track_number().get());
    let micros_per_tick = file.info().timestamp_scale().get() as f64 / 1000.0;
    let track = Box::new(Webm { file, track, micros_per_tick, is_first: true });
    // A file that is cut off still states its whole duration.
    Ok(Video { codec: codec.into(), description, end: None, track, progress })
}

fn cause(error: DemuxError) -> String {
    match error {
        DemuxError::IoError(error) if error.kind() != UnexpectedEof => error.to_string(),
        _ => "a part of it is missing or malformed".into(),
    }
}

impl Track for Webm {
    fn next_chunk(&mut self) -> Result<Option<Chunk>, String> {
        let mut frame = Frame::default();
        while self.file.next_frame(&mut frame).map_err(cause)? {
            if frame.track == self.track {
                let is_key = frame.is_keyframe.unwrap_or(self.is_first);
                self.is_first = false;
                let micros = frame.timestamp as f64 * self.micros_per_tick;
                return Ok(Some(Chunk { micros, is_key, data: frame.data }));
            }
            frame = Frame::default();
        }
        Ok(None)
    }
}
