//! The recordings named on the command line, and nothing else on the disk.

use std::{
    collections::{BTreeMap, HashSet},
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Result, ensure};
use axum::{
    extract::Request,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use stillframe_session::{Disk, Files, RecordingPath, Shape, discover, find};
use tower_http::services::ServeFile;

const SESSION_EXTENSIONS: &[&str] = &["jsonl", "png", "jpg", "jpeg", "webp", "tiles"];
const MOST_BYTES_AT_ONCE: u64 = 16 << 20;

/// One path of the command line.
pub struct Source {
    name: String,
    disk: Disk,
    sizes: BTreeMap<String, u64>,
    /// The recording to open, where the path led into a zip.
    within: Option<RecordingPath>,
}

impl Source {
    pub fn list(path: &Path) -> Result<Self> {
        let (disk, recordings) = if path.is_dir() {
            (Disk::new(path), discover(&(Rc::new(Disk::new(path)) as Rc<dyn Files>))?)
        } else {
            let found = find(&[path.into()]).into_iter().collect::<Result<Vec<_>, _>>()?;
            (found[0].disk.clone(), found.into_iter().map(|found| found.recording).collect())
        };
        ensure!(
            recordings.iter().any(|recording| recording.shape != Shape::CheckResults),
            "{}: it holds the results of a check, but no recording",
            path.display()
        );
        let size = |path: String| Some((disk.locate(&path).ok()?.metadata().ok()?.len(), path));
        let sizes = needed_by(&recordings, &disk)?.into_iter().filter_map(size);
        let sizes = sizes.map(|(size, path)| (path, size)).collect();
        let named = match &recordings[0] {
            _ if path.is_dir() => path,
            RecordingPath { zips, .. } if !zips.is_empty() => Path::new(&zips[0]),
            RecordingPath { shape: Shape::Session, .. } => disk.root(),
            _ => path,
        };
        let named = Path::new(".").join(named);
        let named = if named.is_dir() { named.canonicalize()? } else { named };
        let name = named.file_name().unwrap_or_default().to_string_lossy().into();
        let within = recordings.into_iter().next().filter(|_| !path.exists());
        Ok(Self { name, disk, sizes, within })
    }

    pub fn listing(&self) -> Value {
        // The dates of screenshots are their times.
        let file = |(path, size): (&String, _)| json!({ "path": path, "size": size, "modified": self.disk.modified(path) });
        let files = self.sizes.iter().map(file);
        let mut listing = json!({ "name": self.name, "files": files.collect::<Value>() });
        if let Some(recording) = &self.within {
            listing["within"] = json!(recording);
        }
        listing
    }

    /// Anew each time, as a link may have taken a file's place since it was listed.
    fn locate(&self, path: &str) -> Option<PathBuf> {
        self.disk.locate(self.sizes.get_key_value(path)?.0).ok()
    }

    /// So many of the first bytes of each file, in a row.
    pub fn starts(&self, wanted: &[(String, u32)]) -> Option<Vec<u8>> {
        let total: u64 = wanted.iter().map(|(_, length)| u64::from(*length)).sum();
        let mut bytes = vec![0; (total <= MOST_BYTES_AT_ONCE).then_some(total)? as usize];
        let mut rest = &mut bytes[..];
        for (path, length) in wanted {
            let part = rest.split_off_mut(..*length as usize)?;
            File::open(self.locate(path)?).and_then(|mut file| file.read_exact(part)).ok()?;
        }
        Some(bytes)
    }

    pub async fn serve(&self, path: &str, request: Request) -> Response {
        let Some(file) = self.locate(path) else {
            return StatusCode::NOT_FOUND.into_response();
        };
        // Never as a page, which would run with the inspector's origin.
        let bytes = HeaderValue::from_static("application/octet-stream");
        match ServeFile::new(file).try_call(request).await {
            Ok(response) => ([(header::CONTENT_TYPE, bytes)], response).into_response(),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
        }
    }
}

/// A session needs the images under its folder, and an unpacked trace all that is under its own.
fn needed_by(recordings: &[RecordingPath], disk: &Disk) -> Result<Vec<String>> {
    let mut needed = Vec::new();
    let (mut sessions, mut traces) = (HashSet::new(), HashSet::new());
    for RecordingPath { zips, path, shape } in recordings {
        match shape {
            _ if !zips.is_empty() => needed.push(zips[0].clone()),
            Shape::Screenshots(images) => needed.extend_from_slice(images),
            Shape::Playwright(_) => traces.extend([Path::new(path)]),
            Shape::Session => sessions.extend([Path::new(path)]),
            Shape::CheckResults => {}
            Shape::File | Shape::Zip | Shape::Video => {
                needed.push(path.clone());
                // A session's log under another name.
                sessions.extend(Path::new(path).parent().filter(|_| path.ends_with(".jsonl")));
            }
        }
    }
    if sessions.is_empty() && traces.is_empty() {
        return Ok(needed);
    }
    let is_under = |folders: &HashSet<&Path>, path: &str| {
        Path::new(path).ancestors().any(|above| folders.contains(above))
    };
    let is_of_session = |path: &str| {
        let extension = Path::new(path).extension().unwrap_or_default();
        SESSION_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    needed.extend(disk.list()?.into_iter().filter(|path| {
        is_under(&traces, path) || (is_under(&sessions, path) && is_of_session(path))
    }));
    Ok(needed)
}
