//! Where a recording is.

use serde::{Deserialize, Serialize};

use crate::files::join;

pub const SESSION_FILE: &str = "session.jsonl";

/// Where one recording is, among some [`Files`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RecordingPath {
    /// The zips that it is inside, outermost first.
    pub zips: Vec<String>,
    /// Its file or folder. The top folder is empty.
    pub path: String,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    /// One file, whose content tells what it is.
    File,
    /// A zip with one recording in it.
    Zip,
    /// A folder with a `session.jsonl`.
    Session,
    /// A folder with an unpacked Playwright trace: the paths of its `.trace` files.
    Playwright(Vec<String>),
    /// The paths of some images.
    Screenshots(Vec<String>),
    /// One file, which only a browser can decode.
    Video,
    /// No recording, but the JSON that a check of some wrote. It may be what is left of that.
    CheckResults,
}

impl RecordingPath {
    pub fn new(path: &str, shape: Shape) -> Self {
        Self { zips: Vec::new(), path: path.into(), shape }
    }

    /// The file that is read first to open it, where that is only one.
    pub fn first_file(&self) -> String {
        match (self.zips.first(), &self.shape) {
            (Some(zip), _) => zip.clone(),
            (None, Shape::Session) => join(&self.path, SESSION_FILE),
            _ => self.path.clone(),
        }
    }

    /// Its path, through any zips.
    pub fn full_path(&self) -> String {
        join(&self.zips.join("/"), &self.path)
    }
}
