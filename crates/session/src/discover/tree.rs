//! Sorts the files of one folder or zip into recordings.

use std::collections::{BTreeMap, HashSet};

use super::by_products::{is_litter, is_test_attachment};
use crate::{
    Error, Files, RecordingPath, Shape,
    error::KINDS,
    files::{has_extension, is_image_name, natural_order, split},
    recording_path::SESSION_FILE,
    sniff::{self, Content},
};

const VIDEOS: &[&str] = &["mp4", "webm", "mov", "mkv"];

/// In natural order, and never none. Files are read only where their names say nothing.
pub fn in_tree(files: &dyn Files) -> Result<Vec<RecordingPath>, Error> {
    let mut paths = files.list().map_err(|error| Error::unreadable(&files.describe(""), &error))?;
    paths.retain(|path| !is_litter(path));
    paths.sort_by(|a, b| natural_order(a, b));

    let mut found = whole_folders(files, &paths);
    let owned: HashSet<String> = found.iter().map(|recording| recording.path.clone()).collect();
    let (mut images, mut renamed_sessions) = (Vec::new(), HashSet::new());
    for path in paths.iter().filter(|path| !is_part_of(&owned, path)) {
        match content(files, path) {
            Some(Content::Image) => images.push(path),
            Some(Content::Session) => {
                renamed_sessions.insert(split(path).0.to_owned());
                found.push(RecordingPath::new(path, Shape::File));
            }
            content => {
                // Opening a file says what is wrong with it, which is of use if it is the only one.
                let shape = shape(path, content).or((paths.len() == 1).then_some(Shape::File));
                found.extend(shape.map(|shape| RecordingPath::new(path, shape)));
            }
        }
    }
    images.retain(|path| !is_part_of(&renamed_sessions, path));
    found.extend(screenshots(images, found.is_empty()));

    if found.is_empty() {
        return Err(Error::refused(&files.describe(""), "it holds no recording", KINDS));
    }
    found.sort_by(|a, b| natural_order(&a.path, &b.path));
    Ok(found)
}

/// For a file that the user named.
#[cfg(not(target_arch = "wasm32"))]
pub fn of_file(files: &dyn Files, path: &str) -> RecordingPath {
    match content(files, path) {
        _ if path == SESSION_FILE => RecordingPath::new("", Shape::Session),
        Some(Content::Empty | Content::CutOffJson | Content::Unknown | Content::LfsPointer) => {
            RecordingPath::new(path, Shape::File)
        }
        content => RecordingPath::new(path, shape(path, content).unwrap_or(Shape::File)),
    }
}

/// Sessions and unpacked traces.
fn whole_folders(files: &dyn Files, paths: &[String]) -> Vec<RecordingPath> {
    let mut found = Vec::new();
    let mut traces = BTreeMap::<&str, Vec<String>>::new();
    for path in paths {
        let (folder, name) = split(path);
        if name == SESSION_FILE {
            found.push(RecordingPath::new(folder, Shape::Session));
        } else if is_playwright_log(files, path) {
            traces.entry(folder).or_default().push(path.clone());
        }
    }
    found.extend(
        traces.into_iter().map(|(at, logs)| RecordingPath::new(at, Shape::Playwright(logs))),
    );
    found
}

/// `None` for a file that cannot be read.
fn content(files: &dyn Files, path: &str) -> Option<Content> {
    match path {
        _ if is_image_name(path) => Some(Content::Image),
        _ if has_extension(path, &["zip"]) => Some(Content::Zip),
        _ if has_extension(path, VIDEOS) => Some(Content::Video),
        _ => match sniff::content(files, path).ok()? {
            Content::OtherJson => sniff::json_content(files, path).ok(),
            content => Some(content),
        },
    }
}

/// `None` for a file that has nothing to do with us.
fn shape(path: &str, content: Option<Content>) -> Option<Shape> {
    let is_named = |extensions| has_extension(path, extensions) && !is_test_attachment(path);
    match content {
        Some(Content::Zip) => Some(Shape::Zip),
        Some(Content::Video) => Some(Shape::Video),
        Some(Content::CheckResults) => Some(Shape::CheckResults),
        // A job that was killed leaves such a file, and its findings must not go missing unsaid.
        Some(Content::Empty | Content::CutOffJson | Content::Unknown) if is_named(&["json"]) => {
            Some(Shape::CheckResults)
        }
        Some(Content::LfsPointer) if is_named(&["json", "jsonl", "gz"]) => Some(Shape::File),
        Some(
            Content::Empty
            | Content::CutOffJson
            | Content::Unknown
            | Content::LfsPointer
            | Content::OtherJson,
        ) => None,
        Some(Content::Image | Content::Session | Content::Playwright | Content::Chrome) | None => {
            Some(Shape::File)
        }
    }
}

/// The images of each folder are one recording.
fn screenshots(images: Vec<&String>, is_all_there_is: bool) -> Vec<RecordingPath> {
    let is_one_folder = images.iter().all(|path| split(path).0 == split(images[0]).0);
    let mut by_folder = BTreeMap::<&str, Vec<String>>::new();
    for path in images
        .into_iter()
        .filter(|path| is_all_there_is && is_one_folder || !is_test_attachment(path))
    {
        by_folder.entry(split(path).0).or_default().push(path.clone());
    }
    // Beside real recordings, a lone image is a failure's screenshot or a logo.
    by_folder.retain(|_, images| is_all_there_is || images.len() > 1);
    by_folder.into_iter().map(|(at, all)| RecordingPath::new(at, Shape::Screenshots(all))).collect()
}

fn is_playwright_log(files: &dyn Files, path: &str) -> bool {
    let name = split(path).1;
    has_extension(name, &["trace"])
        && (name == "test.trace"
            || name.ends_with("trace.trace")
            || sniff::content(files, path).is_ok_and(|content| content == Content::Playwright))
}

/// Whether a recording in one of `folders` accounts for this file. A zip, a video or JSON beside
/// a session is a thing of its own, but one among a trace's resources is not.
fn is_part_of(folders: &HashSet<String>, path: &str) -> bool {
    let (mut folder, _) = split(path);
    if has_extension(path, &["zip", "json"]) || has_extension(path, VIDEOS) {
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
