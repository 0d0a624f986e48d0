//! Talks to the inspector's other tabs. Only pages of this very host and port can hear it.

use gloo_events::EventListener;
use serde::{Deserialize, Serialize};
use stillframe_messages::{InputFile, Key};
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{BroadcastChannel, MessageEvent};

#[derive(Serialize, Deserialize)]
pub enum Message {
    Wanted(Key),
    /// What a tab that has this session was given to open. The files themselves are not copied.
    Files(Key, Vec<Vec<InputFile>>),
}

thread_local! {
    static CHANNEL: BroadcastChannel = BroadcastChannel::new("stillframe").unwrap_throw();
}

pub fn listen(hear: fn(Message)) {
    let take = move |event: &web_sys::Event| {
        let data = event.unchecked_ref::<MessageEvent>().data();
        serde_wasm_bindgen::from_value(data).into_iter().for_each(hear);
    };
    CHANNEL.with(|channel| EventListener::new(channel, "message", take).forget());
}

fn say(message: &Message) {
    let message = serde_wasm_bindgen::to_value(message).unwrap_throw();
    CHANNEL.with(|channel| channel.post_message(&message)).ok();
}

pub fn ask_for(key: &Key) {
    say(&Message::Wanted(key.clone()));
}

pub fn hand_over(key: Key, batches: Vec<Vec<InputFile>>) {
    say(&Message::Files(key, batches));
}
