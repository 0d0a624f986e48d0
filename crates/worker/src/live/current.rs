//! The one screen that is being watched.

use std::cell::RefCell;

use futures_channel::mpsc::UnboundedSender;
use futures_util::future::AbortHandle;
use stillframe_messages::{Connection, ConnectionState, Event, Input};
use stillframe_session::Secrets;

use super::recording::LiveRecording;
use crate::{browser::post, import::announce_library};

/// How often a recording's end moves on while the screen is still.
pub const HEARTBEAT_MS: u32 = 200;

pub struct Current {
    pub task: AbortHandle,
    pub inputs: UnboundedSender<Input>,
    pub recording: Option<LiveRecording>,
    pub status: Connection,
    /// All that was typed in the recording. `None` where a reload has lost some of that.
    pub secrets: Option<Secrets>,
}

thread_local! {
    pub static CURRENT: RefCell<Option<Current>> = const { RefCell::new(None) };
}

/// Why a source stopped.
pub enum Stop {
    /// Trying again may help.
    Dropped(String),
    Refused(String),
    SpeaksVnc,
}

pub fn with_current<T>(work: impl FnOnce(&mut Current) -> T) -> Option<T> {
    CURRENT.with_borrow_mut(|current| current.as_mut().map(work))
}

pub fn is_live() -> bool {
    with_current(|current| current.status.state == ConnectionState::Live) == Some(true)
}

pub fn current_recording() -> Option<LiveRecording> {
    with_current(|current| current.recording.clone()).flatten()
}

/// The recording of a VNC screen, which has no actions or traffic of its own.
pub fn desktop_recording() -> Option<LiveRecording> {
    let takes_input = with_current(|current| current.status.takes_input)?;
    current_recording().filter(|_| is_live() && !takes_input)
}

pub fn report(change: impl FnOnce(&mut Connection)) {
    with_current(|current| {
        change(&mut current.status);
        post(&Event::Connection(current.status.clone()));
    });
}

pub fn went_live(recording: &LiveRecording, takes_input: bool) {
    with_current(|current| current.recording = Some(recording.clone()));
    announce_library();
    let (state, session) = (ConnectionState::Live, Some(recording.key.clone()));
    report(|status| *status = Connection { state, session, takes_input, ..Connection::default() });
}

pub fn mark_gap() {
    if let Some(recording) = current_recording().filter(|_| is_live()) {
        recording.break_off().ok();
    }
}

/// `None` where it is not known all that was typed.
pub fn with_secrets<T>(work: impl FnOnce(&mut Secrets) -> T) -> Option<T> {
    with_current(|current| current.secrets.as_mut().map(work)).flatten()
}
