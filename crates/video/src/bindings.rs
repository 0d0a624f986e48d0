//! The parts of WebCodecs and OffscreenCanvas that are used. web-sys has the first only behind a
//! compiler flag.

use js_sys::{Function, Object, Promise, Reflect, Uint8Array};
use stillframe_core::geometry::Size;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type VideoDecoder;
    #[wasm_bindgen(constructor, catch)]
    pub fn new(callbacks: &Object) -> Result<VideoDecoder, JsValue>;
    #[wasm_bindgen(static_method_of = VideoDecoder, js_name = isConfigSupported, catch)]
    pub fn is_config_supported(config: &Object) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn configure(this: &VideoDecoder, config: &Object) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn decode(this: &VideoDecoder, chunk: &EncodedVideoChunk) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub fn flush(this: &VideoDecoder) -> Promise;
    #[wasm_bindgen(method, catch)]
    pub fn close(this: &VideoDecoder) -> Result<(), JsValue>;
    #[wasm_bindgen(method, getter = decodeQueueSize)]
    pub fn queue_size(this: &VideoDecoder) -> u32;
    #[wasm_bindgen(method, setter = ondequeue)]
    pub fn set_on_dequeue(this: &VideoDecoder, callback: Option<&Function>);

    pub type EncodedVideoChunk;
    #[wasm_bindgen(constructor, catch)]
    pub fn new(fields: &Object) -> Result<EncodedVideoChunk, JsValue>;

    pub type VideoFrame;
    /// In microseconds.
    #[wasm_bindgen(method, getter)]
    pub fn timestamp(this: &VideoFrame) -> f64;
    #[wasm_bindgen(method, getter = displayWidth)]
    fn width(this: &VideoFrame) -> u32;
    #[wasm_bindgen(method, getter = displayHeight)]
    fn height(this: &VideoFrame) -> u32;
    #[wasm_bindgen(method, js_name = allocationSize, catch)]
    pub fn allocation_size(this: &VideoFrame) -> Result<u32, JsValue>;
    #[wasm_bindgen(method, js_name = copyTo)]
    pub fn copy_to(this: &VideoFrame, planes: &Uint8Array) -> Promise;
    #[wasm_bindgen(method)]
    pub fn close(this: &VideoFrame);

    pub type OffscreenCanvas;
    #[wasm_bindgen(constructor, catch)]
    pub fn new(width: u32, height: u32) -> Result<OffscreenCanvas, JsValue>;
    #[wasm_bindgen(method, setter)]
    pub fn set_width(this: &OffscreenCanvas, width: u32);
    #[wasm_bindgen(method, setter)]
    pub fn set_height(this: &OffscreenCanvas, height: u32);
    #[wasm_bindgen(method, js_name = getContext)]
    pub fn context(this: &OffscreenCanvas, kind: &str, options: &Object) -> Option<Context>;
    #[wasm_bindgen(method, js_name = convertToBlob)]
    pub fn convert_to_blob(this: &OffscreenCanvas, options: &Object) -> Promise;

    pub type Context;
    #[wasm_bindgen(method, js_name = drawImage, catch)]
    pub fn draw_image(this: &Context, frame: &VideoFrame, x: u32, y: u32) -> Result<(), JsValue>;

    pub type Blob;
    #[wasm_bindgen(method, js_name = arrayBuffer)]
    pub fn array_buffer(this: &Blob) -> Promise;
}

impl VideoFrame {
    pub fn size(&self) -> Size {
        Size::new(self.width(), self.height())
    }
}

pub fn object(fields: &[(&str, &JsValue)]) -> Object {
    let object = Object::new();
    for (key, value) in fields {
        Reflect::set(&object, &(*key).into(), value).expect("a new object takes any field");
    }
    object
}

pub fn field(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

pub fn message(error: &JsValue) -> String {
    let text = field(error, "message").as_string().unwrap_or_else(|| "decoding failed".into());
    text.trim_end_matches('.').into()
}
