//! Pixels from the worker, ready to be placed on the page.

use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{HtmlCanvasElement, ImageBitmap, ImageBitmapRenderingContext};
use yew::Html;

use super::document;

/// A canvas that owns a bitmap. The compositor scales it, so the main thread copies no pixels.
pub struct Picture {
    canvas: HtmlCanvasElement,
    context: ImageBitmapRenderingContext,
}

impl Picture {
    pub fn new(bitmap: &ImageBitmap) -> Self {
        let canvas: HtmlCanvasElement =
            document().create_element("canvas").unwrap_throw().unchecked_into();
        let context = canvas.get_context("bitmaprenderer").ok().flatten().unwrap_throw();
        let picture = Self { canvas, context: context.unchecked_into() };
        picture.show(bitmap);
        picture
    }

    /// Frees the pixels that were shown before.
    pub fn show(&self, bitmap: &ImageBitmap) {
        if (self.canvas.width(), self.canvas.height()) != (bitmap.width(), bitmap.height()) {
            self.canvas.set_width(bitmap.width());
            self.canvas.set_height(bitmap.height());
        }
        self.context.transfer_from_image_bitmap(bitmap);
    }

    pub fn html(&self) -> Html {
        Html::VRef(self.canvas.clone().into())
    }
}

/// Fills `slot`, reusing its canvas so that the page's layout stays as it is.
pub fn place(slot: &mut Option<Picture>, bitmap: Option<&ImageBitmap>) {
    match (&slot, bitmap) {
        (Some(picture), Some(bitmap)) => picture.show(bitmap),
        (_, bitmap) => *slot = bitmap.map(Picture::new),
    }
}
