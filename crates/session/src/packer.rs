//! Turns the PNGs of a session into tiles, for every writer.

use std::borrow::Cow;

use stillframe_core::pixels::{Format, Image, tiles::Encoder};

use crate::names::{content_name, hash, is_tiles, named, number_of};

/// Where a PNG says how many bits a sample has.
const BIT_DEPTH_AT: usize = 24;

/// Every file that it gives must be stored. If one is not, start a new packer.
#[derive(Default)]
pub struct Packer(Encoder);

impl Packer {
    /// The path for an image. Lossy ones stay as they are, since their tiles never repeat.
    pub fn name(image: &[u8]) -> String {
        let is_png = Format::of(image) == Some(Format::Png);
        match is_png && image.get(BIT_DEPTH_AT).is_some_and(|&depth| depth <= 8) {
            true => named(hash(image), Format::Tiles),
            false => content_name(image),
        }
    }

    /// What to store under an image's [`Self::name`], where nothing is stored yet. A broken image
    /// is kept as it is, to be marked as such.
    pub fn pack<'a>(&mut self, name: &str, image: &'a [u8]) -> Cow<'a, [u8]> {
        let number = number_of(name).filter(|_| is_tiles(name));
        let packed =
            number.and_then(|number| Some(self.0.encode(number, Image::decode(image).ok()?)));
        packed.map_or(Cow::Borrowed(image), Cow::Owned)
    }
}
