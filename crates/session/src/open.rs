//! Opens any recording, by its content.

use std::rc::Rc;

use crate::{
    Error, Files, Reader, RecordingPath, Session, Shape,
    discover::in_tree,
    error::KINDS,
    files::{join, split},
    import::{chrome, playwright, screenshots},
    place::Place,
    read,
    recording_path::SESSION_FILE,
    sniff::{self, Content},
};

/// `page` is an index into [`Session::pages`]; without one, the busiest page is shown.
pub fn open(
    files: &Rc<dyn Files>,
    recording: &RecordingPath,
    page: Option<usize>,
) -> Result<Session, Error> {
    open_in(&Place::reach(files, &recording.zips)?, recording, page)
}

/// The bytes of what is one file, such as a video.
pub fn reader(files: &Rc<dyn Files>, file: &RecordingPath) -> Result<Reader, Error> {
    let Place { files, .. } = Place::reach(files, &file.zips)?;
    files.open(&file.path).map_err(|error| Error::unreadable(&files.describe(&file.path), &error))
}

fn open_in(
    place: &Place,
    recording: &RecordingPath,
    page: Option<usize>,
) -> Result<Session, Error> {
    let RecordingPath { path, shape, .. } = recording;
    let (files, file) = (&place.files, place.files.describe(path));
    let name = name_of(&file);
    let opened = match shape {
        Shape::Session => read::session(files, &join(path, SESSION_FILE), name),
        Shape::Playwright(logs) => playwright::import(files, logs, &file, name, page),
        Shape::Screenshots(images) => screenshots::import(files, images, &file, name),
        Shape::File | Shape::Zip | Shape::Video | Shape::CheckResults => {
            match sniff::content(&**files, path) {
                Ok(Content::Zip) => return open_only(&place.enter(path)?, page),
                Ok(content) => open_file(files, path, content, page),
                Err(error) => Err(Error::unreadable(&file, &error)),
            }
        }
    };
    let mut session = opened.map_err(|error| blame_the_cut(place, error))?;
    if page.is_some_and(|page| page >= session.pages().len().max(1)) {
        let cause = format!("it has only {} page(s)", session.pages().len().max(1));
        return Err(Error::refused(&file, cause, "Choose one of them."));
    }
    if place.cut_off {
        let message = "The zip is cut off, as a killed job leaves it. This is what it still holds.";
        session.warn(session.timeline().end, message.into());
    }
    Ok(session)
}

fn open_file(
    files: &Rc<dyn Files>,
    path: &String,
    content: Content,
    page: Option<usize>,
) -> Result<Session, Error> {
    let (file, paths) = (files.describe(path), std::slice::from_ref(path));
    let name = name_of(&file);
    let (cause, advice) = match content {
        Content::Session => return read::session(files, path, name),
        Content::Playwright => return playwright::import(files, paths, &file, name, page),
        Content::Image => return screenshots::import(files, paths, &file, name),
        // Whatever spoiled its first line, the reader can name it.
        Content::Unknown | Content::OtherJson if path.ends_with(".jsonl") => {
            return read::session(files, path, name);
        }
        Content::Chrome | Content::OtherJson | Content::CutOffJson => {
            return chrome::import(&**files, path, name);
        }
        Content::Video => (
            "this is a video, which needs a browser's decoder",
            "Open it in the inspector, where Save writes it as a session.",
        ),
        Content::CheckResults => {
            ("these are the results of a check", "Give the recordings that it judged.")
        }
        Content::LfsPointer => ("it is a Git LFS pointer, and not the file", "Run `git lfs pull`."),
        Content::Empty => ("the file is empty", KINDS),
        Content::Unknown | Content::Zip => ("it is not a recording", KINDS),
    };
    Err(Error::refused(&file, cause, advice))
}

/// The one recording in a zip.
fn open_only(zip: &Place, page: Option<usize>) -> Result<Session, Error> {
    match &in_tree(&*zip.files).map_err(|error| blame_the_cut(zip, error))?[..] {
        [only] => open_in(zip, only, page),
        all => Err(Error::several(&zip.files.describe(""), all.len(), &all[all.len() - 1].path)),
    }
}

fn blame_the_cut(place: &Place, mut error: Error) -> Error {
    if place.cut_off {
        error.cause = format!("the zip is cut off, and in what is left, {}", error.cause);
        error.advice = "Download it again, or record it again.";
    }
    error
}

/// What to call a recording that has no name of its own. `trace.zip` is named by its folder.
fn name_of(file: &str) -> &str {
    let file = file.trim_end_matches(['/', '\\']);
    let (folder, name) = file.rsplit_once('\\').unwrap_or(split(file));
    let stem = [".gz", ".json", ".jsonl", ".zip"]
        .iter()
        .fold(name, |name, extension| name.strip_suffix(extension).unwrap_or(name));
    match stem {
        "trace" | "session" if !folder.is_empty() => name_of(folder),
        "" | "." | ".." => "recording",
        stem => stem,
    }
}
