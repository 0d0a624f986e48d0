//! Reading and writing image files.

use std::{fmt::Display, io::Cursor};

use png::{BitDepth, ColorType, Transformations};
use stillframe_photo::{Codec, Orientation, Samples};

use super::{
    image::{Image, ImageError, Pixel},
    screenshot_png, tiles,
};
use crate::geometry::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Jpeg,
    WebP,
    /// What changed in a frame, which is an image only together with the files that it names.
    Tiles,
}

impl Format {
    /// Told from a file's first 12 bytes.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0xff, 0xd8, 0xff, ..] => Some(Self::Jpeg),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(Self::WebP),
            _ => bytes.starts_with(&tiles::MARK).then_some(Self::Tiles),
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
            Self::WebP => "webp",
            Self::Tiles => "tiles",
        }
    }
}

/// What a checkout without Git LFS has in place of a file.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.")
}

/// What an image file says about itself, read without decoding it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub format: Format,
    /// As it is shown, which its EXIF orientation may turn.
    pub size: Size,
}

impl Header {
    /// Refuses a size past the limits, as [`Image::decode`] does.
    pub fn read(bytes: &[u8]) -> Result<Self, ImageError> {
        let (format, stored, orientation) = read_header(bytes)?;
        Ok(Self { format, size: orientation.applied_to([stored.width, stored.height]).into() })
    }
}

/// The size is as stored, before the orientation is applied.
fn read_header(bytes: &[u8]) -> Result<(Format, Size, Orientation), ImageError> {
    let unknown =
        if is_lfs_pointer(bytes) { ImageError::LfsPointer } else { ImageError::UnknownFormat };
    let format = Format::of(bytes).ok_or(unknown)?;
    let ((width, height), orientation) = match format {
        Format::Png => {
            let mut decoder = png_decoder(bytes);
            let size = decoder.read_header_info().map_err(damaged)?.size();
            // A fault after the size shows when the image is decoded.
            let exif = decoder.read_info().ok().and_then(|it| it.info().exif_metadata.clone());
            (size, Orientation::of_exif(exif.as_deref()))
        }
        Format::Jpeg => Codec::Jpeg.header(bytes).map_err(damaged)?,
        Format::WebP => Codec::WebP.header(bytes).map_err(damaged)?,
        Format::Tiles => {
            let Size { width, height } = tiles::Head::read(bytes)?.size;
            ((width, height), Orientation::of_exif(None))
        }
    };
    let size = Size::new(width, height);
    Image::check_size(size)?;
    Ok((format, size, orientation))
}

impl Image {
    /// Decodes a PNG (to the bytes that pngjs gives), a JPEG or a WebP, and turns it upright.
    pub fn decode(bytes: &[u8]) -> Result<Self, ImageError> {
        let (format, size, orientation) = read_header(bytes)?;
        let photo = |codec: Codec| {
            let Samples { channels, bytes } = codec.decode(bytes).map_err(damaged)?;
            Ok(to_rgba(bytes, channels))
        };
        let rgba = match format {
            Format::Png => decode_png(bytes, size).map_err(damaged),
            Format::Jpeg => photo(Codec::Jpeg),
            Format::WebP => photo(Codec::WebP),
            Format::Tiles => Err(ImageError::Tiles),
        };
        let stored = [size.width, size.height];
        let rgba = orientation.upright(stored, Self::from_rgba(size, rgba?)?.into_rgba());
        Self::from_rgba(orientation.applied_to(stored).into(), rgba)
    }

    /// Favours speed over size.
    pub fn encode_png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size().width, self.size().height);
        encoder.set_color(ColorType::Rgba);
        encoder
            .write_header()
            .and_then(|mut writer| {
                writer.write_chunk(png::chunk::IDAT, &screenshot_png::compress(self))
            })
            .expect("a valid image encodes into memory");
        file
    }
}

fn damaged(cause: impl Display) -> ImageError {
    ImageError::Damaged(cause.to_string().trim_end_matches(['.', '\n']).to_owned())
}

fn png_decoder(bytes: &[u8]) -> png::Decoder<Cursor<&[u8]>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder
}

fn decode_png(bytes: &[u8], size: Size) -> Result<Vec<u8>, png::DecodingError> {
    let mut reader = png_decoder(bytes).read_info()?;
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
