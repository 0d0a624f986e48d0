//! Where a recording's bytes are: on a disk, in a zip, in memory, or behind a browser's APIs.

#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod gzip;
mod memory;
mod order;
mod salvage;
mod zip;
mod zip_entry;

use std::io::{self, BufReader, Read, Seek};

#[cfg(not(target_arch = "wasm32"))]
pub use self::disk::Disk;
pub(crate) use self::{
    gzip::{GZIP_MARK, unpacked},
    order::natural_order,
};
pub use self::{memory::Memory, zip::Zip};
use crate::limits;

pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

pub type Reader = Box<dyn ReadSeek>;

/// A tree of files. Paths are relative, with `/` between their parts and no `..`.
///
/// Readers need no buffer of their own: this crate reads in large pieces.
pub trait Files {
    /// Every file, in any order.
    fn list(&self) -> io::Result<Vec<String>>;

    /// Asked for each image when a session opens, so it must not read anything.
    fn contains(&self, path: &str) -> bool;

    fn open(&self, path: &str) -> io::Result<Reader>;

    /// A whole image.
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let mut reader = self.open(path)?;
        let length = length(&mut reader)?;
        read_whole(&mut reader, length, limits::IMAGE_BYTES)
    }

    /// Says that these are likely to be read next, and how many bytes of each at most. Where each
    /// read is a request, a good many can then share one.
    fn read_ahead(&self, _paths: &mut dyn Iterator<Item = String>, _bytes: u64) {}

    /// What to call the file in a message.
    fn describe(&self, path: &str) -> String {
        path.into()
    }

    /// When the file was last written, in milliseconds since 1970.
    fn modified(&self, _path: &str) -> Option<f64> {
        None
    }
}

/// Leaves the reader at its start.
pub(crate) fn length(reader: &mut Reader) -> io::Result<u64> {
    let length = reader.seek(io::SeekFrom::End(0))?;
    reader.rewind()?;
    Ok(length)
}

fn read_whole(reader: &mut dyn Read, length: u64, limit: u64) -> io::Result<Vec<u8>> {
    if length > limit {
        let limit = limits::in_mib(limit);
        return Err(io::Error::other(format!("it is larger than the limit of {limit}")));
    }
    let mut bytes = vec![0; length as usize];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Each read may be a request over the network.
const READ_BYTES: usize = 1 << 20;

pub(crate) fn buffered<R: Read>(reader: R, length: u64) -> BufReader<R> {
    BufReader::with_capacity(length.clamp(1, READ_BYTES as u64) as usize, reader)
}

fn not_found() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "the file is missing")
}

/// The tidy form of a path from a session or a zip, unless it could lead out of them.
pub(crate) fn enclosed(path: &str) -> Option<String> {
    let parts = || path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let has_drive_or_scheme = parts().next()?.ends_with(':') || path.get(1..2) == Some(":");
    if path.starts_with(['/', '\\']) || has_drive_or_scheme || parts().any(|part| part == "..") {
        return None;
    }
    let mut tidy = String::with_capacity(path.len());
    for part in parts() {
        tidy.extend([if tidy.is_empty() { "" } else { "/" }, part]);
    }
    Some(tidy)
}

/// The folder, which is empty at the top, and the name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    let slash = if folder.is_empty() || name.is_empty() { "" } else { "/" };
    [folder, slash, name].concat()
}

pub(crate) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let found = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|extension| extension.eq_ignore_ascii_case(found))
}

pub(crate) fn is_image_name(path: &str) -> bool {
    has_extension(path, &["png", "jpg", "jpeg", "webp", "tiles"])
}
