//! The inspector's worker. It owns the sessions, their frames and the live sources, and does all
//! decoding and analysis.

mod analysis;
mod browser;
mod import;
mod library;
mod live;
mod workspace;

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::StreamExt;
use stillframe_messages::{Event, Request, Severity};
use wasm_bindgen::{JsCast, UnwrapThrowExt, prelude::Closure};
use wasm_bindgen_futures::spawn_local;
use web_sys::MessageEvent;

use crate::browser::{notify, post};

fn main() {
    if browser::scope().name() == analysis::helper::NAME {
        return analysis::helper::serve();
    }
    std::panic::set_hook(Box::new(|panic| post(&Event::Crashed(panic.to_string()))));
    let (queue, queued) = unbounded();
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
        match serde_wasm_bindgen::from_value(message.data()).unwrap_throw() {
            Request::Focus(focus) => workspace::change(|workspace| workspace.set_focus(*focus)),
            Request::CancelImport => import::cancel(),
            Request::Input(input) => live::send(input),
            // It acts at once, and again in its turn, for a connection that is still queued.
            Request::Disconnect => {
                live::disconnect();
                _ = queue.unbounded_send(Request::Disconnect);
            }
            request => _ = queue.unbounded_send(request),
        }
    });
    browser::scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    spawn_local(serve(queued));
    spawn_local(analysis::run());
    post(&Event::Ready);
}

/// These requests take turns, as one may name a session that the one before it opens.
async fn serve(mut requests: UnboundedReceiver<Request>) {
    while let Some(request) = requests.next().await {
        if let Err(why) = handle(request).await {
            notify(Severity::Error, why);
        }
    }
}

async fn handle(request: Request) -> Result<(), String> {
    match request {
        Request::Restore => import::restore().await,
        Request::Open(files) => import::open_all(files).await,
        Request::ChoosePage(key, page) => import::choose_page(&key, page)?,
        Request::HashTestFile(file) => import::hash_test_file(file)?,
        Request::Edit(key, edit) => {
            workspace::change(|workspace| workspace.library.edit(&key, edit))?
        }
        Request::Save(key) => workspace::change(|workspace| workspace.library.save(&key))?,
        Request::Close(key) => {
            if live::is_recording(&key) {
                live::disconnect();
            }
            if let Some(closed) = workspace::change(|workspace| workspace.library.remove(&key)) {
                closed.discard().await;
            }
        }
        Request::Connect(target, resume) => live::connect(target, resume.as_ref()),
        Request::Disconnect => live::disconnect(),
        Request::FollowTests(address) => spawn_local(live::relay::follow_all(address)),
        Request::Focus(_) | Request::CancelImport | Request::Input(_) => {}
    }
    Ok(())
}
