//! The worker's view of the browser.

pub mod bitmap;
pub mod download;
pub mod files;
pub mod input_files;
pub mod journal;
pub mod socket;
mod spool;
pub mod timing;

use futures_channel::oneshot;
use js_sys::{Array, Promise};
pub use stillframe_messages::js_error_text as error_text;
use stillframe_messages::{Event, Key, Notice, Severity, Update};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt, prelude::Closure};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DedicatedWorkerGlobalScope, MessageChannel};

pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// Milliseconds since 1970, from a clock that never steps back.
pub fn now() -> f64 {
    let clock = scope().performance().unwrap_throw();
    clock.time_origin() + clock.now()
}

pub fn post(event: &Event) {
    let handed_over: Array = event.transfers().into_iter().collect();
    let message = serde_wasm_bindgen::to_value(event).unwrap_throw();
    scope().post_message_with_transfer(&message, &handed_over).unwrap_throw();
}

/// Tells the inspector something about one session.
pub fn tell(key: &Key, update: Update) {
    post(&Event::Session(key.clone(), update));
}

pub fn notify(severity: Severity, message: impl Into<String>) {
    post(&Event::Notice(Notice { severity, message: message.into() }));
}

pub async fn resolve<T: JsCast>(promise: Promise) -> Result<T, JsValue> {
    Ok(JsFuture::from(promise).await?.unchecked_into())
}

/// Lets waiting messages in. A timer would do too, but is held back by 4 ms.
pub async fn yield_to_browser() {
    thread_local! {
        static CHANNEL: MessageChannel = MessageChannel::new().unwrap_throw();
        static WAITING: std::cell::RefCell<Vec<oneshot::Sender<()>>> = {
            let wake = Closure::<dyn Fn()>::new(|| drop(WAITING.take()));
            CHANNEL.with(|channel| channel.port1().set_onmessage(Some(wake.as_ref().unchecked_ref())));
            wake.forget();
            Default::default()
        };
    }
    let (sender, woken) = oneshot::channel();
    WAITING.with_borrow_mut(|waiting| waiting.push(sender));
    CHANNEL.with(|channel| channel.port2().post_message(&JsValue::NULL)).unwrap_throw();
    woken.await.ok();
}
