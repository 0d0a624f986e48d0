//! The videos are one second of ffmpeg's `testsrc` at ten frames a second, the H.264 ones with
//! sound. Decoding needs a browser, and is tested with the inspector.

use std::io::Cursor;

use stillframe_video::{
    Error,
    demux::{self, Video},
};

const H264: &[u8] = include_bytes!("videos/h264.mp4");
const FRAGMENTED: &[u8] = include_bytes!("videos/fragmented.mp4");
const VP8: &[u8] = include_bytes!("videos/vp8.webm");
/// As `VP8`, with its cues at the end and listed at the start.
const INDEXED: &[u8] = include_bytes!("videos/indexed.webm");

fn open(bytes: &'static [u8]) -> Result<Video, Error> {
    demux::open(Box::new(Cursor::new(bytes)))
}

#[test]
fn gives_each_picture_with_its_time() {
    for (bytes, codec, has_header) in
        [(H264, "H.264", true), (FRAGMENTED, "H.264", true), (VP8, "VP8", false)]
    {
        let mut video = open(bytes).unwrap();
        assert_eq!((video.codec_name(), video.description.is_some()), (codec, has_header));
        let chunks: Vec<_> = std::iter::from_fn(|| video.next_chunk().unwrap()).collect();
        assert!(chunks[0].is_key && !chunks[1].is_key);
        let mut tenths: Vec<_> =
            chunks.iter().map(|it| ((it.micros - chunks[0].micros) / 1e5).round() as u32).collect();
        tenths.sort();
        assert_eq!(tenths, Vec::from_iter(0..10));
        assert!(video.progress() > 0.8);
    }
}

#[test]
fn spells_each_codec_of_an_mp4_as_webcodecs_does() {
    let videos: [(&[u8], _); 4] = [
        (H264, "avc1.64000A"),
        (include_bytes!("videos/hevc.mov"), "hvc1.1.6.L30.90"),
        (include_bytes!("videos/vp9.mp4"), "vp09.00.10.08"),
        (include_bytes!("videos/av1.mp4"), "av01.0.00M.08"),
    ];
    for (bytes, codec) in videos {
        let mut video = open(bytes).unwrap();
        assert_eq!((&*video.codec, video.end), (codec, Some(1e6)));
        assert_eq!(std::iter::from_fn(|| video.next_chunk().unwrap()).count(), 10);
    }
}

#[test]
fn a_video_that_is_cut_off_gives_its_start_and_then_says_so() {
    for bytes in [H264, VP8, INDEXED] {
        let mut video = open(&bytes[..bytes.len() - 200]).unwrap();
        let mut count = 0;
        while video.next_chunk().inspect(|chunk| assert!(chunk.is_some())).is_ok() {
            count += 1;
        }
        assert!((1..10).contains(&count), "{count}");
    }
}

#[test]
fn names_what_is_wrong() {
    assert_eq!(open(include_bytes!("videos/mpeg4.mp4")).err(), Some(Error::Codec("mp4v".into())));
    assert_eq!(open(&H264[..100]).err(), Some(Error::Damaged("its index is missing".into())));
    assert!(matches!(open(&VP8[..60]), Err(Error::Damaged(_))));
}

#[test]
fn no_damage_to_an_index_is_a_panic() {
    for whole in [H264, FRAGMENTED] {
        let mut refused = 0;
        for (at, byte) in (0..whole.len()).flat_map(|at| [(at, 0), (at, 0xff)]) {
            let mut bytes = whole.to_vec();
            bytes[at] = byte;
            match demux::open(Box::new(Cursor::new(bytes))) {
                Ok(mut video) => while let Ok(Some(_)) = video.next_chunk() {},
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 100, "{refused}");
    }
    let mut bytes = H264.to_vec();
    let table = bytes.windows(4).position(|name| name == b"stco").unwrap();
    bytes[table + 8..table + 12].fill(0);
    let fault = demux::open(Box::new(Cursor::new(bytes))).err();
    assert_eq!(fault, Some(Error::Damaged("its index is malformed".into())));
}
