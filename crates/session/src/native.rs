//! Recordings named on a command line.

use std::{
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use crate::{
    Disk, Error, Files, Reader, RecordingPath, Session, Shape,
    discover::{discover, of_file, with_parts},
    files::natural_order,
    open::{open, reader},
    sniff::{self, Content},
};

/// A recording on a disk. Unlike a session, it can be sent to another thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub disk: Disk,
    pub recording: RecordingPath,
    /// The user named it, and not just a folder or a zip that it is in.
    pub is_named: bool,
}

impl Found {
    /// The one recording at a path. A folder that is itself a recording counts as that one.
    pub fn only(path: &Path) -> Result<Self, Error> {
        let mut all = at(path)?;
        // What cannot be opened comes last, and stays only so that opening it says why.
        all.sort_by_key(|found| {
            (!found.is_whole_folder(), found.recording.shape == Shape::CheckResults)
        });
        let recordings =
            all.iter().filter(|found| found.recording.shape != Shape::CheckResults).count();
        if recordings <= 1 || all[0].is_whole_folder() {
            return Ok(all.swap_remove(0));
        }
        Err(Error::several(
            &path.display().to_string(),
            recordings,
            &all[recordings - 1].recording.path,
        ))
    }

    /// As the user would write it. `find` takes it back, even where it leads into a zip.
    pub fn path(&self) -> String {
        self.disk.describe(&self.recording.full_path())
    }

    pub fn open(&self, page: Option<usize>) -> Result<Session, Error> {
        open(&shared(&self.disk), &self.recording, page)
    }

    /// The bytes of what is one file.
    pub fn reader(&self) -> Result<Reader, Error> {
        reader(&shared(&self.disk), &self.recording)
    }

    fn is_whole_folder(&self) -> bool {
        let is_a_whole = matches!(self.recording.shape, Shape::Session | Shape::Playwright(_));
        is_a_whole && self.recording.full_path().is_empty()
    }
}

fn shared(disk: &Disk) -> Rc<dyn Files> {
    Rc::new(disk.clone())
}

/// The one recording at a path: any file or folder that Stillframe reads.
pub fn open_path(path: &Path) -> Result<Session, Error> {
    Found::only(path)?.open(None)
}

/// The recordings in some files and folders, and an error for each path that has none. Images
/// from one folder make one recording.
pub fn find(paths: &[PathBuf]) -> Vec<Result<Found, Error>> {
    let mut all: Vec<Result<Found, Error>> = Vec::new();
    for path in paths {
        let (disk, name) = Disk::around(path);
        if paths.len() == 1 || !sniff::content(&disk, &name).is_ok_and(|it| it == Content::Image) {
            match at(path) {
                Ok(found) => all.extend(found.into_iter().map(Ok)),
                Err(error) => all.push(Err(error)),
            }
            continue;
        }
        let disk = Disk::new(disk.root());
        let handful = all.iter_mut().rev().flatten().find_map(|found| match &mut found.recording {
            RecordingPath { path, shape: Shape::Screenshots(images), .. } if path.is_empty() => {
                (found.disk == disk).then_some(images)
            }
            _ => None,
        });
        match handful {
            Some(images) => {
                if let Err(place) = images.binary_search_by(|other| natural_order(other, &name)) {
                    images.insert(place, name);
                }
            }
            None => {
                let recording = RecordingPath::new("", Shape::Screenshots(vec![name]));
                all.push(Ok(Found { disk, recording, is_named: true }));
            }
        }
    }
    all
}

/// All that is at a path, which may lead into a zip, as `artifacts.zip/checkout/trace.zip` does.
fn at(path: &Path) -> Result<Vec<Found>, Error> {
    let metadata = fs::metadata(path);
    let (disk, recordings) = match path.ancestors().find(|outer| outer.exists() && !outer.is_dir())
    {
        Some(file) => {
            let (disk, name) = Disk::around(file);
            let recordings = with_parts(&shared(&disk), of_file(&disk, &name));
            (disk, recordings)
        }
        None if metadata.is_ok() => (Disk::new(path), discover(&shared(&Disk::new(path)))?),
        None => (Disk::new(path), Vec::new()),
    };
    let found = recordings.into_iter().filter_map(|recording| {
        let place = PathBuf::from(disk.describe(&recording.full_path()));
        let is_named = place == path || path.is_file() && recording.zips.is_empty();
        (metadata.is_ok() || place.starts_with(path)).then(|| Found {
            disk: disk.clone(),
            recording,
            is_named,
        })
    });
    match (found.collect::<Vec<_>>(), metadata) {
        (found, Err(error)) if found.is_empty() => {
            Err(Error::unreadable(&path.display().to_string(), &error))
        }
        (found, _) => Ok(found),
    }
}
