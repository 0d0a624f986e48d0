use gloo_events::EventListener;
use stillframe_messages::{Event, Request};
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{ErrorEvent, MessageEvent};

/// The analysis worker. It ends when this is dropped.
pub struct Worker {
    worker: web_sys::Worker,
    /// What was sent before it was listening.
    backlog: Option<Vec<Request>>,
    _listeners: [EventListener; 2],
}

impl Worker {
    pub fn start(receive: fn(Event)) -> Self {
        let worker = web_sys::Worker::new("stillframe-worker_loader.js").unwrap_throw();
        let messages = EventListener::new(&worker, "message", move |event| {
            let data = event.unchecked_ref::<MessageEvent>().data();
            let event = serde_wasm_bindgen::from_value(data)
                .unwrap_or_else(|error| Event::Crashed(error.to_string()));
            receive(event);
        });
        let errors = EventListener::new(&worker, "error", move |event| {
            let why = event
                .dyn_ref()
                .map_or_else(|| "it could not be loaded".into(), ErrorEvent::message);
            receive(Event::Crashed(why));
        });
        Self { worker, backlog: Some(Vec::new()), _listeners: [messages, errors] }
    }

    pub fn send(&mut self, request: Request) {
        match &mut self.backlog {
            Some(backlog) => backlog.push(request),
            None => self
                .worker
                .post_message(&serde_wasm_bindgen::to_value(&request).unwrap_throw())
                .unwrap_throw(),
        }
    }

    pub fn mark_ready(&mut self) {
        self.backlog.take().into_iter().flatten().for_each(|request| self.send(request));
    }

    pub fn stop(&mut self) {
        self.worker.terminate();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}
