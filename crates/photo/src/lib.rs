//! Decodes JPEG and WebP.
//!
//! The decoders are generic, so they are optimised as the crate that calls them is. Called from
//! here, they can be built for size while the pixel kernels are built for speed.

use std::{error::Error, io::Cursor};

use image::{DynamicImage, ImageDecoder, RgbaImage, codecs::webp::WebPDecoder, metadata};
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

/// How a stored image is to be turned and mirrored.
#[derive(Clone, Copy, Debug)]
pub struct Orientation(metadata::Orientation);

impl Orientation {
    pub fn of_exif(exif: Option<&[u8]>) -> Self {
        let told = exif.and_then(metadata::Orientation::from_exif_chunk);
        Self(told.unwrap_or(metadata::Orientation::NoTransforms))
    }

    pub fn applied_to(self, [width, height]: [u32; 2]) -> [u32; 2] {
        let is_on_its_side = self.0.to_exif() >= 5;
        if is_on_its_side { [height, width] } else { [width, height] }
    }

    /// `rgba` must be of the stored size.
    pub fn upright(self, [width, height]: [u32; 2], rgba: Vec<u8>) -> Vec<u8> {
        let stored = RgbaImage::from_raw(width, height, rgba).expect("the size fits");
        let mut image = DynamicImage::ImageRgba8(stored);
        image.apply_orientation(self.0);
        image.into_bytes()
    }
}

impl Codec {
    /// The stored width and height, and the orientation, with no pixel decoded.
    pub fn header(self, file: &[u8]) -> Result<((u32, u32), Orientation), Box<dyn Error>> {
        Ok(match self {
            Self::Jpeg => {
                let mut decoder = jpeg_decoder::Decoder::new(file);
                let header = read_jpeg_header(&mut decoder)?;
                (
                    (header.width.into(), header.height.into()),
                    Orientation::of_exif(decoder.exif_data()),
                )
            }
            Self::WebP => {
                let mut decoder = WebPDecoder::new(Cursor::new(file))?;
                (decoder.dimensions(), Orientation::of_exif(decoder.exif_metadata()?.as_deref()))
            }
        })
    }

    /// Allocates whatever the header asks for, so check [`Self::header`] first.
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
