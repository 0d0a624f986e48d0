//! Writes a session as a zip or a folder.

use std::{
    collections::HashSet,
    io::{self, Write},
};

use flate2::{Compression, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use stillframe_core::{
    frames::FrameSource,
    pixels::{Format, tiles::Head},
    timeline::ImageId,
};

use crate::{
    Files, Images, Packer, Record, Session, content_name,
    names::{named, number_of},
    record::VERSION,
    recording_path::SESSION_FILE,
    session::sort,
    tile_files::beside,
};

/// How the lossless images of a session are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Only what changed.
    Tiles,
    /// A PNG each, which any program reads.
    Whole,
}

type WriteFile<'a> = &'a mut dyn FnMut(&str, &[u8]) -> io::Result<()>;

impl Session {
    /// Streams a zip, one image in memory at a time. `to` should be buffered.
    pub fn write_zip(&self, to: &mut dyn Write, storage: Storage) -> io::Result<()> {
        let mut zip = ZipArchiveWriter::new(to);
        self.write_files(storage, &mut |path, bytes| {
            add_file(&mut zip, path, bytes).map_err(into_io)
        })?;
        zip.finish().map_err(into_io)?.flush()
    }

    /// Fills a folder, and replaces nothing that is in it.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn write_folder(&self, folder: &std::path::Path, storage: Storage) -> io::Result<()> {
        std::fs::create_dir_all(folder.join("frames"))?;
        self.write_files(storage, &mut |path, bytes| {
            std::fs::File::create_new(folder.join(path))?.write_all(bytes)
        })
    }

    /// The lines go first, so that a zip which is cut off still opens.
    fn write_files(&self, storage: Storage, write: WriteFile) -> io::Result<()> {
        let images = self.images();
        let ids = || (0..images.count()).map(ImageId);
        let names =
            ids().map(|id| saved_name(&images, id, storage)).collect::<io::Result<Vec<_>>>()?;

        let mut records = self.records().to_vec();
        sort(&mut records);
        // A later header replaces an earlier one.
        let headers = records.partition_point(|record| matches!(record, Record::Session(_)));
        let mut lines = String::new();
        for record in &mut records[headers.saturating_sub(1)..] {
            for path in record.images_mut() {
                path.clone_from(&names[images.intern(path).0 as usize]);
            }
            match record {
                Record::Session(header) => header.version = VERSION,
                Record::End(end) => end.t = self.timeline().end,
                _ => {}
            }
            lines += &record.to_line();
        }
        write(SESSION_FILE, lines.as_bytes())?;

        let (mut written, mut packer) = (HashSet::new(), Packer::default());
        let mut images_and_names: Vec<_> =
            ids().zip(&names).filter(|it| number_of(it.1).is_some()).collect();
        // A file of tiles that is copied must not find its source's name taken by a new one.
        images_and_names.sort_by_key(|&(id, _)| !images.is_tiled(id));
        for (id, name) in images_and_names {
            let path = images.full_path(id);
            match (images.is_tiled(id), storage) {
                _ if written.contains(name) => {}
                (true, Storage::Tiles) => {
                    copy_tiles(&*images.files, path, name.clone(), &mut written, write)?
                }
                (true, Storage::Whole) => {
                    if let Some(file) = read(&*images.files, &path)? {
                        // One that is broken stays so.
                        write(name, &images.load(id).map_or(file, |image| image.encode_png()))?;
                        written.insert(name.clone());
                    }
                }
                (false, _) => {
                    if let Some(bytes) = read(&*images.files, &path)? {
                        write(name, &packer.pack(name, &bytes))?;
                        written.insert(name.clone());
                    }
                }
            }
        }
        Ok(())
    }
}

/// An image that cannot be copied keeps its path, and is reported as missing in the copy.
fn saved_name(images: &Images, id: ImageId, storage: Storage) -> io::Result<String> {
    let (path, is_tiled) = (images.path(id), images.is_tiled(id));
    let name = match number_of(&path) {
        Some(_) if is_tiled || storage == Storage::Whole || !path.ends_with(".png") => {
            path.to_string()
        }
        // A record can name any file beside the session, and only images may be passed on.
        _ => match read(&*images.files, &images.full_path(id))?
            .filter(|it| Format::of(it).is_some())
        {
            Some(bytes) if storage == Storage::Tiles => Packer::name(&bytes),
            Some(bytes) => content_name(&bytes),
            None => path.to_string(),
        },
    };
    let number = number_of(&name).filter(|_| is_tiled && storage == Storage::Whole);
    Ok(number.map_or(name, |number| named(number, Format::Png)))
}

/// With the files that it takes tiles from, which no record may name any more.
fn copy_tiles(
    files: &dyn Files,
    path: String,
    name: String,
    written: &mut HashSet<String>,
    write: WriteFile,
) -> io::Result<()> {
    let mut due = vec![(path, name)];
    while let Some((path, name)) = due.pop() {
        if !written.contains(&name)
            && let Some(bytes) = read(files, &path)?
        {
            write(&name, &bytes)?;
            written.insert(name);
            let sources = Head::read(&bytes).map(|head| head.sources).unwrap_or_default();
            due.extend(
                sources.into_iter().map(|it| (beside(&path, it), named(it.name, Format::Tiles))),
            );
        }
    }
    Ok(())
}

/// `None` for an image that is lost already. Any other failure would lose one, so it stops the save.
fn read(files: &dyn Files, path: &str) -> io::Result<Option<Vec<u8>>> {
    match files.read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if !files.contains(path) || error.kind() == io::ErrorKind::InvalidData => {
            Ok(None)
        }
        Err(error) => Err(io::Error::new(error.kind(), format!("{path}: {error}"))),
    }
}

/// Images are compressed already, and stored ones can be read in place.
fn add_file(
    zip: &mut ZipArchiveWriter<&mut dyn Write>,
    path: &str,
    bytes: &[u8],
) -> Result<(), rawzip::Error> {
    let is_text = path == SESSION_FILE;
    let method = if is_text { CompressionMethod::DEFLATE } else { CompressionMethod::STORE };
    let (mut entry, _) = zip.new_file(path).compression_method(method).start()?;
    if is_text {
        let mut encoder = DeflateEncoder::new(&mut entry, Compression::fast());
        encoder.write_all(bytes)?;
        encoder.finish()?;
    } else {
        entry.write_all(bytes)?;
    }
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    entry.finish(rawzip::DataDescriptorOutput::new(crc.sum(), bytes.len() as u64))?;
    Ok(())
}

fn into_io(error: rawzip::Error) -> io::Error {
    match error.into_kind() {
        rawzip::ErrorKind::IO(error) => error,
        other => io::Error::other(other.to_string()),
    }
}
