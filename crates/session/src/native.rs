//! Recordings named on a command line.

use std::{
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use crate::{
    Disk, Error, Files, Recording, Session, Shape, discover,
    discover::natural_order,
    open,
    read::SESSION_FILE,
    sniff::{self, Content},
};

/// A recording on a disk. Unlike a session, it can be sent to another thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub disk: Disk,
    pub recording: Recording,
}

impl Found {
    /// As the user would write it. `find` takes it back, even where it leads into a zip.
    pub fn path(&self) -> String {
        self.disk.describe(&self.recording.full_path())
    }

    pub fn open(&self, page: Option<usize>) -> Result<Session, Error> {
        open(&(Rc::new(self.disk.clone()) as Rc<dyn Files>), &self.recording, page)
    }

    /// The recordings of an [`Error::Several`] that this one gave.
    pub fn parts(&self, recordings: Vec<Recording>) -> Vec<Found> {
        recordings
            .into_iter()
            .map(|recording| Self { disk: self.disk.clone(), recording })
            .collect()
    }
}

/// The one recording at a path: any file or folder that Stillframe reads.
pub fn open_path(path: &Path) -> Result<Session, Error> {
    Found::only(path)?.open(None)
}

impl Found {
    /// The one recording at a path. A folder that is itself a recording counts as that one.
    pub fn only(path: &Path) -> Result<Self, Error> {
        let mut all = at(path)?;
        all.sort_by_key(|found| !found.is_whole_folder());
        if all.len() == 1 || all[0].is_whole_folder() {
            return Ok(all.swap_remove(0));
        }
        let recordings = all.into_iter().map(|found| found.recording).collect();
        Err(Error::Several { file: path.display().to_string(), recordings })
    }

    fn is_whole_folder(&self) -> bool {
        self.recording.path.is_empty() && !matches!(self.recording.shape, Shape::Screenshots(_))
    }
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
            Recording { path, shape: Shape::Screenshots(images), .. } if path.is_empty() => {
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
                let recording = Recording::new("", Shape::Screenshots(vec![name]));
                all.push(Ok(Found { disk, recording }));
            }
        }
    }
    all
}

fn at(path: &Path) -> Result<Vec<Found>, Error> {
    let (disk, recordings) = match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => {
            let disk = Disk::new(path);
            let recordings = discover(&disk)?;
            (disk, recordings)
        }
        Ok(_) => {
            let (disk, name) = Disk::around(path);
            let is_session = name == SESSION_FILE;
            let folder = Recording::new("", Shape::Session);
            (disk, vec![if is_session { folder } else { Recording::file(&name) }])
        }
        Err(error) => {
            let missing = || Error::unreadable(&path.display().to_string(), &error);
            return inside_zip(path).map(|found| vec![found]).ok_or_else(missing);
        }
    };
    Ok(recordings.into_iter().map(|recording| Found { disk: disk.clone(), recording }).collect())
}

/// For a path such as `artifacts.zip/checkout/trace.zip`.
fn inside_zip(path: &Path) -> Option<Found> {
    let (disk, name) = Disk::around(path.ancestors().find(|outer| outer.is_file())?);
    let mut found = Found { disk, recording: Recording::file(&name) };
    while Path::new(&found.path()) != path {
        let Err(Error::Several { recordings, .. }) = found.open(None) else { return None };
        let parts = found.parts(recordings).into_iter();
        found =
            parts.filter(|part| path.starts_with(part.path())).max_by_key(|it| it.path().len())?;
    }
    Some(found)
}
