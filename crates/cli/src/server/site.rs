//! The inspector's and the demo app's own files. A release build has them inside.

use std::time::Duration;

use axum::{
    Router,
    extract::Query,
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use rust_embed::Embed;
use serde::Deserialize;

const LONGEST_DELAY_MS: u64 = 60_000;

#[derive(Embed)]
#[folder = "$STILLFRAME_SITE_FOLDER"]
#[allow_missing = true]
struct Inspector;

#[derive(Embed)]
#[folder = "../../www/demo"]
struct Demo;

pub fn routes() -> Router {
    Router::new()
        .route("/demo", get(Redirect::permanent("/demo/")))
        .route("/demo/orders", get(slow_orders))
        .fallback(get(file))
}

async fn file(uri: Uri) -> Response {
    let index = if uri.path().ends_with('/') { "index.html" } else { "" };
    let path = format!("{}{index}", uri.path().trim_start_matches('/'));
    match path.strip_prefix("demo/").map_or_else(|| Inspector::get(&path), Demo::get) {
        Some(file) => ([(header::CONTENT_TYPE, file.metadata.mimetype().to_owned())], file.data)
            .into_response(),
        None if path == "index.html" => {
            let advice = "This debug build has no inspector yet. Run `trunk build`, and reload.";
            (StatusCode::NOT_FOUND, advice).into_response()
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

#[derive(Deserialize)]
struct Delay {
    delay: u64,
}

async fn slow_orders(Query(Delay { delay }): Query<Delay>) -> Response {
    tokio::time::sleep(Duration::from_millis(delay.min(LONGEST_DELAY_MS))).await;
    file(Uri::from_static("/demo/orders.json")).await
}
