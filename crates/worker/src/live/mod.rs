//! Sources that are still recording. Each writes to a [`tape::Tape`]; all after that is shared
//! with replay.

mod link;
mod perform;
pub mod relay;
mod sandbox;
pub mod tape;
mod vnc;

use std::{cell::RefCell, pin::pin};

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures_util::future::{AbortHandle, Either, abortable, select};
use gloo_timers::future::TimeoutFuture;
use stillframe_messages::{Connection, ConnectionState, Event, Input, Key, Severity, Target};
use stillframe_session::Record;
use wasm_bindgen_futures::spawn_local;

use self::tape::Tape;
use crate::browser::{notify, post};

/// As the SDK does: ten more tries, from one second apart doubling to a minute.
const RETRIES: u32 = 10;
/// How often a recording's end moves on while the screen is still.
const HEARTBEAT_MS: u32 = 200;

/// The one screen that is being watched.
struct Current {
    task: AbortHandle,
    inputs: UnboundedSender<Input>,
    tape: Option<Tape>,
    status: Connection,
}

thread_local! {
    static CURRENT: RefCell<Option<Current>> = const { RefCell::new(None) };
}

/// Why a source stopped.
enum Stop {
    /// Trying again may help.
    Dropped(String),
    Refused(String),
    SpeaksVnc,
}

pub fn connect(target: Target, resume: Option<&Key>) {
    disconnect();
    let (inputs, queue) = unbounded();
    let (watching, task) = abortable(watch(target, queue));
    let tape = resume.and_then(Tape::resume);
    CURRENT.set(Some(Current { task, inputs, tape, status: Connection::default() }));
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
    current_tape().is_some_and(|tape| tape.key == *key)
}

/// Inputs take turns as a test's commands do: each waits for the wait before it.
pub fn send(input: Input) {
    let accepted =
        CURRENT.with_borrow(|current| Some(current.as_ref()?.inputs.unbounded_send(input)));
    if accepted.is_some() {
        report(|status| status.queued_inputs += 1);
    }
}

fn current_tape() -> Option<Tape> {
    CURRENT.with_borrow(|current| current.as_ref()?.tape.clone())
}

/// The recording of a VNC screen, which has no actions or traffic of its own.
fn desktop_tape() -> Option<Tape> {
    let is_desktop =
        |status: &Connection| status.state == ConnectionState::Live && !status.takes_input;
    current_tape()
        .filter(|_| CURRENT.with_borrow(|current| current.iter().any(|c| is_desktop(&c.status))))
}

fn report(change: impl FnOnce(&mut Connection)) {
    CURRENT.with_borrow_mut(|current| {
        if let Some(current) = current {
            change(&mut current.status);
            post(&Event::Connection(current.status.clone()));
        }
    });
}

fn went_live(tape: &Tape, takes_input: bool) {
    CURRENT.with_borrow_mut(|current| current.iter_mut().for_each(|c| c.tape = Some(tape.clone())));
    let session = Some(tape.key.clone());
    report(|status| {
        *status = Connection {
            state: ConnectionState::Live,
            session,
            takes_input,
            ..Connection::default()
        };
    });
}

fn mark_gap() {
    let was_live = CURRENT
        .with_borrow(|current| current.iter().any(|c| c.status.state == ConnectionState::Live));
    if let Some(tape) = current_tape().filter(|_| was_live) {
        tape.push(Record::Gap { t: tape.end() }).ok();
    }
}

async fn watch(target: Target, mut inputs: UnboundedReceiver<Input>) {
    let mut is_vnc = vnc::looks_like_vnc(&target.address);
    // None until it has been live, as a wrong address is not worth retrying.
    let mut failures = None;
    let message = loop {
        let Err(stop) = match is_vnc {
            true => vnc::record(&target).await,
            false => sandbox::record(&target, &mut inputs).await,
        };
        if CURRENT
            .with_borrow(|current| current.iter().any(|c| c.status.state == ConnectionState::Live))
        {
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

/// Whichever finishes first; the other is dropped.
pub async fn race<T>(first: impl Future<Output = T>, second: impl Future<Output = T>) -> T {
    let (Either::Left((result, _)) | Either::Right((result, _))) =
        select(pin!(first), pin!(second)).await;
    result
}

async fn within<T>(ms: u32, work: impl Future<Output = T>) -> Option<T> {
    race(async { Some(work.await) }, async {
        TimeoutFuture::new(ms).await;
        None
    })
    .await
}
