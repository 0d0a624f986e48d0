use std::{
    fs::{self, File},
    io,
    path::{Component, Path, PathBuf},
    time::UNIX_EPOCH,
};

use super::{Files, Reader, join, not_found};

/// Folders that are huge and hold no recordings of the user's.
const PASSED_OVER: &[&str] = &[".git", "node_modules"];

/// The files under a folder. Links are never followed, so nothing outside it can be reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disk {
    root: PathBuf,
    /// A file that the user named, which may be a link and have any name: its path here, and there.
    named: Option<(String, PathBuf)>,
}

impl Disk {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), named: None }
    }

    /// The folder around a file that the user named, and that file's path in it.
    pub fn around(file: &Path) -> (Self, String) {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let root = file.parent().unwrap_or(file).into();
        (Self { root, named: Some((name.clone(), file.into())) }, name)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where a plain file is, if it is safe to read.
    pub fn locate(&self, path: &str) -> io::Result<PathBuf> {
        if let Some((_, file)) = self.named.as_ref().filter(|(name, _)| name == path) {
            return require_file(file.clone(), fs::metadata(file)?.is_file());
        }
        let mut place = self.root.clone();
        let mut is_file = false;
        for part in Path::new(path).components() {
            let Component::Normal(part) = part else {
                return Err(io::Error::other("the path leads outside the recording"));
            };
            place.push(part);
            let metadata = fs::symlink_metadata(&place).map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => not_found(),
                _ => error,
            })?;
            if metadata.is_symlink() {
                return Err(io::Error::other("it is behind a link, and links are not followed"));
            }
            is_file = metadata.is_file();
        }
        require_file(place, is_file)
    }
}

/// Reading a pipe or a device might never end.
fn require_file(place: PathBuf, is_file: bool) -> io::Result<PathBuf> {
    if is_file { Ok(place) } else { Err(io::Error::other("it is not a plain file")) }
}

impl Files for Disk {
    /// Also lists what cannot be read, so that opening it says why: a link that leads out, or a
    /// folder that is closed to us.
    fn list(&self) -> io::Result<Vec<String>> {
        let root = Path::new(".").join(&self.root).canonicalize()?;
        let leads_out = |link: &Path| link.canonicalize().is_ok_and(|to| !to.starts_with(&root));
        let mut paths = Vec::new();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            let entries = match fs::read_dir(root.join(&folder)) {
                Ok(entries) => entries,
                Err(error) if folder.is_empty() => return Err(error),
                Err(_) => {
                    paths.push(join(&folder, crate::recording_path::SESSION_FILE));
                    continue;
                }
            };
            for entry in entries {
                let entry = entry?;
                let (name, kind) = (entry.file_name(), entry.file_type()?);
                let name = name.to_string_lossy();
                if PASSED_OVER.contains(&&*name) {
                } else if kind.is_dir() {
                    folders.push(join(&folder, &name));
                } else if kind.is_file() || (kind.is_symlink() && leads_out(&entry.path())) {
                    paths.push(join(&folder, &name));
                }
            }
        }
        Ok(paths)
    }

    fn contains(&self, path: &str) -> bool {
        self.locate(path).is_ok()
    }

    fn open(&self, path: &str) -> io::Result<Reader> {
        Ok(Box::new(File::open(self.locate(path)?)?))
    }

    fn describe(&self, path: &str) -> String {
        let place = if path.is_empty() { self.root.clone() } else { self.root.join(path) };
        if place.as_os_str().is_empty() { ".".into() } else { place.display().to_string() }
    }

    fn modified(&self, path: &str) -> Option<f64> {
        let time = fs::metadata(self.locate(path).ok()?).ok()?.modified().ok()?;
        Some(time.duration_since(UNIX_EPOCH).ok()?.as_millis() as f64)
    }
}
