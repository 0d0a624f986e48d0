//! Takes the encoded frames of a video's first picture track out of their container.

mod mp4;
mod source;
mod video;
mod webm;

use std::io::Seek;

use stillframe_session::Reader;

pub use self::video::{Chunk, Video};
use self::{source::Source, video::damaged};
use crate::Error;

pub fn open(reader: Reader) -> Result<Video, Error> {
    let mut source = Source::new(reader).map_err(damaged)?;
    let is_webm = source.piece(0, 4).map_err(damaged)? == b"\x1A\x45\xDF\xA3";
    source.rewind().map_err(damaged)?;
    if is_webm { webm::open(source) } else { mp4::open(source) }
}
