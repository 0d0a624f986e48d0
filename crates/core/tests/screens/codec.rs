use std::fs;

use image::{ExtendedColorType, ImageEncoder, codecs};
use stillframe_core::{
    geometry::{Rect, Size},
    pixels::{Format, Header, Image, ImageError},
};

use crate::support::{filled, image, public, white};

fn png(size: Size, prepare: impl FnOnce(&mut png::Encoder<&mut Vec<u8>>), data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
    prepare(&mut encoder);
    let mut writer = encoder.write_header().unwrap();
    if !data.is_empty() {
        writer.write_image_data(data).unwrap();
    }
    drop(writer);
    file
}

#[test]
#[ignore = "needs STILLFRAME_PUBLIC"]
fn every_basic_png_decodes_like_its_interlaced_twin() {
    let folder = public("pngsuite");
    let names = fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let plain: Vec<_> = names.filter(|name| name.starts_with("basn")).collect();
    assert_eq!(plain.len(), 15);
    for name in plain {
        let decoded = image(&folder.join(&name));
        assert_eq!(decoded.size(), Size::new(32, 32));
        assert_eq!(decoded, image(&folder.join(name.replace("basn", "basi"))), "{name}");
    }
}

#[test]
fn deep_samples_are_rounded_and_keyed_colours_blanked_as_in_pngjs() {
    let samples = [0x0080u16, 0x0081, 0xff00, 0x1234].map(u16::to_be_bytes);
    let prepare = |encoder: &mut png::Encoder<&mut Vec<u8>>| {
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.set_trns(vec![0x12, 0x34]);
    };
    let decoded = Image::decode(&png(Size::new(4, 1), prepare, samples.as_flattened())).unwrap();
    assert_eq!(decoded.rgba(), [0, 0, 0, 255, 1, 1, 1, 255, 254, 254, 254, 255, 0, 0, 0, 0]);
}

#[test]
fn each_format_decodes_whole_and_tells_its_size() {
    let picture = filled(&white(33, 17), Rect::new(0, 0, 16, 17), [200, 40, 40, 255]);
    let rgb: Vec<u8> = picture.rgba().chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    let (mut jpeg, mut webp) = (Vec::new(), Vec::new());
    let jpeg_encoder = codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 95);
    jpeg_encoder.write_image(&rgb, 33, 17, ExtendedColorType::Rgb8).unwrap();
    let webp_encoder = codecs::webp::WebPEncoder::new_lossless(&mut webp);
    webp_encoder.write_image(&rgb, 33, 17, ExtendedColorType::Rgb8).unwrap();

    for (format, file, loss) in
        [(Format::Png, picture.encode_png(), 0), (Format::WebP, webp, 0), (Format::Jpeg, jpeg, 8)]
    {
        assert_eq!(Header::read(&file), Ok(Header { format, size: picture.size() }));
        let decoded = Image::decode(&file).unwrap();
        assert!(decoded.rgba().iter().zip(picture.rgba()).all(|(a, b)| a.abs_diff(*b) <= loss));
        let cut = Image::decode(&file[..file.len() - 20]);
        assert!(matches!(cut, Err(ImageError::Damaged(_))), "{format:?}");
    }
}

#[test]
fn each_format_is_turned_as_its_exif_says() {
    let turned_right = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let stored = filled(&white(32, 16), Rect::new(0, 0, 16, 16), [0, 0, 0, 255]);
    let upright = filled(&white(16, 32), Rect::new(0, 0, 16, 16), [0, 0, 0, 255]);
    let rgb: Vec<u8> = stored.rgba().chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    fn write(mut encoder: impl ImageEncoder, exif: &[u8], rgb: &[u8]) {
        encoder.set_exif_metadata(exif.into()).unwrap();
        encoder.write_image(rgb, 32, 16, ExtendedColorType::Rgb8).unwrap();
    }
    let (mut jpeg, mut webp, mut png) = (Vec::new(), Vec::new(), Vec::new());
    write(codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 95), turned_right, &rgb);
    write(codecs::webp::WebPEncoder::new_lossless(&mut webp), turned_right, &rgb);
    let mut info = png::Info::with_size(32, 16);
    (info.color_type, info.exif_metadata) = (png::ColorType::Rgb, Some(turned_right.into()));
    let encoder = png::Encoder::with_info(&mut png, info).unwrap();
    encoder.write_header().unwrap().write_image_data(&rgb).unwrap();

    for file in [jpeg, webp, png] {
        assert_eq!(Header::read(&file).unwrap().size, upright.size());
        let decoded = Image::decode(&file).unwrap();
        assert!(decoded.rgba().iter().zip(upright.rgba()).all(|(a, b)| a.abs_diff(*b) <= 8));
    }
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    assert_eq!(Image::decode(b"<html>"), Err(ImageError::UnknownFormat));
    assert_eq!(Image::decode(b""), Err(ImageError::UnknownFormat));
    let file = white(200, 200).encode_png();
    for length in [10, 40, file.len() / 2] {
        assert!(matches!(Image::decode(&file[..length]), Err(ImageError::Damaged(_))), "{length}");
    }
    for size in [Size::new(60_000, 60_000), Size::new(70_000, 1)] {
        assert_eq!(Image::decode(&png(size, |_| {}, &[])), Err(ImageError::TooLarge(size)));
    }
}

#[test]
fn bad_sizes_and_boxes_are_refused() {
    let message = |result: Result<Image, ImageError>| result.unwrap_err().to_string();
    assert!(
        message(Image::from_rgba(Size::new(2, 2), vec![0; 12])).contains("take 16 bytes, but 12")
    );
    assert!(message(Image::from_rgba(Size::new(0, 2), Vec::new())).contains("no pixels"));
    assert!(message(white(8, 8).crop(Rect::new(1, 1, 0, 3))).contains("empty"));
    assert!(
        message(white(8, 8).crop(Rect::new(6, 6, u32::MAX, 2))).contains("outside the 8x8 image")
    );
    assert!(message(white(8, 8).shrink(Size::new(u32::MAX, 9))).contains("past the limit"));
}
