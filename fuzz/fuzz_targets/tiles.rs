//! The input is the bodies of two files of tiles, of which the second may draw on the first. Heads,
//! checksums and deflating are made right, so that the fuzzer gets past them.

#![no_main]

use miniz_oxide::deflate::compress_to_vec_zlib;
use stillframe_core::{
    frames::{FrameSource, Frames},
    timeline::ImageId,
};

const LINES: &str = r#"{"type":"session","version":2,"resolution":[34,3]}
{"type":"frame","t":0,"image":"frames/0000000000000001.tiles"}
{"type":"frame","t":1,"image":"frames/0000000000000002.tiles"}
{"type":"frame","t":2,"image":"frames/0000000000000003.tiles"}"#;

fn file(name: u64, source: Option<&[u8]>, body: &[u8]) -> Vec<u8> {
    let sources = source.map_or(&[][..], |file| &file[4..16]);
    let checked =
        [&[34, 3, source.is_some().into()], sources, &compress_to_vec_zlib(body, 0)].concat();
    [&b"SFT1"[..], &name.to_be_bytes(), &crc32fast::hash(&checked).to_be_bytes(), &checked].concat()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&length, bodies)) = bytes.split_first() else { return };
    let (second, first) = bodies.split_at(bodies.len().min(length.into()));
    let first = file(1, None, first);
    let files = [
        ("session.jsonl", LINES.as_bytes()),
        ("frames/0000000000000001.tiles", &first),
        ("frames/0000000000000002.tiles", &file(2, Some(&first), second)),
        ("frames/0000000000000003.tiles", bytes),
    ];
    let images = stillframe_fuzz::open_first(&files).expect("the lines are right").images();
    // With no budget, each frame is painted over an earlier one.
    let mut frames = Frames::new(images.clone(), 0);
    for id in [0, 1, 2, 0, 1].map(ImageId) {
        assert_eq!(frames.get(id).as_deref(), images.load(id).ok().as_ref());
    }
    stillframe_fuzz::open_and_save(&files);
});
