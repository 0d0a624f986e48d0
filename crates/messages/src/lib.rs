//! What the inspector and its worker say to each other.
//!
//! The inspector says what it is looking at, as a [`Focus`], and the worker sends whatever that
//! still needs. A job that the newest focus no longer needs is thereby cancelled.

mod event;
mod job_result;
mod request;
mod tracks;

use wasm_bindgen::{JsCast, JsValue};

pub use self::{event::*, job_result::*, request::*, tracks::*};

/// Names an open session, also in the address bar.
pub type Key = String;

pub fn js_error_text(error: &JsValue) -> String {
    let message = error.dyn_ref::<js_sys::Error>().map(|error| error.message().into());
    message.or_else(|| error.as_string()).unwrap_or_else(|| "an unknown error".into())
}
