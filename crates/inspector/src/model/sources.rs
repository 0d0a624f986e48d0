//! The worker, and what it has been told to open.

use stillframe_messages::{Event, InputFile, Request, Target};

use crate::browser::{launch::take_token, worker::Worker};

pub struct Sources {
    pub worker: Worker,
    pub(super) receive: fn(Event),
    /// The last address connected to. Its secret is nowhere but here and in the worker.
    pub target: Target,
    /// The address of the sandbox of the program that serves this page.
    pub own_sandbox: Option<String>,
    /// The user asked for the screen that is connecting.
    pub(super) awaits_screen: bool,
    /// The user chose the live screen, or has acted on it.
    pub(super) is_screen_in_use: bool,
    /// Files and addresses that are being opened.
    pub opening: usize,
    pub is_launched: bool,
    pub(super) token: Option<String>,
    /// What a new worker must be told to hold what this one does.
    pub(super) history: Vec<Request>,
    /// How many of the answers to come are to that.
    pub(super) replays: usize,
    pub(super) crashes: Vec<f64>,
}

impl Sources {
    pub fn new(receive: fn(Event)) -> Self {
        let mut worker = Worker::start(receive);
        worker.send(Request::Restore);
        Self {
            worker,
            receive,
            own_sandbox: None,
            awaits_screen: false,
            is_screen_in_use: false,
            target: Target::default(),
            opening: 0,
            is_launched: false,
            token: take_token(),
            history: Vec::new(),
            replays: 0,
            crashes: Vec::new(),
        }
    }

    pub fn send(&mut self, request: Request) {
        self.worker.send(request);
    }

    pub(super) fn is_on_own_sandbox(&self) -> bool {
        self.own_sandbox.as_ref() == Some(&self.target.address)
    }

    /// The files of each request to open some.
    pub(super) fn opened(&self) -> impl Iterator<Item = &Vec<InputFile>> {
        self.history.iter().filter_map(|request| match request {
            Request::Open(files) => Some(files),
            _ => None,
        })
    }

    pub(super) fn send_and_remember(&mut self, request: Request) {
        self.history.push(request.clone());
        self.send(request);
    }
}
