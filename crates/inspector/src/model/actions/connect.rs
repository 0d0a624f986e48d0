//! Live screens, and tests that stream their sessions.

use stillframe_messages::{Connection, ConnectionState, Key, Request, Target};

use crate::{
    browser::launch::remember_sandbox_recording,
    model::{Dialog, Model, Motion},
};

impl Model {
    pub fn connect(&mut self, target: Target) {
        self.notices.clear();
        self.sources.target = target.clone();
        (self.sources.awaits_screen, self.sources.is_screen_in_use) = (true, true);
        self.sources.send(Request::Connect(target, None));
    }

    pub(super) fn join_own_sandbox(&mut self, resume: Option<Key>) {
        if let Some(address) = self.sources.own_sandbox.clone() {
            self.sources.target = Target { address, ..Target::default() };
            self.sources.send(Request::Connect(self.sources.target.clone(), resume));
        }
    }

    pub(super) fn follow_connection(&mut self, connection: Connection) {
        let is_new = connection.state == ConnectionState::Live
            && self.connection.state == ConnectionState::Connecting;
        self.connection = connection;
        if let Some(key) = self.connection.session.clone().filter(|_| is_new) {
            if self.sources.is_on_own_sandbox() {
                remember_sandbox_recording(&key);
            }
            if std::mem::take(&mut self.sources.awaits_screen) {
                self.dialog.take_if(|dialog| *dialog == Dialog::Connect);
                self.show_session(key);
            } else if self.recording.is_none() && self.sources.opening == 0 {
                self.offer(key, false);
            }
            // After a reload, the address may name an earlier moment.
            if self.is_growing() && !self.has_chosen {
                self.go_live();
            }
        }
        self.rest_if_ended();
    }

    /// A test never takes the user away from something that they are studying or using.
    pub(super) fn greet_test(&mut self, key: Key, is_running: bool) {
        let is_busy = self.has_chosen
            || self.place.is_on_suite
            || self.place.trial.is_some()
            || self.is_connected() && self.sources.is_screen_in_use
            || self.listing().is_some_and(|listing| listing.streaming);
        if !self.resume_awaited() && is_running && !is_busy {
            self.offer(key, false);
        }
    }

    /// When a recording stops growing, there is nothing left to follow.
    pub(super) fn rest_if_ended(&mut self) {
        let is_recording = self.connection.state != ConnectionState::Off
            && self.connection.session.as_ref() == self.key();
        let has_ended = self.listing().is_some_and(|listing| !listing.streaming) && !is_recording;
        if self.place.motion == Motion::Following && has_ended {
            self.place.motion = Motion::Still;
            self.place.selection.into_iter().for_each(|selection| self.select(selection));
        }
    }
}
