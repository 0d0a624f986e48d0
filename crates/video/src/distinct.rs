//! Keeps the pictures that show something new.

use js_sys::Uint8Array;
use stillframe_core::geometry::Size;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::{
    Error,
    bindings::{Blob, Context, OffscreenCanvas, VideoFrame, message, object},
};

/// An encoder goes on polishing a still screen, by up to about this many levels of 255.
const NOISE: u8 = 6;
/// High enough to add less noise than the video has.
const JPEG_QUALITY: f64 = 0.92;

pub struct Distinct {
    canvas: OffscreenCanvas,
    context: Context,
    size: Size,
    /// Outside wasm's memory, which may move while the browser writes.
    transfer: Uint8Array,
    /// The planes as decoded, which are cheaper to get than colours.
    kept: Vec<u8>,
    latest: Vec<u8>,
}

impl Distinct {
    pub fn new() -> Result<Self, Error> {
        let canvas = OffscreenCanvas::new(1, 1).map_err(|_| Error::NoDecoder)?;
        let options = object(&[("alpha", &false.into()), ("willReadFrequently", &true.into())]);
        let context = canvas.context("2d", &options).ok_or(Error::NoDecoder)?;
        let (size, transfer) = (Size::default(), Uint8Array::new_with_length(0));
        Ok(Self { canvas, context, size, transfer, kept: Vec::new(), latest: Vec::new() })
    }

    /// As a JPEG, unless it looks like the last one that was kept.
    pub async fn encode(&mut self, picture: &VideoFrame) -> Result<Option<Vec<u8>>, Error> {
        // Some hardware keeps its planes to itself. Then every picture is kept.
        let has_planes = self.read_planes(picture).await.is_ok();
        if self.size != picture.size() {
            self.size = picture.size();
            self.canvas.set_width(self.size.width);
            self.canvas.set_height(self.size.height);
        } else if has_planes && is_alike(&self.kept, &self.latest) {
            return Ok(None);
        }
        std::mem::swap(&mut self.kept, &mut self.latest);
        self.to_jpeg(picture).await.map(Some).map_err(|error| Error::Damaged(message(&error)))
    }

    async fn read_planes(&mut self, picture: &VideoFrame) -> Result<(), JsValue> {
        let length = picture.allocation_size()?;
        if self.transfer.length() != length {
            self.transfer = Uint8Array::new_with_length(length);
        }
        JsFuture::from(picture.copy_to(&self.transfer)).await?;
        self.latest.resize(length as usize, 0);
        self.transfer.copy_to(&mut self.latest);
        Ok(())
    }

    async fn to_jpeg(&self, picture: &VideoFrame) -> Result<Vec<u8>, JsValue> {
        self.context.draw_image(picture, 0, 0)?;
        let options = object(&[("type", &"image/jpeg".into()), ("quality", &JPEG_QUALITY.into())]);
        let blob: Blob =
            JsFuture::from(self.canvas.convert_to_blob(&options)).await?.unchecked_into();
        Ok(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await?).to_vec())
    }
}

/// The inner loop has no early exit, so that it is vectorised.
fn is_alike(a: &[u8], b: &[u8]) -> bool {
    let furthest =
        |a: &[u8], b: &[u8]| a.iter().zip(b).fold(0, |most, (a, b)| a.abs_diff(*b).max(most));
    a.len() == b.len() && a.chunks(4096).zip(b.chunks(4096)).all(|(a, b)| furthest(a, b) <= NOISE)
}
