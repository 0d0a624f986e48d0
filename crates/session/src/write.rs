//! Writes a session as a zip or a folder.

use std::{
    collections::HashSet,
    io::{self, Write},
};

use flate2::{Compression, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use stillframe_core::{pixels::Format, timeline::ImageId};

use crate::{
    Images, Record, Session, content_name, images::is_content_name, record::VERSION,
    recording_path::SESSION_FILE, session::sort,
};

impl Session {
    /// Streams a zip, one image in memory at a time. `to` should be buffered.
    pub fn write_zip(&self, to: &mut dyn Write) -> io::Result<()> {
        let mut zip = ZipArchiveWriter::new(to);
        self.write_files(&mut |path, bytes| add_file(&mut zip, path, bytes).map_err(into_io))?;
        zip.finish().map_err(into_io)?.flush()
    }

    /// Fills a folder, and replaces nothing that is in it.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn write_folder(&self, folder: &std::path::Path) -> io::Result<()> {
        std::fs::create_dir_all(folder.join("frames"))?;
        self.write_files(&mut |path, bytes| {
            std::fs::File::create_new(folder.join(path))?.write_all(bytes)
        })
    }

    /// The lines go first, so that a zip which is cut off still opens.
    fn write_files(&self, write: &mut dyn FnMut(&str, &[u8]) -> io::Result<()>) -> io::Result<()> {
        let images = self.images();
        let ids = || (0..images.count()).map(ImageId);
        let names = ids().map(|id| saved_name(&images, id)).collect::<io::Result<Vec<_>>>()?;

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

        let mut written = HashSet::new();
        for (id, name) in ids().zip(&names) {
            if is_content_name(name)
                && !written.contains(name)
                && let Some(bytes) = image_bytes(&images, id)?
            {
                write(name, &bytes)?;
                written.insert(name);
            }
        }
        Ok(())
    }
}

/// An image that cannot be copied keeps its path, and is reported as missing in the copy.
fn saved_name(images: &Images, id: ImageId) -> io::Result<String> {
    let path = images.path(id);
    if is_content_name(&path) {
        return Ok(path.to_string());
    }
    // A record can name any file beside the session, and only images may be passed on.
    let bytes = image_bytes(images, id)?.filter(|bytes| Format::of(bytes).is_some());
    Ok(bytes.map_or_else(|| path.to_string(), |bytes| content_name(&bytes)))
}

/// `None` for an image that is lost already. Any other failure would lose one, so it stops the save.
fn image_bytes(images: &Images, id: ImageId) -> io::Result<Option<Vec<u8>>> {
    match images.read(id) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if images.is_missing(id) || error.kind() == io::ErrorKind::InvalidData => {
            Ok(None)
        }
        Err(error) => Err(io::Error::new(error.kind(), format!("{}: {error}", images.path(id)))),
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
