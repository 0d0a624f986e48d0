//! Sources that are still recording. Each writes to a [`recording::LiveRecording`]; all after that
//! is shared with replay.

mod control;
mod current;
mod link;
mod recording;
pub mod relay;
mod sandbox;
mod vnc;

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::future::abortable;
use gloo_timers::future::TimeoutFuture;
use stillframe_messages::{Connection, ConnectionState, Event, Input, Key, Severity, Target};
use stillframe_session::{Secrets, Session};
use wasm_bindgen_futures::spawn_local;

use self::{
    current::{CURRENT, Current, Stop, current_recording, is_live, mark_gap, report, with_current},
    recording::LiveRecording,
};
use crate::browser::{notify, post};

/// As the SDK does: ten more tries, from one second apart doubling to a minute.
const RETRIES: u32 = 10;

pub fn connect(target: Target, resume: Option<&Key>) {
    disconnect();
    let (inputs, queue) = unbounded();
    let (watching, task) = abortable(watch(with_token_as_key(target), queue));
    let recording = resume.and_then(LiveRecording::resume);
    let has_typing =
        |session: &Session| session.timeline().actions.iter().any(|it| it.label.is_none());
    let knows_all_typed = recording.as_ref().and_then(|it| it.read(has_typing)) != Some(true);
    let secrets = knows_all_typed.then(Secrets::default);
    CURRENT.set(Some(Current { task, inputs, recording, status: Connection::default(), secrets }));
    report(|status| status.state = ConnectionState::Connecting);
    spawn_local(async { _ = watching.await });
}

pub fn disconnect() {
    mark_gap();
    if let Some(current) = CURRENT.take() {
        current.task.abort();
        post(&Event::Connection(Connection {
            session: current.status.session,
            ..Connection::default()
        }));
    }
}

pub fn is_recording(key: &Key) -> bool {
    current_recording().is_some_and(|recording| recording.key == *key)
}

pub fn send(input: Input) {
    with_current(|current| current.inputs.unbounded_send(input));
}

/// A browser does not say why a socket was refused. Given as a key, a token of our own sandbox's
/// gets an answer.
fn with_token_as_key(target: Target) -> Target {
    match target.address.split_once("/api/sandbox?token=") {
        Some((server, token)) if !token.contains('&') => {
            Target { address: format!("{server}/api/sandbox"), secret: token.into(), ..target }
        }
        _ => target,
    }
}

async fn watch(target: Target, mut inputs: UnboundedReceiver<Input>) {
    let mut is_vnc = vnc::looks_like_vnc(&target.address);
    // None until it has been live, as a wrong address is not worth retrying.
    let mut failures = None;
    let message = loop {
        let Err(stop) = match is_vnc {
            true => vnc::record(&target).await,
            false => control::record_sandbox(&target, &mut inputs).await,
        };
        if is_live() {
            mark_gap();
            failures = Some(0);
        }
        match (stop, failures) {
            (Stop::SpeaksVnc, _) => is_vnc = true,
            (Stop::Dropped(_), Some(count @ ..RETRIES)) => {
                failures = Some(count + 1);
                report(|status| {
                    status.state = ConnectionState::Reconnecting;
                    status.progress = format!("try {} of {RETRIES}", count + 1);
                });
                TimeoutFuture::new((1000 << count).min(60_000)).await;
                // They were aimed at a screen that may be gone.
                while inputs.try_recv().is_ok() {}
            }
            (Stop::Dropped(why) | Stop::Refused(why), Some(_)) => {
                break format!("The recording stopped, and what it holds is kept. {why}");
            }
            (Stop::Dropped(why) | Stop::Refused(why), None) => {
                break format!("Could not connect. {why}");
            }
        }
    };
    notify(Severity::Error, message);
    report(|status| status.state = ConnectionState::Off);
    disconnect();
}
