use std::{collections::HashMap, io};

use rawzip::ZipLocator;

use super::{
    Files, READ_BYTES, Reader, enclosed, is_image_name, join, not_found, read_whole, salvage,
    zip_entry::{Entry, EntryReader, Listing, Window},
};
use crate::limits;

/// The files in a zip. Opening it reads only its directory.
pub struct Zip {
    name: String,
    file: Window,
    entries: HashMap<String, Entry>,
    cut_off: bool,
}

impl Zip {
    /// `name` is for messages. A zip with no directory gives the files that it still holds.
    pub fn new(name: String, reader: Reader) -> io::Result<Self> {
        let file = Window::whole(reader)?;
        let directory = read_directory(&file)?;
        let cut_off = directory.is_none();
        let listing = directory.map_or_else(|| salvage::scan(&file), Ok)?;
        if listing.len() > limits::ZIP_ENTRIES {
            let limit = limits::ZIP_ENTRIES;
            return Err(io::Error::other(format!("it holds more than the limit of {limit} files")));
        }
        let packed =
            listing.iter().fold(0, |sum: u64, (_, entry)| sum.saturating_add(entry.packed));
        if packed > file.length() {
            return Err(io::Error::other("its files overlap, or are larger than the zip itself"));
        }
        let entries = listing
            .into_iter()
            // Half a JPEG would decode, as a screen that never was.
            .filter(|(name, entry)| entry.size.is_some() || !is_image_name(name))
            .filter(|(name, _)| !name.ends_with(['/', '\\']))
            .filter_map(|(name, entry)| Some((enclosed(&name)?, entry)))
            .collect();
        Ok(Self { name, file, entries, cut_off })
    }

    pub fn is_cut_off(&self) -> bool {
        self.cut_off
    }

    fn entry(&self, path: &str) -> io::Result<Entry> {
        self.entries.get(path).copied().ok_or_else(not_found)
    }
}

/// `None` where the directory is missing or broken.
fn read_directory(file: &Window) -> io::Result<Option<Listing>> {
    let mut buffer = vec![0; 2 * rawzip::RECOMMENDED_BUFFER_SIZE];
    let locator = ZipLocator::new().max_search_space(buffer.len() as u64);
    let absent = |error: rawzip::Error| match error.into_kind() {
        rawzip::ErrorKind::IO(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
        _ => Ok(None),
    };
    let archive = match locator.locate_in_reader(file, &mut buffer, file.length()) {
        Ok(archive) => archive,
        Err((_, error)) => return absent(error),
    };
    let directory_bytes = file.length().saturating_sub(archive.directory_offset());
    buffer.resize(directory_bytes.clamp(buffer.len() as u64, READ_BYTES as u64) as usize, 0);
    let mut headers = archive.entries(&mut buffer);
    let mut listing = Listing::new();
    let mut has_first_entry = archive.directory_offset() == 0;
    while listing.len() <= limits::ZIP_ENTRIES {
        let header = match headers.next_entry() {
            Ok(Some(header)) => header,
            Ok(None) => break,
            Err(error) => return absent(error),
        };
        has_first_entry |= header.local_header_offset() == 0;
        if !header.mode().is_symlink() {
            let entry = Entry {
                offset: header.local_header_offset(),
                packed: header.compressed_size_hint(),
                size: Some(header.uncompressed_size_hint()),
                crc: header.crc32(),
            };
            listing.push((String::from_utf8_lossy(header.file_path().as_bytes()).into(), entry));
        }
    }
    // Otherwise the directory is that of a zip stored inside one that was cut off.
    Ok(has_first_entry.then_some(listing))
}

impl Files for Zip {
    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.entries.keys().cloned().collect())
    }

    fn contains(&self, path: &str) -> bool {
        self.entries.contains_key(path)
    }

    fn open(&self, path: &str) -> io::Result<Reader> {
        Ok(Box::new(EntryReader::new(&self.file, self.entry(path)?)?))
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let size = self.entry(path)?.size.ok_or_else(not_found)?;
        read_whole(&mut self.open(path)?, size, limits::IMAGE_BYTES)
    }

    fn describe(&self, path: &str) -> String {
        join(&self.name, path)
    }
}
