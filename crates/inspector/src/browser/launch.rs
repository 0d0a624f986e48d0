//! What the `stillframe` program that serves this page has to offer, and files by address.

use js_sys::{Promise, encode_uri_component};
use serde::Deserialize;
use stillframe_messages::{InputFile, Key, Place};
use stillframe_session::RecordingPath;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, History, Response, Storage, Url};

use super::{storage, window};

const TOKEN: &str = "stillframe-token";
const SANDBOX_RECORDING: &str = "stillframe-sandbox-recording";

pub struct Program {
    pub files: Vec<InputFile>,
    /// The session to show, where a path led into a zip of several.
    pub chosen: Option<Key>,
    pub sandbox: Option<String>,
    pub tests: String,
}

#[derive(Deserialize)]
struct Launch {
    sources: Vec<Source>,
    sandbox: bool,
}

#[derive(Deserialize)]
struct Source {
    name: String,
    files: Vec<Listed>,
    within: Option<RecordingPath>,
}

#[derive(Deserialize)]
struct Listed {
    path: String,
    size: f64,
    modified: Option<f64>,
}

pub fn page_address() -> Url {
    Url::new(&window().location().href().unwrap_or_default()).expect("a page's own address parses")
}

/// Moves the token from the address to the browser's storage. So a shared link never holds it, and
/// works in another tab all the same.
pub fn take_token() -> Option<String> {
    let (address, storage) = (page_address(), storage());
    let Some(token) = address.search_params().get("token") else {
        return storage?.get_item(TOKEN).ok()?;
    };
    storage.and_then(|storage| storage.set_item(TOKEN, &token).ok());
    address.search_params().delete("token");
    replace_address(&address);
    Some(token)
}

/// Notes for this tab which recording is that of the program's sandbox.
pub fn remember_sandbox_recording(key: &Key) {
    window()
        .session_storage()
        .ok()
        .flatten()
        .map(|storage| storage.set_item(SANDBOX_RECORDING, key));
}

pub fn sandbox_recording() -> Option<Key> {
    window().session_storage().ok()??.get_item(SANDBOX_RECORDING).ok()?
}

pub fn replace_address(address: &Url) {
    let history = window().history();
    history
        .and_then(|history| {
            history.replace_state_with_url(&JsValue::NULL, "", Some(&address.href()))
        })
        .ok();
}

pub fn push_address(address: &Url) {
    let push =
        |history: History| history.push_state_with_url(&JsValue::NULL, "", Some(&address.href()));
    window().history().and_then(push).ok();
}

async fn fetch<T: JsCast>(
    address: &str,
    body: fn(&Response) -> Result<Promise, JsValue>,
) -> Result<T, String> {
    let unreachable =
        |_| "it could not be reached, or its server does not allow other sites to read it";
    let response: Response = JsFuture::from(window().fetch_with_str(address))
        .await
        .map_err(unreachable)?
        .unchecked_into();
    if !response.ok() {
        return Err(format!("the server answered with status {}", response.status()));
    }
    let body = JsFuture::from(body(&response).map_err(unreachable)?).await;
    Ok(body.map_err(|_| "the download broke off")?.unchecked_into())
}

pub async fn ask_program(token: &str) -> Result<Program, String> {
    let base = Url::new_with_base("api/", &page_address().href())
        .map(|url| url.href())
        .unwrap_or_default();
    let query = format!("?token={}", encode_uri_component(token));
    let launch = fetch(&format!("{base}launch{query}"), Response::json).await;
    // It died with its program, unless another tab has brought a new one since.
    let is_dead =
        |storage: &Storage| launch.is_err() && storage.get_item(TOKEN) == Ok(Some(token.into()));
    storage().filter(is_dead).map(|storage| storage.remove_item(TOKEN));
    let launch = launch?;
    let launch: Launch =
        serde_wasm_bindgen::from_value(launch).map_err(|error| error.to_string())?;
    let mut files = Vec::new();
    for (index, source) in launch.sources.iter().enumerate() {
        let is_namesake =
            launch.sources.iter().filter(|other| other.name == source.name).count() > 1;
        let number = if is_namesake { format!("{}/", index + 1) } else { String::new() };
        for &Listed { ref path, size, modified } in &source.files {
            let is_lone_file = source.files.len() == 1 && *path == source.name;
            let folder = if is_lone_file { String::new() } else { format!("{}/", source.name) };
            let (source, query) = (format!("{base}files/{index}"), query.clone());
            let place = Place::Served { source, query, path: path.clone() };
            files.push(InputFile {
                path: format!("{number}{folder}{path}"),
                size,
                modified,
                place,
            });
        }
    }
    let socket = |name| format!("{}{name}{query}", base.replacen("http", "ws", 1));
    let chosen = launch
        .sources
        .first()
        .and_then(|source| source.within.as_ref())
        .map(RecordingPath::full_path);
    Ok(Program {
        chosen,
        files,
        sandbox: launch.sandbox.then(|| socket("sandbox")),
        tests: socket("recorder"),
    })
}

/// Its messages name the file without the address's query, which may be a signature.
pub async fn fetch_file(address: &str) -> Result<InputFile, String> {
    let path = address
        .split(['?', '#'])
        .next()
        .and_then(|path| path.rsplit('/').next())
        .unwrap_or_default();
    let blob: Blob = fetch(address, Response::blob).await.map_err(|why| {
        format!("{path}: {why}. Check the address, or download the file and drop it here.")
    })?;
    let path = js_sys::decode_uri_component(path).map_or_else(|_| path.into(), String::from);
    Ok(InputFile { path, size: blob.size(), modified: None, place: Place::Blob(blob) })
}
