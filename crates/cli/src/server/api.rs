//! The routes under `api/`.

use std::sync::{Arc, OnceLock};

use axum::{
    Json, Router,
    extract::{Path, Request, State, WebSocketUpgrade},
    http::{StatusCode, Uri},
    middleware::from_fn_with_state,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{Access, Source, access, relay::Relay};
use crate::sandbox::{Page, socket};

const LONGEST_SANDBOX_REQUEST: usize = 1 << 20;
const LONGEST_RECORDER_MESSAGE: usize = 64 << 20;

pub struct Api {
    pub access: Arc<Access>,
    pub sources: Vec<Source>,
    /// Set once Chromium has loaded its page, which may be the demo on this very server.
    pub sandbox: OnceLock<Arc<Page>>,
    pub relay: Relay,
}

type Shared = State<Arc<Api>>;

pub fn routes(api: Arc<Api>) -> Router {
    Router::new()
        .route("/launch", get(launch))
        .route("/files/{source}", post(starts_of_files))
        .route("/files/{source}/{*path}", get(file))
        .route("/recorder", get(list_recordings))
        .route("/recorder/publish", get(publish))
        .route("/recorder/{id}", get(watch))
        .fallback(StatusCode::NOT_FOUND)
        .layer(from_fn_with_state(Arc::clone(&api.access), access::require_token))
        // This one may get its token later, as an API key.
        .route("/sandbox", get(sandbox))
        .with_state(api)
}

async fn launch(State(api): Shared) -> Json<Value> {
    let sources: Value = api.sources.iter().map(Source::listing).collect();
    Json(json!({ "sources": sources, "sandbox": api.sandbox.get().is_some() }))
}

async fn file(
    State(api): Shared,
    Path((source, path)): Path<(usize, String)>,
    request: Request,
) -> Response {
    match api.sources.get(source) {
        Some(source) => source.serve(&path, request).await,
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn starts_of_files(
    State(api): Shared,
    Path(source): Path<usize>,
    Json(wanted): Json<Vec<(String, u32)>>,
) -> Result<Vec<u8>, StatusCode> {
    let read = tokio::task::spawn_blocking(move || api.sources.get(source)?.starts(&wanted));
    read.await.ok().flatten().ok_or(StatusCode::NOT_FOUND)
}

async fn sandbox(State(api): Shared, uri: Uri, upgrade: WebSocketUpgrade) -> Response {
    let token = api.access.token_in(&uri);
    if token == Some(false) {
        return access::unauthorized();
    }
    let Some(page) = api.sandbox.get().cloned() else {
        return (
            StatusCode::NOT_FOUND,
            "No sandbox is running. Start one with the sandbox command.",
        )
            .into_response();
    };
    let access = Arc::clone(&api.access);
    limited(upgrade, LONGEST_SANDBOX_REQUEST)
        .on_upgrade(move |client| socket::converse(client, page, access, token.is_some()))
}

async fn list_recordings(State(api): Shared, upgrade: WebSocketUpgrade) -> Response {
    upgrade.on_upgrade(async move |watcher| api.relay.list_to(watcher).await)
}

async fn publish(State(api): Shared, upgrade: WebSocketUpgrade) -> Response {
    limited(upgrade, LONGEST_RECORDER_MESSAGE)
        .on_upgrade(async move |recorder| api.relay.receive_from(recorder).await)
}

async fn watch(State(api): Shared, Path(id): Path<u64>, upgrade: WebSocketUpgrade) -> Response {
    match api.relay.find(id) {
        Some(recording) => upgrade.on_upgrade(|watcher| recording.replay_to(watcher)),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

fn limited(upgrade: WebSocketUpgrade, bytes: usize) -> WebSocketUpgrade {
    upgrade.max_message_size(bytes).max_frame_size(bytes)
}
