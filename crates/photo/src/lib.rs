//! Decodes JPEG and WebP.
//!
//! The decoders are generic, so they are optimised as the crate that calls them is. Called from
//! here, they can be built for size while the pixel kernels are built for speed.

use std::{error::Error, io::Cursor};

use image::{
    ImageDecoder,
    codecs::{jpeg::JpegDecoder, webp::WebPDecoder},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Jpeg,
    WebP,
}

pub struct Samples {
    /// Grey, grey and alpha, RGB or RGBA, a byte each.
    pub channels: usize,
    pub bytes: Vec<u8>,
}

impl Codec {
    /// The width and the height, from the header alone.
    pub fn dimensions(self, file: &[u8]) -> Result<(u32, u32), Box<dyn Error>> {
        Ok(match self {
            Self::Jpeg => JpegDecoder::new(Cursor::new(file))?.dimensions(),
            Self::WebP => WebPDecoder::new(Cursor::new(file))?.dimensions(),
        })
    }

    /// Allocates whatever the header asks for, so check [`Self::dimensions`] first.
    pub fn decode(self, file: &[u8]) -> Result<Samples, Box<dyn Error>> {
        match self {
            Self::Jpeg if is_cut_short(file) => Err("the JPEG has no end marker".into()),
            Self::Jpeg => samples(JpegDecoder::new(Cursor::new(file))?),
            Self::WebP => samples(WebPDecoder::new(Cursor::new(file))?),
        }
    }
}

fn samples(decoder: impl ImageDecoder) -> Result<Samples, Box<dyn Error>> {
    let channels = decoder.color_type().channel_count().into();
    let mut bytes = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut bytes)?;
    Ok(Samples { channels, bytes })
}

/// The JPEG decoder would fill in the missing part with grey, and say nothing. The end marker must
/// follow the last scan, as a thumbnail has one of its own.
fn is_cut_short(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: [u8; 2] = [0xff, 0xda];
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let last = jpeg.array_windows().rfind(|marker| [START_OF_SCAN, END_OF_IMAGE].contains(marker));
    last != Some(&END_OF_IMAGE)
}
