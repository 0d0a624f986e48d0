//! The recordings named on the command line, and nothing else on the disk.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use axum::{
    extract::Request,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use tower_http::services::ServeFile;
use walkdir::{DirEntry, WalkDir};

const SESSION_LOG: &str = "session.jsonl";
const RECORDING_EXTENSIONS: &[&str] =
    &["jsonl", "png", "jpg", "jpeg", "webp", "zip", "json", "gz", "mp4", "webm", "mov"];
const SHOWN_HIDDEN_FOLDERS: &[&str] = &[".stillframe", ".testdriver"];

struct File {
    place: PathBuf,
    size: u64,
}

/// One path of the command line.
pub struct Source {
    name: String,
    files: BTreeMap<String, File>,
}

impl Source {
    pub fn list(path: &Path) -> Result<Self> {
        let mut root =
            path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
        // The log is nothing without the images beside it.
        if root.ends_with(SESSION_LOG) {
            root.pop();
        }
        let name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut files = BTreeMap::new();
        let entries = WalkDir::new(&root).into_iter().filter_entry(may_hold_recordings);
        for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
            let parts = entry.path().strip_prefix(&root)?.iter().map(|part| part.to_string_lossy());
            let path =
                if entry.depth() == 0 { name.clone() } else { parts.collect::<Vec<_>>().join("/") };
            files.insert(path, File { size: entry.metadata()?.len(), place: entry.into_path() });
        }
        ensure!(
            !files.is_empty(),
            "{} holds no recording. Give a session, a trace, a video or a folder of screenshots.",
            path.display()
        );
        Ok(Self { name, files })
    }

    pub fn listing(&self) -> Value {
        let files =
            self.files.iter().map(|(path, file)| json!({ "path": path, "size": file.size }));
        json!({ "name": self.name, "files": files.collect::<Value>() })
    }

    pub async fn serve(&self, path: &str, request: Request) -> Response {
        // A link may have taken the file's place since it was listed.
        let is_unmoved =
            |file: &&File| file.place.canonicalize().is_ok_and(|now| now == file.place);
        let Some(file) = self.files.get(path).filter(is_unmoved) else {
            return StatusCode::NOT_FOUND.into_response();
        };
        // Never as a page, which would run with the inspector's origin.
        let bytes = HeaderValue::from_static("application/octet-stream");
        match ServeFile::new(&file.place).try_call(request).await {
            Ok(response) => ([(header::CONTENT_TYPE, bytes)], response).into_response(),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
        }
    }
}

fn may_hold_recordings(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    if entry.depth() == 0 || SHOWN_HIDDEN_FOLDERS.contains(&&*name) {
        return true;
    }
    if name.starts_with('.') || name == "node_modules" {
        return false;
    }
    let extension = entry.path().extension().unwrap_or_default();
    entry.file_type().is_dir()
        || RECORDING_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
