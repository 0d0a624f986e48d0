//! One client's conversation with the sandbox.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow};
use axum::extract::ws::{Message, WebSocket};
use futures_util::{SinkExt, StreamExt};
use serde::Serialize;
use serde_json::{Value, json};
use stillframe_protocol::{Button, Command, Event, Point, Reply, Request, Screen};
use tokio::{
    sync::{broadcast::error::RecvError, mpsc},
    task::JoinSet,
    time::timeout,
};

use super::{Page, feed::Update};
use crate::server::Access;

const AUTHENTICATION_LIMIT: Duration = Duration::from_secs(10);
/// Past this many requests at once, the next is not read until one is answered.
const MOST_AT_ONCE: usize = 64;

#[derive(Clone)]
struct Client {
    page: Arc<Page>,
    access: Arc<Access>,
    outbox: mpsc::Sender<Message>,
}

/// A client that had no token in its address must start by sending it as its API key.
pub async fn converse(socket: WebSocket, page: Arc<Page>, access: Arc<Access>, trusted: bool) {
    let (mut sink, stream) = socket.split();
    let (outbox, mut outgoing) = mpsc::channel(8);
    let writing = async {
        while let Some(message) = outgoing.recv().await
            && sink.send(message).await.is_ok()
        {}
        sink.close().await.ok();
    };
    let texts = stream.take_while(|message| std::future::ready(message.is_ok()));
    let texts = texts.filter_map(|message| {
        std::future::ready(if let Ok(Message::Text(text)) = message {
            Some(parse(&text))
        } else {
            None
        })
    });
    let client = Client { page: Arc::clone(&page), access, outbox };
    tokio::join!(writing, client.listen(texts, trusted));
    page.restart_frames();
}

/// A request's id, and its command if we know it.
type Parsed = (Value, Result<Command>);

fn parse(text: &str) -> Parsed {
    let message: Value = serde_json::from_str(text).unwrap_or_default();
    let id = message["requestId"].clone();
    let request = serde_json::from_value::<Request>(message).context("bad request");
    (id, request.map(|request| request.command))
}

impl Client {
    async fn listen(self, mut requests: impl StreamExt<Item = Parsed> + Unpin, trusted: bool) {
        if !trusted {
            let Ok(Some(first)) = timeout(AUTHENTICATION_LIMIT, requests.next()).await else {
                return;
            };
            match &first.1 {
                Ok(Command::Authenticate { api_key, .. }) if self.access.is_token(api_key) => {
                    self.answer(first).await;
                }
                _ => {
                    let advice = "wrong or missing API key. The token is new at each start, so use the address that `stillframe` printed last";
                    return self.answer((first.0, Err(anyhow!(advice)))).await;
                }
            }
        }

        // Input keeps its order. Everything else is answered as soon as it can be.
        let mut tasks = JoinSet::new();
        let (inputs, mut queued_inputs) = mpsc::channel(MOST_AT_ONCE);
        let client = self.clone();
        tasks.spawn(async move {
            while let Some(request) = queued_inputs.recv().await {
                client.answer(request).await;
            }
        });
        let mut subscribed = false;
        while let Some(request) = requests.next().await {
            let client = self.clone();
            match request.1 {
                Ok(Command::Subscribe) if !subscribed => {
                    subscribed = true;
                    self.answer(request).await;
                    tasks.spawn(async move { client.push_updates().await });
                }
                Ok(
                    Command::Screenshot
                    | Command::Network
                    | Command::Ping
                    | Command::Evaluate { .. },
                ) => {
                    tasks.spawn(async move { client.answer(request).await });
                }
                _ => drop(inputs.send(request).await),
            }
            while tasks.try_join_next().is_some() {}
            if tasks.len() > MOST_AT_ONCE {
                tasks.join_next().await;
            }
        }
        tasks.shutdown().await;
    }

    async fn answer(&self, (request_id, command): Parsed) {
        let began_at = Some(self.page.feed.now());
        let reply = match async { self.perform(command?).await }.await {
            Ok(reply) => Reply { success: Some(true), ..reply },
            Err(error) => Reply {
                success: Some(false),
                error: true.into(),
                error_message: Some(format!("{error:#}")),
                ..Reply::default()
            },
        };
        self.say(&Reply { request_id, began_at, t: Some(self.page.feed.now()), ..reply }).await;
    }

    async fn perform(&self, command: Command) -> Result<Reply> {
        let page = &self.page;
        let input = page.input.lock();
        let mut reply = Reply::default();
        match command {
            Command::Authenticate { .. } => {
                let os = std::env::consts::OS.into();
                reply.stillframe = Some(Screen { resolution: page.resolution, os });
            }
            Command::Connect { .. } | Command::Direct { .. } => {
                let url = self.access.origin();
                reply.instance = json!({ "sandboxId": "local", "instanceId": "local", "url": url });
                reply.sandbox = reply.instance.clone();
                reply.url = Some(url);
            }
            Command::Screenshot => reply.base64 = Some(page.screenshot().await?),
            Command::Network => reply.out = json!(page.feed.traffic()),
            Command::MousePosition => reply.out = json!(input.await.pointer),
            Command::ActiveWindow => {
                reply.out = page.evaluate("({ title: document.title })").await?
            }
            Command::LeftClick(at) => input.await.click(at, Button::Left, 1).await?,
            Command::RightClick(at) => input.await.click(at, Button::Right, 1).await?,
            Command::MiddleClick(at) => input.await.click(at, Button::Middle, 1).await?,
            Command::DoubleClick(at) => input.await.click(at, Button::Left, 2).await?,
            Command::MoveMouse(to) => input.await.move_to(to).await?,
            Command::MousePress { button, x, y } => {
                let mut input = input.await;
                input.move_to(Point { x, y }).await?;
                input.button(button, true, 1).await?;
            }
            Command::MouseRelease { button } => input.await.button(button, false, 1).await?,
            Command::Write { text, delay } => input.await.write(&text, delay).await?,
            Command::Press { keys } => input.await.press(&keys).await?,
            Command::Scroll { direction, amount } => input.await.scroll(direction, amount).await?,
            Command::Navigate { url } => page.navigate(&url).await?,
            Command::Evaluate { expression } => reply.out = page.evaluate(&expression).await?,
            // The page is the only window, and always has the focus.
            Command::FocusApplication { .. } | Command::Ping | Command::Subscribe => {}
        }
        Ok(reply)
    }

    async fn push_updates(&self) {
        loop {
            let (current, mut updates) = self.page.feed.subscribe();
            self.page.restart_frames();
            let mut current = current.into_iter();
            let mut known_until = 0.0;
            loop {
                let update = match current.next() {
                    Some(update) => Ok(update),
                    None => updates.recv().await,
                };
                match update {
                    Ok(Update::Frame { t, message }) => {
                        known_until = t;
                        self.outbox.send(Message::Binary(message)).await.ok();
                    }
                    Ok(Update::Event(event)) => self.say(&event).await,
                    Err(RecvError::Lagged(_)) => break,
                    Err(RecvError::Closed) => return,
                }
            }
            self.say(&Event::Gap { t: known_until }).await;
        }
    }

    async fn say(&self, message: &impl Serialize) {
        let text = serde_json::to_string(message).expect("messages are plain data");
        self.outbox.send(Message::text(text)).await.ok();
    }
}
