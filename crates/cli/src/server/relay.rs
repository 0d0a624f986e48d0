//! Passes sessions from recorders in running tests to the inspector, without reading them.
//!
//! Each is spooled to a nameless temporary file, so that a late watcher gets all of it, a slow
//! one holds up nobody, and memory does not grow with its length.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{Arc, Mutex},
};

use axum::extract::ws::{Message, WebSocket};
use serde_json::{Value, json};
use tokio::sync::watch;

/// Older recordings are dropped once they have ended. Their tests saved them anyway.
const KEPT: usize = 32;

#[derive(Clone, Copy)]
struct Entry {
    offset: u64,
    length: usize,
    is_text: bool,
}

#[derive(Default)]
struct Index {
    entries: Vec<Entry>,
    ended: bool,
}

pub struct RelayedSession {
    id: u64,
    name: Value,
    spool: Mutex<File>,
    index: watch::Sender<Index>,
}

impl RelayedSession {
    fn append(&self, bytes: &[u8], is_text: bool) -> io::Result<()> {
        let mut spool = self.spool.lock().unwrap();
        let offset = spool.seek(SeekFrom::End(0))?;
        spool.write_all(bytes)?;
        self.index.send_modify(|index| {
            index.entries.push(Entry { offset, length: bytes.len(), is_text })
        });
        Ok(())
    }

    fn read(&self, entry: Entry) -> io::Result<Message> {
        let mut bytes = vec![0; entry.length];
        let mut spool = self.spool.lock().unwrap();
        spool.seek(SeekFrom::Start(entry.offset))?;
        spool.read_exact(&mut bytes)?;
        if entry.is_text {
            return bytes.try_into().map(Message::Text).map_err(io::Error::other);
        }
        Ok(Message::binary(bytes))
    }

    fn has_ended(&self) -> bool {
        self.index.borrow().ended
    }

    /// Sends all that the recorder has sent and will send, then closes.
    pub async fn replay_to(self: Arc<Self>, mut watcher: WebSocket) {
        let mut index = self.index.subscribe();
        for position in 0.. {
            let next = async {
                let index =
                    index.wait_for(|index| index.ended || index.entries.len() > position).await;
                index.ok()?.entries.get(position).copied()
            };
            let entry = tokio::select! {
                entry = next => entry,
                () = hang_up(&mut watcher) => return,
            };
            let Some(Ok(message)) = entry.map(|entry| self.read(entry)) else { break };
            if watcher.send(message).await.is_err() {
                return;
            }
        }
        watcher.send(Message::Close(None)).await.ok();
        hang_up(&mut watcher).await;
    }
}

#[derive(Default)]
pub struct Relay {
    recordings: watch::Sender<VecDeque<Arc<RelayedSession>>>,
}

impl Relay {
    pub fn find(&self, id: u64) -> Option<Arc<RelayedSession>> {
        self.recordings.borrow().iter().find(|recording| recording.id == id).cloned()
    }

    /// The recorder's first message is its `session` record.
    pub async fn receive_from(&self, mut recorder: WebSocket) {
        let Some(Ok(Message::Text(header))) = recorder.recv().await else { return };
        let Ok(spool) = tempfile::tempfile() else { return };
        let name = serde_json::from_str::<Value>(&header).unwrap_or_default()["name"].clone();
        let mut recording = Arc::new(RelayedSession {
            id: 0,
            name,
            spool: spool.into(),
            index: Default::default(),
        });
        self.recordings.send_modify(|recordings| {
            let id = recordings.back().map_or(1, |last| last.id + 1);
            Arc::get_mut(&mut recording).expect("it is not shared yet").id = id;
            if recordings.len() >= KEPT
                && let Some(oldest) = recordings.iter().position(|old| old.has_ended())
            {
                recordings.remove(oldest);
            }
            recordings.push_back(Arc::clone(&recording));
        });

        let mut spooled = recording.append(header.as_bytes(), true);
        while spooled.is_ok()
            && let Some(Ok(message)) = recorder.recv().await
        {
            spooled = match message {
                Message::Text(record) => recording.append(record.as_bytes(), true),
                Message::Binary(image) => recording.append(&image, false),
                _ => Ok(()),
            };
        }
        recording.index.send_modify(|index| index.ended = true);
        self.recordings.send_modify(|_| {});
    }

    /// Sends the list of recordings now, and whenever one starts or ends.
    pub async fn list_to(&self, mut watcher: WebSocket) {
        let mut recordings = self.recordings.subscribe();
        loop {
            let entry = |recording: &Arc<RelayedSession>| json!({ "id": recording.id, "name": recording.name, "live": !recording.has_ended() });
            let list: Value = recordings.borrow_and_update().iter().map(entry).collect();
            if watcher.send(Message::text(json!({ "recordings": list }).to_string())).await.is_err()
            {
                return;
            }
            tokio::select! {
                _ = recordings.changed() => {}
                () = hang_up(&mut watcher) => return,
            }
        }
    }
}

/// Watchers have nothing to say, so this waits until one leaves.
async fn hang_up(watcher: &mut WebSocket) {
    while let Some(Ok(_)) = watcher.recv().await {}
}
