//! Shares many runs out among the other processors. Nothing waits for a helper: what one has not
//! brought back in time, or ever, this worker does itself.

use std::{
    cell::RefCell,
    collections::{HashSet, VecDeque},
    mem::take,
    rc::Rc,
};

use stillframe_messages::Key;
use wasm_bindgen::{JsCast, UnwrapThrowExt, prelude::Closure};
use web_sys::{MessageEvent, Worker, WorkerOptions};

use super::{
    digest::Digest,
    helper::{Errand, NAME, Reply},
};
use crate::{
    browser::{input_files::InputFiles, now, scope},
    library::{Library, OpenSession},
};

/// Each has caches of its own, so memory bounds them.
const MOST_HELPERS: usize = 3;
/// Shorter work is over before a helper has warmed up.
const HIRED_AFTER_MS: f64 = 300.0;
/// Short runs share an errand, and so their reads, until it has so many images.
const ERRAND_IMAGES: u32 = 100;

#[derive(Default)]
pub struct Helpers {
    wanted_since: Option<f64>,
    hired: Option<Vec<Helper>>,
    sent: HashSet<Key>,
}

impl Helpers {
    /// `due` are the runs that lack a digest, in the order in which this worker does them. Helpers
    /// start from the other end.
    pub fn send(&mut self, library: &Library, due: &[&Key]) {
        let others = due.get(1..).unwrap_or_default();
        if now() - *self.wanted_since.get_or_insert_with(now) < HIRED_AFTER_MS {
            return;
        }
        let hire = || {
            let spare = (scope().navigator().hardware_concurrency() as usize).saturating_sub(1);
            (0..spare.min(MOST_HELPERS).min(others.len())).filter_map(|_| Helper::start()).collect()
        };
        let mut others = others.iter().rev().filter_map(|key| library.get(key));
        for helper in self.hired.get_or_insert_with(hire).iter_mut().filter(|it| it.has_room()) {
            helper.send(others.by_ref().filter(|open| self.sent.insert(open.key.clone())));
        }
    }

    pub fn collect(&mut self) -> Vec<(Key, Digest)> {
        self.hired.iter_mut().flatten().flat_map(Helper::collect).collect()
    }
}

/// It ends when this is dropped.
struct Helper {
    worker: Worker,
    replies: Rc<RefCell<Vec<Reply>>>,
    is_ready: bool,
    /// Those that it has yet to answer for.
    runs: VecDeque<Key>,
    files: Option<Rc<InputFiles>>,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl Helper {
    fn start() -> Option<Self> {
        let options = WorkerOptions::new();
        options.set_name(NAME);
        let worker = Worker::new_with_options(&scope().location().href(), &options).ok()?;
        let replies = Rc::<RefCell<Vec<Reply>>>::default();
        let inbox = replies.clone();
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
            let reply = serde_wasm_bindgen::from_value(message.data());
            inbox.borrow_mut().push(reply.unwrap_or(Reply::Done(None)));
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        // Left unhandled, its error would go on to the page as this worker's own.
        let handle =
            Closure::<dyn Fn(web_sys::Event)>::new(|it: web_sys::Event| it.prevent_default());
        worker.set_onerror(Some(handle.into_js_value().unchecked_ref()));
        let runs = VecDeque::new();
        Some(Self { worker, replies, is_ready: false, runs, files: None, _listener: listener })
    }

    /// It gets more while it is on its last run, and so is never idle.
    fn has_room(&self) -> bool {
        self.is_ready && self.runs.len() <= 1
    }

    /// Takes as many runs as make one errand.
    fn send<'a>(&mut self, runs: impl Iterator<Item = &'a OpenSession>) {
        let (mut recordings, mut images) = (Vec::new(), 0);
        for open in runs {
            let Some((files, recording)) = open.as_in_its_files() else { continue };
            if !self.files.replace(files.clone()).is_some_and(|known| Rc::ptr_eq(&known, files)) {
                self.post(&Errand::Digest(take(&mut recordings)));
                self.post(&Errand::Use(files.listed()));
            }
            recordings.push(recording.clone());
            self.runs.push_back(open.key.clone());
            images += open.session.images().count();
            if images >= ERRAND_IMAGES {
                break;
            }
        }
        if !recordings.is_empty() {
            self.post(&Errand::Digest(recordings));
        }
    }

    fn post(&self, errand: &Errand) {
        let message = serde_wasm_bindgen::to_value(errand).unwrap_throw();
        self.worker.post_message(&message).unwrap_throw();
    }

    fn collect(&mut self) -> Vec<(Key, Digest)> {
        let mut digests = Vec::new();
        for reply in self.replies.take() {
            match reply {
                Reply::Ready => self.is_ready = true,
                Reply::Done(digest) => {
                    digests.extend(self.runs.pop_front().zip(digest.map(|digest| *digest)));
                }
            }
        }
        digests
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.terminate();
    }
}
