//! Reading and writing image files.

use std::{fmt::Display, io::Cursor};

use image::{
    ImageDecoder,
    codecs::{jpeg::JpegDecoder, webp::WebPDecoder},
};
use png::{BitDepth, ColorType, Transformations};

use super::{
    image::{Image, ImageError, Pixel},
    screenshot_png,
};
use crate::geometry::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Jpeg,
    WebP,
}

impl Format {
    /// Told from a file's first 12 bytes.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match image::guess_format(bytes).ok()? {
            image::ImageFormat::Png => Some(Self::Png),
            image::ImageFormat::Jpeg => Some(Self::Jpeg),
            image::ImageFormat::WebP => Some(Self::WebP),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
            Self::WebP => "webp",
        }
    }
}

/// What an image file says about itself, read without decoding it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub format: Format,
    pub size: Size,
}

impl Header {
    /// Refuses a size past the limits, as [`Image::decode`] does.
    pub fn read(bytes: &[u8]) -> Result<Self, ImageError> {
        let format = Format::of(bytes).ok_or(ImageError::UnknownFormat)?;
        let file = Cursor::new(bytes);
        let (width, height) = match format {
            Format::Png => png::Decoder::new(file).read_header_info().map_err(damaged)?.size(),
            Format::Jpeg => JpegDecoder::new(file).map_err(damaged)?.dimensions(),
            Format::WebP => WebPDecoder::new(file).map_err(damaged)?.dimensions(),
        };
        let size = Size::new(width, height);
        Image::check_size(size)?;
        Ok(Self { format, size })
    }
}

impl Image {
    /// Decodes a PNG (to the bytes that pngjs gives), a JPEG or a WebP.
    pub fn decode(bytes: &[u8]) -> Result<Self, ImageError> {
        let Header { format, size } = Header::read(bytes)?;
        let file = Cursor::new(bytes);
        let rgba = match format {
            Format::Png => decode_png(bytes, size).map_err(damaged),
            Format::Jpeg if is_cut_short(bytes) => Err(damaged("the JPEG has no end marker")),
            Format::Jpeg => JpegDecoder::new(file).and_then(decode_photo).map_err(damaged),
            Format::WebP => WebPDecoder::new(file).and_then(decode_photo).map_err(damaged),
        };
        Self::from_rgba(size, rgba?)
    }

    /// Favours speed over size.
    pub fn encode_png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size().width, self.size().height);
        encoder.set_color(ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(self.rgba()))
            .expect("a valid image encodes into memory");
        file
    }
}

fn damaged(cause: impl Display) -> ImageError {
    ImageError::Damaged(cause.to_string().trim_end_matches(['.', '\n']).to_owned())
}

/// The JPEG decoder would fill in the missing part with grey, and say nothing. The end marker must
/// follow the last scan, as a thumbnail has one of its own.
fn is_cut_short(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: [u8; 2] = [0xff, 0xda];
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let last = jpeg.array_windows().rfind(|marker| [START_OF_SCAN, END_OF_IMAGE].contains(marker));
    last != Some(&END_OF_IMAGE)
}

fn decode_photo(decoder: impl ImageDecoder) -> image::ImageResult<Vec<u8>> {
    let color = decoder.color_type();
    let mut samples = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut samples)?;
    Ok(to_rgba(samples, color.channel_count().into()))
}

fn decode_png(bytes: &[u8], size: Size) -> Result<Vec<u8>, png::DecodingError> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info()?;
    let (color, depth) = reader.output_color_type();
    let has_color_key =
        reader.info().trns.is_some() && reader.info().color_type != ColorType::Indexed;

    let info = reader.info();
    if matches!(info.color_type, ColorType::Rgb | ColorType::Rgba)
        && depth == BitDepth::Eight
        && !(info.interlaced || has_color_key)
        && let Some(pixels) = screenshot_png::decode(bytes, size, color.samples())
    {
        return Ok(pixels.into_flattened());
    }

    let sample_bytes = if depth == BitDepth::Sixteen { 2 } else { 1 };
    let mut samples = vec![0; size.area() as usize * color.samples() * sample_bytes];
    reader.next_frame(&mut samples)?;
    if depth == BitDepth::Sixteen {
        let rounded = |&sample| ((u32::from(u16::from_be_bytes(sample)) + 128) / 257) as u8;
        samples = samples.as_chunks().0.iter().map(rounded).collect();
    }
    let mut rgba = to_rgba(samples, color.samples());
    if has_color_key {
        // pngjs blanks the colour of such pixels too.
        let pixels: &mut [Pixel] = rgba.as_chunks_mut().0;
        pixels.iter_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = [0; 4]);
    }
    Ok(rgba)
}

fn to_rgba(samples: Vec<u8>, channels: usize) -> Vec<u8> {
    let pixels: Vec<Pixel> = match channels {
        1 => samples.iter().map(|&grey| [grey, grey, grey, 255]).collect(),
        2 => samples.as_chunks().0.iter().map(|&[grey, a]| [grey, grey, grey, a]).collect(),
        3 => {
            let mut pixels = vec![[0; 4]; samples.len() / 3];
            screenshot_png::spread(&samples, 255, &mut pixels);
            pixels
        }
        _ => return samples,
    };
    pixels.into_flattened()
}
