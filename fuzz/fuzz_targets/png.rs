//! The input is a shape and filtered rows, which are made a PNG. The fast path must give what the
//! `png` crate does, and tiles and our own encoder must give that back. The input is also tried as
//! the deflated stream itself.

#![no_main]

use std::io::Cursor;

use miniz_oxide::deflate::compress_to_vec_zlib;
use png::{ColorType, Decoder, Encoder, Transformations, chunk::IDAT};
use stillframe_core::pixels::{
    Image,
    tiles::{self, TileFile, TileMap},
};

fn check(width: u32, height: u32, color: ColorType, deflated: &[u8]) {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, height);
    encoder.set_color(color);
    encoder.write_header().unwrap().write_chunk(IDAT, deflated).unwrap();

    let mut decoder = Decoder::new(Cursor::new(&file));
    decoder.set_transformations(Transformations::ALPHA);
    let mut expected = vec![0; (width * height * 4) as usize];
    let reference = decoder.read_info().and_then(|mut it| it.next_frame(&mut expected));
    let decoded = Image::decode(&file);
    if reference.is_err() {
        return;
    }
    let image = decoded.unwrap();
    assert_eq!(image.rgba(), expected);
    assert_eq!(Image::decode(&image.encode_png()).as_ref(), Ok(&image));

    let tiles = TileFile::read(&tiles::Encoder::default().encode(0, image.clone())).unwrap();
    let (mut map, mut painted) = (TileMap::blank(image.size()), Image::blank(image.size()));
    tiles.place(&mut map, |_| 0);
    for (cell, tile) in map.tiles.iter().enumerate() {
        tiles.paint(tile.index, &mut painted, cell).unwrap();
    }
    assert_eq!(painted, image);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [shape, rows @ ..] = bytes else { return };
    let color = if shape & 1 == 0 { ColorType::Rgb } else { ColorType::Rgba };
    let width = u32::from(shape >> 1) + 1;
    let line = 1 + width as usize * color.samples();
    let mut filtered = rows.to_vec();
    filtered.iter_mut().step_by(line).for_each(|filter| *filter %= 5);
    check(width, (rows.len() / line).max(1) as u32, color, &compress_to_vec_zlib(&filtered, 1));
    check(width, 3, color, rows);
});
