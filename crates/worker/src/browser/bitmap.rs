use stillframe_core::pixels::Image;
use stillframe_messages::Bitmap;
use wasm_bindgen::{Clamped, JsValue};
use web_sys::ImageData;

use super::{resolve, scope};

/// The browser copies the pixels before this returns.
pub fn from_image(image: &Image) -> impl Future<Output = Option<Bitmap>> + use<> {
    let copy = || -> Result<_, JsValue> {
        let pixels =
            ImageData::new_with_u8_clamped_array(Clamped(image.rgba()), image.size().width)?;
        scope().create_image_bitmap_with_image_data(&pixels)
    };
    let promise = copy();
    async move { resolve(promise.ok()?).await.ok().map(Bitmap) }
}
