//! Opens any recording, by its content.

use std::rc::Rc;

use crate::{
    Error, Files, Reader, Recording, Session, Shape, Zip, discover,
    discover::KINDS,
    files::{join, split},
    import::{chrome, playwright, screenshots},
    limits, read,
    sniff::{self, Content},
};

/// `page` is an index into [`Session::pages`]; without one, the busiest page is shown.
pub fn open(
    files: &Rc<dyn Files>,
    recording: &Recording,
    page: Option<usize>,
) -> Result<Session, Error> {
    Place::reach(files, &recording.zips)?.open(recording, page)
}

impl Recording {
    /// The bytes of a recording that is one file, such as a video.
    pub fn reader(&self, files: &Rc<dyn Files>) -> Result<Reader, Error> {
        let Place { files, .. } = Place::reach(files, &self.zips)?;
        files
            .open(&self.path)
            .map_err(|error| Error::unreadable(&files.describe(&self.path), &error))
    }
}

/// The caller's files, or the inside of a zip among them.
#[derive(Clone)]
pub(crate) struct Place {
    files: Rc<dyn Files>,
    zips: Vec<String>,
    cut_off: bool,
}

impl Place {
    pub fn reach(files: &Rc<dyn Files>, zips: &[String]) -> Result<Self, Error> {
        let top = Self { files: files.clone(), zips: Vec::new(), cut_off: false };
        zips.iter().try_fold(top, |place, zip| place.enter(zip))
    }

    fn enter(&self, path: &str) -> Result<Self, Error> {
        let file = self.files.describe(path);
        if self.zips.len() == limits::ZIP_DEPTH {
            let cause = format!("zips are nested past the limit of {}", limits::ZIP_DEPTH);
            return Err(Error::refused(&file, cause, "Unpack the outer ones first."));
        }
        let zip = self.files.open(path).and_then(|reader| Zip::new(file.clone(), reader));
        let zip = zip.map_err(|error| Error::unreadable(&file, &error))?;
        let zips = [&self.zips[..], &[path.into()]].concat();
        Ok(Self { cut_off: zip.is_cut_off(), files: Rc::new(zip), zips })
    }

    pub fn open(&self, recording: &Recording, page: Option<usize>) -> Result<Session, Error> {
        let Recording { path, shape, .. } = recording;
        let (files, file) = (&self.files, self.files.describe(path));
        let name = name_of(&file);
        let opened = match shape {
            Shape::Session => read::session(files, &join(path, read::SESSION_FILE), name),
            Shape::Playwright(logs) => playwright::import(files, logs, &file, name, page),
            Shape::Screenshots(images) => screenshots::import(files, images, &file, name),
            Shape::File => match sniff::content(&**files, path) {
                Ok(Content::Zip) => return self.enter(path)?.open_only(page),
                Ok(Content::Session) => read::session(files, path, name),
                Ok(Content::Playwright) => {
                    playwright::import(files, std::slice::from_ref(path), &file, name, page)
                }
                Ok(Content::Image) => {
                    screenshots::import(files, std::slice::from_ref(path), &file, name)
                }
                Ok(Content::Video) => {
                    let recording = Recording { zips: self.zips.clone(), ..recording.clone() };
                    return Err(Error::Video { file, recording });
                }
                // Whatever spoiled its first line, the reader can name it.
                Ok(Content::Unknown | Content::OtherJson) if path.ends_with(".jsonl") => {
                    read::session(files, path, name)
                }
                Ok(Content::Chrome | Content::OtherJson) => chrome::import(&**files, path, name),
                Ok(Content::Empty) => Err(Error::refused(&file, "the file is empty", KINDS)),
                Ok(Content::Unknown) => Err(Error::refused(&file, "it is not a recording", KINDS)),
                Err(error) => Err(Error::unreadable(&file, &error)),
            },
        };
        let mut session = opened.map_err(|error| self.blame_the_cut(error))?;
        if page.is_some_and(|page| page >= session.pages().len().max(1)) {
            let cause = format!("it has only {} page(s)", session.pages().len().max(1));
            return Err(Error::refused(&file, cause, "Choose one of them."));
        }
        if self.cut_off {
            let message =
                "The zip is cut off, as a killed job leaves it. This is what it still holds.";
            session.warn(session.timeline().end, message.into());
        }
        Ok(session)
    }

    /// The one recording here.
    fn open_only(&self, page: Option<usize>) -> Result<Session, Error> {
        let mut recordings = discover(&*self.files).map_err(|error| self.blame_the_cut(error))?;
        if let [only] = &recordings[..] {
            return self.open(only, page);
        }
        recordings.iter_mut().for_each(|recording| recording.zips.clone_from(&self.zips));
        Err(Error::Several { file: self.files.describe(""), recordings })
    }

    fn blame_the_cut(&self, mut error: Error) -> Error {
        if let (true, Error::Refused { cause, advice, .. }) = (self.cut_off, &mut error) {
            *cause = format!("the zip is cut off, and in what is left, {cause}");
            *advice = "Download it again, or record it again.";
        }
        error
    }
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
