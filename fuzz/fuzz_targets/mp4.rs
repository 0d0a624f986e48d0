//! An MP4, up to its encoded frames. Seed it with no WebM: that library overflows, which only a
//! checked build minds.

#![no_main]

use std::io::Cursor;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let opened = stillframe_video::demux::open(Box::new(Cursor::new(bytes.to_vec())));
    let Ok(mut video) = opened else { return };
    while let Ok(Some(chunk)) = video.next_chunk() {
        assert!(chunk.micros.is_finite());
    }
});
