//! This same program in a further worker, where it digests the runs that it is sent.

use std::{collections::VecDeque, rc::Rc};

use serde::{Deserialize, Serialize};
use stillframe_messages::InputFile;
use stillframe_session::{Files, RecordingPath};
use wasm_bindgen::{JsCast, UnwrapThrowExt, prelude::Closure};
use web_sys::MessageEvent;

use super::digest::{Digest, Digesting};
use crate::{
    browser::{input_files::InputFiles, scope},
    library::{OpenSession, Origin},
};

/// A worker of this name is a helper.
pub const NAME: &str = "Stillframe's helper";

#[derive(Serialize, Deserialize)]
pub enum Errand {
    /// Later recordings are among these.
    Use(Vec<InputFile>),
    Digest(Vec<RecordingPath>),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Ready,
    /// One for each recording, in turn. `None` if it did not open.
    Done(Option<Box<Digest>>),
}

pub fn serve() {
    let mut files = Rc::new(InputFiles::new(Vec::new()));
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |message: MessageEvent| {
        match serde_wasm_bindgen::from_value(message.data()).unwrap_throw() {
            Errand::Use(listed) => files = Rc::new(InputFiles::new(listed)),
            Errand::Digest(recordings) => digest_all(&files, &recordings),
        }
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    reply(&Reply::Ready);
}

/// A helper starts no slice, and so is never paused.
fn digest_all(files: &Rc<InputFiles>, recordings: &[RecordingPath]) {
    files.read_ahead(&mut recordings.iter().map(RecordingPath::first_file), u64::MAX);
    let open = |recording: &RecordingPath| {
        let origin = Origin::Files(files.clone(), recording.clone());
        Some(OpenSession::new(String::new(), files.session(recording, None).ok()?, origin))
    };
    let mut sessions = VecDeque::from_iter(recordings.iter().map(open));
    while !sessions.is_empty() {
        let images = Vec::from_iter(sessions.iter().flatten().map(|open| open.session.images()));
        files.read_ahead(&mut images.iter().flat_map(|images| images.paths()), u64::MAX);
        let open = sessions.pop_front().flatten();
        let digest = open.and_then(|mut open| Digesting::default().finish(&mut open).ok());
        reply(&Reply::Done(digest.map(Box::new)));
    }
}

fn reply(reply: &Reply) {
    scope().post_message(&serde_wasm_bindgen::to_value(reply).unwrap_throw()).unwrap_throw();
}
