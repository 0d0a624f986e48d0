//! Lists a zip that lost its directory, by walking from one file's header to the next.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use super::{
    buffered,
    zip_entry::{Entry, Listing, LocalHeader, Window, little_endian},
};
use crate::limits;

type Source = BufReader<Window>;

const MARK: &[u8] = b"PK\x07\x08";
/// A 32-bit size with this value is given in full in an extra field.
const SEE_ZIP64: u64 = u32::MAX as u64;

pub fn scan(file: &Window) -> io::Result<Listing> {
    let mut source = buffered(file.clone(), file.length());
    let mut listing = Listing::new();
    while listing.len() <= limits::ZIP_ENTRIES {
        match next_entry(&mut source, file.length()) {
            Ok(named) => listing.push(named),
            Err(error) => match error.kind() {
                io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidData => break,
                _ => return Err(error),
            },
        }
    }
    Ok(listing)
}

fn next_entry(source: &mut Source, file_length: u64) -> io::Result<(String, Entry)> {
    let offset = source.stream_position()?;
    let header = LocalHeader::read(source)?;
    let mut variable = vec![0; (header.name_length() + header.extra_length()) as usize];
    source.read_exact(&mut variable)?;
    let (name, extra) = variable.split_at(header.name_length() as usize);
    let left = file_length.saturating_sub(source.stream_position()?);
    let sizes = match header.sizes() {
        Some((crc, SEE_ZIP64, _)) => zip64_sizes(extra).map(|(packed, size)| (crc, packed, size)),
        sizes => sizes,
    };
    let whole = match sizes {
        Some((_, packed, _)) if packed > left => None,
        Some((_, packed, _)) => source.seek_relative(packed as i64).map(|()| sizes)?,
        None => find_descriptor(source)?,
    };
    let entry = match whole {
        Some((crc, packed, size)) => Entry { offset, packed, size: Some(size), crc },
        None => {
            let packed = left - start_of_descriptor(source, left)?;
            Entry { offset, packed, size: None, crc: 0 }
        }
    };
    Ok((String::from_utf8_lossy(name).into(), entry))
}

/// How many of the file's last bytes are a descriptor that was cut short, and not data.
fn start_of_descriptor(source: &mut Source, data_length: u64) -> io::Result<u64> {
    let mut tail = Vec::new();
    source.seek(SeekFrom::End(-(data_length.min(15) as i64)))?;
    source.read_to_end(&mut tail)?;
    let start = (0..tail.len()).find(|&at| tail[at..].iter().zip(MARK).all(|(a, b)| a == b));
    Ok(start.map_or(0, |at| tail.len() - at) as u64)
}

fn zip64_sizes(mut extra: &[u8]) -> Option<(u64, u64)> {
    while little_endian(extra.get(..2)?) != 1 {
        extra = extra.get(4 + little_endian(extra.get(2..4)?) as usize..)?;
    }
    Some((little_endian(extra.get(12..20)?), little_endian(extra.get(4..12)?)))
}

/// A streamed file is followed by a mark, its checksum and its sizes. The mark can also occur in
/// the data, but not together with its own distance from the start.
fn find_descriptor(source: &mut Source) -> io::Result<Option<(u32, u64, u64)>> {
    const LONGEST: usize = 24;
    const STRIDE: usize = 4096;
    let mut block = Vec::with_capacity(STRIDE + LONGEST);
    let mut passed = 0;
    loop {
        source.by_ref().take((STRIDE + LONGEST - block.len()) as u64).read_to_end(&mut block)?;
        for at in memchr::memmem::find_iter(&block, MARK).take_while(|&at| at < STRIDE) {
            let (fields, packed) = (&block[at..], passed + at as u64);
            if fields.len() < 16 || little_endian(&fields[8..12]) != packed & SEE_ZIP64 {
                continue;
            }
            // With 32-bit sizes the next header follows at once.
            let is_wide = fields.len() >= LONGEST && !fields[16..].starts_with(b"PK");
            let (size, length) = if is_wide { (16..24, 24) } else { (12..16, 16) };
            source.seek_relative(length - fields.len() as i64)?;
            let crc = little_endian(&fields[4..8]) as u32;
            return Ok(Some((crc, packed, little_endian(&fields[size]))));
        }
        if block.len() <= STRIDE {
            return Ok(None);
        }
        block.drain(..STRIDE);
        passed += STRIDE as u64;
    }
}
