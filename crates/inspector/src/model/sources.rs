//! The worker, and what it has been told to open.

use stillframe_messages::{Event, Request, Target};

use crate::browser::{launch::take_token, worker::Worker};

pub struct Sources {
    pub worker: Worker,
    pub(super) receive: fn(Event),
    /// The last address connected to. Its secret is nowhere but here and in the worker.
    pub target: Target,
    /// The target is the sandbox of the program that serves this page, and not one that the user chose.
    pub(super) is_own_sandbox: bool,
    /// Files and addresses that are being opened.
    pub opening: usize,
    pub is_launched: bool,
    pub(super) token: Option<String>,
    /// What a new worker must be told to hold what this one does.
    pub(super) history: Vec<Request>,
    /// How many of the answers to come are to that.
    pub(super) replays: usize,
    /// The first tracks of the session on show are about to come.
    pub(super) is_arriving: bool,
    pub(super) crashes: Vec<f64>,
}

impl Sources {
    pub fn new(receive: fn(Event)) -> Self {
        let mut worker = Worker::start(receive);
        worker.send(Request::Restore);
        Self {
            worker,
            receive,
            is_own_sandbox: false,
            target: Target::default(),
            opening: 0,
            is_launched: false,
            token: take_token(),
            history: Vec::new(),
            replays: 0,
            is_arriving: false,
            crashes: Vec::new(),
        }
    }

    pub fn send(&mut self, request: Request) {
        self.worker.send(request);
    }

    pub(super) fn send_and_remember(&mut self, request: Request) {
        self.history.push(request.clone());
        self.send(request);
    }
}
