//! Chromium's DevTools protocol over pipes: JSON messages, each ended by a zero byte.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, PipeReader, PipeWriter, Write},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};

const ANSWER_LIMIT: Duration = Duration::from_secs(60);

pub struct Event {
    pub method: String,
    pub params: Value,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    unanswered: HashMap<u64, oneshot::Sender<Value>>,
    closed: bool,
}

/// Talks to the browser, or to one of its targets.
#[derive(Clone)]
pub struct DevTools {
    outbox: mpsc::UnboundedSender<Value>,
    calls: Arc<Mutex<Calls>>,
    session: Option<String>,
}

impl DevTools {
    /// The events end when Chromium does.
    pub fn connect(
        mut commands: PipeWriter,
        answers: PipeReader,
    ) -> (Self, mpsc::UnboundedReceiver<Event>) {
        let (outbox, mut outgoing) = mpsc::unbounded_channel();
        let (event_sender, events) = mpsc::unbounded_channel();
        let calls = Arc::default();
        let devtools = Self { outbox, calls: Arc::clone(&calls), session: None };
        thread::spawn(move || {
            while let Some(message) = outgoing.blocking_recv()
                && commands.write_all(format!("{message}\0").as_bytes()).is_ok()
            {}
        });
        thread::spawn(move || read(answers, &calls, &event_sender));
        (devtools, events)
    }

    /// For the target that `attached`, an answer or an event, gives a `sessionId` for.
    pub fn for_target(&self, attached: &Value) -> Self {
        Self { session: attached["sessionId"].as_str().map(String::from), ..self.clone() }
    }

    /// Sends at once, and does not wait for the answer.
    pub fn tell(&self, method: &str, params: Value) {
        self.send(method, params);
    }

    pub async fn call(&self, method: &str, params: Value) -> Result<Value> {
        let mut answer = timeout(ANSWER_LIMIT, self.send(method, params))
            .await
            .ok()
            .with_context(|| format!("Chromium did not answer {method} in {ANSWER_LIMIT:?}"))?
            .ok()
            .context("Chromium has stopped")?;
        if let Some(message) = answer["error"]["message"].as_str() {
            bail!("Chromium refused {method}: {message}");
        }
        Ok(answer["result"].take())
    }

    fn send(&self, method: &str, params: Value) -> oneshot::Receiver<Value> {
        let (answerer, answer) = oneshot::channel();
        let mut calls = self.calls.lock().unwrap();
        calls.last_id += 1;
        let id = calls.last_id;
        let mut message = json!({ "id": id, "method": method, "params": params });
        if let Some(session) = &self.session {
            message["sessionId"] = session.as_str().into();
        }
        if !calls.closed && self.outbox.send(message).is_ok() {
            calls.unanswered.insert(id, answerer);
        }
        answer
    }
}

fn read(answers: PipeReader, calls: &Mutex<Calls>, events: &mpsc::UnboundedSender<Event>) {
    for bytes in BufReader::with_capacity(1 << 16, answers).split(0).map_while(Result::ok) {
        let Ok(mut message) = serde_json::from_slice::<Value>(&bytes) else { continue };
        if let Some(id) = message["id"].as_u64() {
            if let Some(answerer) = calls.lock().unwrap().unanswered.remove(&id) {
                answerer.send(message).ok();
            }
        } else if let Value::String(method) = message["method"].take() {
            events.send(Event { method, params: message["params"].take() }).ok();
        }
    }
    *calls.lock().unwrap() = Calls { closed: true, ..Calls::default() };
}
