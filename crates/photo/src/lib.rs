//! Decodes JPEG and WebP.
//!
//! The decoders are generic, so they are optimised as the crate that calls them is. Called from
//! here, they can be built for size while the pixel kernels are built for speed.

use std::{error::Error, io::Cursor};

use image::{ImageDecoder, codecs::webp::WebPDecoder};
use jpeg_decoder::PixelFormat;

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
            Self::Jpeg => {
                let header = read_jpeg_header(&mut jpeg_decoder::Decoder::new(file))?;
                (header.width.into(), header.height.into())
            }
            Self::WebP => WebPDecoder::new(Cursor::new(file))?.dimensions(),
        })
    }

    /// Allocates whatever the header asks for, so check [`Self::dimensions`] first.
    pub fn decode(self, file: &[u8]) -> Result<Samples, Box<dyn Error>> {
        match self {
            Self::Jpeg => decode_jpeg(file),
            Self::WebP => decode_webp(file),
        }
    }
}

fn read_jpeg_header(
    decoder: &mut jpeg_decoder::Decoder<&[u8]>,
) -> Result<jpeg_decoder::ImageInfo, Box<dyn Error>> {
    decoder.read_info()?;
    Ok(decoder.info().ok_or("the JPEG has no frame header")?)
}

/// The decoder of the `image` crate is three times the size, and fills in a cut-off file with grey.
fn decode_jpeg(file: &[u8]) -> Result<Samples, Box<dyn Error>> {
    let mut decoder = jpeg_decoder::Decoder::new(file);
    let channels = match read_jpeg_header(&mut decoder)?.pixel_format {
        PixelFormat::L8 => 1,
        PixelFormat::RGB24 => 3,
        PixelFormat::L16 | PixelFormat::CMYK32 => {
            return Err("the JPEG is neither 8-bit RGB nor grey".into());
        }
    };
    Ok(Samples { channels, bytes: decoder.decode()? })
}

fn decode_webp(file: &[u8]) -> Result<Samples, Box<dyn Error>> {
    let decoder = WebPDecoder::new(Cursor::new(file))?;
    let channels = decoder.color_type().channel_count().into();
    let mut bytes = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut bytes)?;
    Ok(Samples { channels, bytes })
}
