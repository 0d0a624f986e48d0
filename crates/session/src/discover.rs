//! Finds the recordings among many files.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, HashSet},
};

use serde::{Deserialize, Serialize};

use crate::{
    Error, Files,
    files::{has_extension, is_image_name, join, split},
    read::SESSION_FILE,
    sniff::{self, Content},
};

/// Where one recording is, among some [`Files`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Recording {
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
    /// A folder with a `session.jsonl`.
    Session,
    /// A folder with an unpacked Playwright trace: the paths of its `.trace` files.
    Playwright(Vec<String>),
    /// The paths of some images.
    Screenshots(Vec<String>),
}

impl Recording {
    pub fn file(path: &str) -> Self {
        Self::new(path, Shape::File)
    }

    pub(crate) fn new(path: &str, shape: Shape) -> Self {
        Self { zips: Vec::new(), path: path.into(), shape }
    }

    /// Its path, through any zips.
    pub fn full_path(&self) -> String {
        join(&self.zips.join("/"), &self.path)
    }
}

/// In natural order, and never none. Files are read only where their names say nothing.
pub fn discover(files: &dyn Files) -> Result<Vec<Recording>, Error> {
    let mut paths = files.list().map_err(|error| Error::unreadable(&files.describe(""), &error))?;
    paths.retain(|path| !is_litter(path));
    paths.sort_by(|a, b| natural_order(a, b));

    let mut found = Vec::new();
    let mut traces = BTreeMap::<&str, Vec<String>>::new();
    for path in &paths {
        let (folder, name) = split(path);
        if name == SESSION_FILE {
            found.push(Recording::new(folder, Shape::Session));
        } else if is_playwright_log(files, path) {
            traces.entry(folder).or_default().push(path.clone());
        }
    }
    found.extend(traces.into_iter().map(|(at, logs)| Recording::new(at, Shape::Playwright(logs))));

    let owned: HashSet<String> = found.iter().map(|recording| recording.path.clone()).collect();
    let mut loose: Vec<_> = paths.iter().filter(|path| !is_part_of(&owned, path)).collect();
    let mut images = BTreeMap::<&str, Vec<String>>::new();
    let mut renamed_sessions = HashSet::new();
    loose.retain(|path| {
        !is_image_name(path) || {
            images.entry(split(path).0).or_default().push(path.to_string());
            false
        }
    });
    for path in loose {
        let content = if has_extension(path, &["zip", "mp4", "webm", "mov", "mkv"]) {
            Ok(Content::Zip)
        } else {
            sniff::content(files, path)
        };
        match content {
            Ok(Content::Image) => images.entry(split(path).0).or_default().push(path.clone()),
            Ok(Content::Empty | Content::Unknown | Content::OtherJson) if paths.len() > 1 => {}
            Ok(Content::Session) => {
                renamed_sessions.insert(split(path).0.to_owned());
                found.push(Recording::file(path));
            }
            // Opening an unreadable file says what is wrong with it.
            _ => found.push(Recording::file(path)),
        }
    }
    images.values_mut().for_each(|paths| paths.sort_by(|a, b| natural_order(a, b)));
    // Beside real recordings, a lone image is a failure's screenshot or a logo.
    let fewest = if found.is_empty() { 1 } else { 2 };
    images.retain(|_, images| images.len() >= fewest && !is_part_of(&renamed_sessions, &images[0]));
    found.extend(images.into_iter().map(|(at, all)| Recording::new(at, Shape::Screenshots(all))));

    if found.is_empty() {
        return Err(Error::refused(&files.describe(""), "it holds no recording", KINDS));
    }
    found.sort_by(|a, b| natural_order(&a.path, &b.path));
    Ok(found)
}

pub(crate) const KINDS: &str = "Give a Stillframe session, a Playwright trace, a Chrome \
    performance trace, a video, or PNG, JPEG or WebP screenshots.";

/// What macOS adds to zips and copies.
fn is_litter(path: &str) -> bool {
    let name = split(path).1;
    name.starts_with("._") || name == ".DS_Store" || path.split('/').any(|part| part == "__MACOSX")
}

fn is_playwright_log(files: &dyn Files, path: &str) -> bool {
    let name = split(path).1;
    has_extension(name, &["trace"])
        && (name == "test.trace"
            || name.ends_with("trace.trace")
            || sniff::content(files, path).is_ok_and(|content| content == Content::Playwright))
}

/// Whether a recording in one of `folders` accounts for this file. A zip or video beside a
/// session is a recording of its own, but one among a trace's resources is not.
fn is_part_of(folders: &HashSet<String>, path: &str) -> bool {
    let (mut folder, _) = split(path);
    if has_extension(path, &["zip", "mp4", "webm"]) {
        let (parent, name) = split(folder);
        return matches!(name, "resources" | "attachments") && folders.contains(parent);
    }
    while !folders.contains(folder) {
        if folder.is_empty() {
            return false;
        }
        folder = split(folder).0;
    }
    true
}

/// As people count: `shot2` comes before `shot10`, and case is passed over.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    fn number(text: &[u8]) -> (&[u8], &[u8]) {
        let (digits, rest) = text.split_at(text.iter().take_while(|c| c.is_ascii_digit()).count());
        (&digits[digits.iter().take_while(|&&digit| digit == b'0').count()..], rest)
    }
    let (mut left, mut right) = (a.as_bytes(), b.as_bytes());
    while let (Some(x), Some(y)) = (left.first(), right.first()) {
        let order = if x.is_ascii_digit() && y.is_ascii_digit() {
            let (x, y);
            ((x, left), (y, right)) = (number(left), number(right));
            (x.len(), x).cmp(&(y.len(), y))
        } else {
            (left, right) = (&left[1..], &right[1..]);
            x.to_ascii_lowercase().cmp(&y.to_ascii_lowercase())
        };
        if order.is_ne() {
            return order;
        }
    }
    left.len().cmp(&right.len()).then_with(|| a.cmp(b))
}
