//! Requests to a sandbox, matched with replies that come in any order.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    convert::Infallible,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_channel::{mpsc::UnboundedSender, oneshot};
use stillframe_protocol::{Command, Event, Incoming, Reply, Request};
use web_sys::WebSocket;

use super::current::{Stop, report};
use crate::browser::{
    socket::{Message, Socket},
    timing::within,
};

/// What a sandbox sends once it is subscribed to.
pub enum Push {
    Frame(Vec<u8>),
    Event(Event),
}

pub struct Link {
    sender: WebSocket,
    sandbox_id: Option<String>,
    /// Kept out of any message that quotes the sandbox.
    secret: String,
    requests: Cell<u64>,
    unanswered: RefCell<HashMap<String, oneshot::Sender<Reply>>>,
}

impl Link {
    pub fn new(socket: &Socket, sandbox_id: Option<String>, secret: &str) -> Self {
        let (sender, secret) = (socket.sender.clone(), secret.into());
        Self { sender, sandbox_id, secret, requests: Cell::new(0), unanswered: RefCell::default() }
    }

    /// The error is the sandbox's own message, or says that it did not answer.
    pub async fn ask(&self, command: Command) -> Result<Reply, String> {
        let seconds = match command {
            Command::Network | Command::Ping => 10,
            // A sandbox may have to boot first.
            Command::Connect { .. } | Command::Direct { .. } => 300,
            _ => 30,
        };
        self.requests.set(self.requests.get() + 1);
        let id = format!("stillframe-{}", self.requests.get());
        let (answer, answered) = oneshot::channel();
        self.unanswered.borrow_mut().insert(id.clone(), answer);
        let request = Request {
            request_id: id.as_str().into(),
            sandbox_id: self.sandbox_id.clone(),
            command,
        };
        // On a closed socket this does nothing, and `listen` reports the closing.
        self.sender.send_with_str(&serde_json::to_string(&request).unwrap_or_default()).ok();
        let reply = within(seconds * 1000, answered).await.and_then(Result::ok);
        self.unanswered.borrow_mut().remove(&id);
        let reply = reply.ok_or(format!("no answer came within {seconds} s"))?;
        match reply.failure() {
            Some(failure) if self.secret.is_empty() => Err(failure.into()),
            Some(failure) => Err(failure.replace(&self.secret, "(your key)")),
            None => Ok(reply),
        }
    }

    /// The PNG, and when it was taken if the sandbox says.
    pub async fn screenshot(&self) -> Result<(Vec<u8>, Option<f64>), String> {
        let reply = self.ask(Command::Screenshot).await?;
        let png = reply.base64.and_then(|text| BASE64_STANDARD.decode(text).ok());
        Ok((
            png.ok_or("the reply held no image; record this sandbox with `record()` or over VNC")?,
            reply.t,
        ))
    }

    /// Runs until the connection ends.
    pub async fn listen(
        &self,
        socket: &mut Socket,
        pushes: UnboundedSender<Push>,
    ) -> Result<Infallible, Stop> {
        loop {
            let message = socket.next().await.map_err(Stop::Refused)?;
            let text =
                match message.ok_or(Stop::Dropped("The sandbox closed the connection.".into()))? {
                    Message::Binary(bytes) if bytes.starts_with(b"RFB 0") && bytes.len() == 12 => {
                        return Err(Stop::SpeaksVnc);
                    }
                    Message::Binary(bytes) => {
                        pushes.unbounded_send(Push::Frame(bytes)).ok();
                        continue;
                    }
                    Message::Text(text) => text,
                };
            match Incoming::parse(&text) {
                Ok(Incoming::Reply(reply)) => {
                    let id = reply.request_id.as_str().unwrap_or_default();
                    if let Some(answer) = self.unanswered.borrow_mut().remove(id) {
                        answer.send(*reply).ok();
                    }
                }
                Ok(Incoming::Event(Event::Progress { message })) => {
                    report(|status| status.progress = message)
                }
                Ok(Incoming::Event(event)) => _ = pushes.unbounded_send(Push::Event(event)),
                // A request whose reply is unreadable runs into its time limit.
                Ok(Incoming::Other) | Err(_) => {}
            }
        }
    }
}
