//! MP4 and WebM, up to the encoded frames.

#![no_main]

use std::io::Cursor;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let opened = stillframe_video::demux::open(Box::new(Cursor::new(bytes.to_vec())));
    let Ok(mut video) = opened else { return };
    while let Ok(Some(chunk)) = video.next_chunk() {
        assert!(chunk.micros.is_finite());
    }
});
