//! The input is all that a server sends. It is also tried as what follows a good greeting, and as
//! the inflated data of one ZRLE rectangle.

#![no_main]

use futures_util::FutureExt;
use miniz_oxide::deflate::compress_to_vec_zlib;
use stillframe_vnc::{Socket, Viewer};

/// No login, and a nameless screen of 70 by 3.
const GREETING: &[u8] = b"RFB 003.008\n\x01\x01\0\0\0\0\0\x46\0\x03................\0\0\0\0";
const ZRLE_UPDATE: &[u8] = b"\0\0\0\x01\0\0\0\0\0\x46\0\x03\0\0\0\x10";

struct Server(Option<Vec<u8>>);

impl Socket for Server {
    async fn receive(&mut self) -> Option<Vec<u8>> {
        self.0.take()
    }

    fn send(&mut self, _: &[u8]) {}
}

fn watch(stream: Vec<u8>) {
    let watching = async {
        let Ok(mut viewer) = Viewer::join(Server(Some(stream)), Some("secret")).await else {
            return;
        };
        while let Ok(frame) = viewer.next_frame().await {
            assert_eq!(frame.size(), viewer.size());
        }
    };
    watching.now_or_never().expect("it ends with its input");
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let deflated = compress_to_vec_zlib(bytes, 0);
    watch(bytes.into());
    watch([GREETING, bytes].concat());
    watch([GREETING, ZRLE_UPDATE, &(deflated.len() as u32).to_be_bytes(), &deflated].concat());
});
