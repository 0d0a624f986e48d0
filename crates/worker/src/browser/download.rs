use std::io::{self, BufWriter, Write};

use js_sys::{Array, Uint8Array};
use stillframe_session::{Session, Storage};
use web_sys::{Blob, BlobPropertyBag};

use super::files::io_error;

const PART_BYTES: usize = 4 << 20;

/// Hands each part to the browser, which keeps large blobs on disk.
struct Parts(Array);

impl Write for Parts {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let part = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
        self.0.push(&part.map_err(io_error)?.into());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn zip(session: &Session) -> io::Result<Blob> {
    let parts = Array::new();
    session.write_zip(
        &mut BufWriter::with_capacity(PART_BYTES, Parts(parts.clone())),
        Storage::Tiles,
    )?;
    let kind = BlobPropertyBag::new();
    kind.set_type("application/zip");
    Blob::new_with_blob_sequence_and_options(&parts, &kind).map_err(io_error)
}
