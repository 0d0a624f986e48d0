//! Small files that are read together.

use js_sys::{Array, Uint8Array};
use stillframe_messages::Place;
use wasm_bindgen::JsValue;
use web_sys::Blob;

use super::{
    open_file::{OpenFile, read_now},
    program::Request,
};
use crate::browser::resolve;

/// How far one request reads ahead. It also delays a frame that the user has jumped to.
pub const AHEAD_BYTES: u64 = 2 << 20;

/// So many of the first bytes of files that are all dropped, or all of one source. One that fails
/// is named when it is read by itself.
pub struct Batch(Vec<(OpenFile, u32)>);

enum Starts {
    Dropped(Blob),
    Served(Request),
}

impl Batch {
    /// As many of them as one request takes.
    pub fn of<'a>(files: impl Iterator<Item = &'a OpenFile>, bytes: u64) -> Self {
        let (mut batch, mut total) = (Vec::<(OpenFile, u32)>::new(), 0);
        for file in files {
            let length = file.size().min(bytes);
            total += length;
            if total > AHEAD_BYTES || batch.first().is_some_and(|it| it.0.source() != file.source())
            {
                break;
            }
            batch.push((file.clone(), length as u32));
        }
        Self(batch)
    }

    pub fn numbers(&self) -> Vec<usize> {
        self.0.iter().map(|(file, _)| file.number).collect()
    }

    fn starts(&self) -> Result<Starts, JsValue> {
        let (parts, mut wanted, mut address) = (Array::new(), Vec::new(), None);
        for (open, length) in &self.0 {
            match &open.file.place {
                Place::Blob(blob) => {
                    _ = parts.push(&blob.slice_with_f64_and_f64(0.0, f64::from(*length))?.into())
                }
                Place::Served { source, query, path } => {
                    address.get_or_insert_with(|| format!("{source}{query}"));
                    wanted.push(serde_json::json!([path, length]));
                }
            }
        }
        let Some(address) = address else {
            return Blob::new_with_blob_sequence(&parts).map(Starts::Dropped);
        };
        let body = Some(serde_json::Value::Array(wanted).to_string());
        let header = ("Content-Type", "application/json".into());
        Ok(Starts::Served(Request { address, header, body }))
    }

    pub fn read_now(self) -> Result<(), JsValue> {
        self.keep(read_now(match self.starts()? {
            Starts::Dropped(blob) => blob,
            Starts::Served(request) => request.wait()?,
        })?)
    }

    pub async fn read(self) -> Result<(), JsValue> {
        let blob = match self.starts()? {
            Starts::Dropped(blob) => blob,
            Starts::Served(request) => request.answered().await?,
        };
        self.keep(Uint8Array::new(&resolve(blob.array_buffer()).await?))
    }

    fn keep(&self, bytes: Uint8Array) -> Result<(), JsValue> {
        if bytes.length() != self.0.iter().map(|(_, length)| length).sum::<u32>() {
            return Err(JsValue::NULL);
        }
        let mut from = 0;
        for (file, length) in &self.0 {
            file.keep(0, bytes.subarray(from, from + length).to_vec().into());
            from += length;
        }
        Ok(())
    }
}
