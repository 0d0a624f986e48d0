//! Updates written by hand, for the encodings and the faults that a real server may not send.

use flate2::{Compress, Compression, FlushCompress};
use futures_util::FutureExt;
use stillframe_vnc::{Error, Socket, Viewer};

const RED: [u8; 3] = [200, 0, 0];
const BLUE: [u8; 3] = [0, 0, 200];
const GREY: [u8; 3] = [9, 9, 9];

struct Script(Option<Vec<u8>>);

impl Socket for Script {
    async fn receive(&mut self) -> Option<Vec<u8>> {
        self.0.take()
    }

    fn send(&mut self, _: &[u8]) {}
}

/// The colours of each frame of a 3x2 screen, and what ended them.
fn watch(updates: &[u8]) -> (Vec<Vec<[u8; 3]>>, Error) {
    let start = [b"RFB 003.003\n".as_slice(), &[0, 0, 0, 1], &[0, 3, 0, 2], &[0; 20]].concat();
    let script = Script(Some([&start, updates].concat()));
    let mut viewer = Viewer::join(script, None).now_or_never().unwrap().unwrap();
    let mut frames = Vec::new();
    loop {
        match viewer.next_frame().now_or_never().unwrap() {
            Ok(image) => frames.push(image.rgba().chunks(4).map(|p| [p[0], p[1], p[2]]).collect()),
            Err(error) => return (frames, error),
        }
    }
}

fn update(area: [u16; 4], encoding: i32, data: &[u8]) -> Vec<u8> {
    [&[0, 0, 0, 1], area.map(u16::to_be_bytes).as_flattened(), &encoding.to_be_bytes(), data]
        .concat()
}

fn zrle(tile: &[u8]) -> Vec<u8> {
    let mut packed = Vec::with_capacity(1000);
    Compress::new(Compression::fast(), true)
        .compress_vec(tile, &mut packed, FlushCompress::Sync)
        .unwrap();
    update([0, 0, 3, 2], 16, &[&(packed.len() as u32).to_be_bytes(), packed.as_slice()].concat())
}

fn tiles() -> [Vec<u8>; 5] {
    [
        [&[0][..], &RED, &RED, &BLUE, &BLUE, &BLUE, &RED].concat(),
        [&[2][..], &RED, &BLUE, &[0b0010_0000, 0b1100_0000]].concat(),
        [&[3][..], &GREY, &RED, &BLUE, &[0b0101_1000, 0b1010_0100]].concat(),
        [&[128][..], &RED, &[1], &BLUE, &[2], &RED, &[0]].concat(),
        [&[130][..], &RED, &BLUE, &[128, 1, 129, 2, 0]].concat(),
    ]
}

#[test]
fn every_kind_of_tile_gives_the_same_picture() {
    for tile in tiles() {
        assert_eq!(
            watch(&zrle(&tile)),
            (vec![vec![RED, RED, BLUE, BLUE, BLUE, RED]], Error::Closed)
        );
    }
}

#[test]
fn a_half_painted_or_repeated_screen_is_no_frame() {
    let row = |y, [r, g, b]: [u8; 3]| update([0, y, 3, 1], 0, &[r, g, b, 0].repeat(3));
    let copy_down = update([1, 1, 2, 1], 1, &[0, 0, 0, 0]);
    let (frames, _) = watch(&[row(0, RED), row(1, BLUE), row(1, BLUE), copy_down].concat());
    assert_eq!(frames, [[RED, RED, RED, BLUE, BLUE, BLUE], [RED, RED, RED, BLUE, RED, RED]]);
}

#[test]
fn refuses_pixels_outside_the_screen_and_a_screen_past_the_limit() {
    assert!(matches!(watch(&update([2, 0, 2, 1], 0, &[0; 8])).1, Error::Malformed(_)));
    assert!(matches!(watch(&update([0, 0, 65535, 65535], -223, &[])).1, Error::Screen(_)));
}

#[test]
fn damaged_updates_end_in_an_error_and_never_a_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    for mut tile in tiles().into_iter().cycle().take(1000) {
        let at = random.usize(..tile.len());
        tile[at] = random.u8(..);
        let mut message = zrle(&tile);
        if random.bool() {
            let at = random.usize(..message.len());
            message[at] = random.u8(..4);
        }
        assert!(watch(&message).0.iter().all(|frame| frame.len() == 6));
    }
}
