//! The names under which a session stores its images.

use sha2::{Digest, Sha256};
use stillframe_core::pixels::{Format, tiles::Head};

use crate::files::{has_extension, is_image_name};

const FOLDER: &str = "frames/";

/// The path under which a session stores these bytes, such as `frames/3fa9c1d27be04a55.png`. A file
/// of tiles has the number of the image that it was made from.
pub fn content_name(bytes: &[u8]) -> String {
    let number = Head::read(bytes).map_or_else(|_| hash(bytes), |head| head.link.name);
    named(number, Format::of(bytes).unwrap_or(Format::Png))
}

pub(crate) fn hash(bytes: &[u8]) -> u64 {
    Sha256::digest(bytes)[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub(crate) fn named(number: u64, format: Format) -> String {
    format!("{FOLDER}{number:016x}.{}", format.extension())
}

pub(crate) fn tiles_file(number: u64) -> String {
    named(number, Format::Tiles).split_off(FOLDER.len())
}

/// `None` unless a path has the form that [`content_name`] gives.
pub(crate) fn number_of(path: &str) -> Option<u64> {
    let (digits, _) = path.strip_prefix(FOLDER)?.split_once('.')?;
    let is_number =
        digits.len() == 16 && digits.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
    let is_image =
        is_image_name(path) && !path[FOLDER.len() + digits.len() + 1..].contains(['.', '/']);
    u64::from_str_radix(digits, 16).ok().filter(|_| is_number && is_image)
}

pub(crate) fn is_tiles(path: &str) -> bool {
    has_extension(path, &[Format::Tiles.extension()])
}
