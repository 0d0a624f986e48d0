//! Sorts the paths given into recordings and shards.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use stillframe_session::{Disk, Error, Files, Found, find};

use crate::report::results::{Problem, Results};

pub struct Inputs {
    /// Each with whether the user named it, and not just a folder above it.
    pub recordings: Vec<(Found, bool)>,
    pub shards: Vec<Results>,
    /// With the paths that led nowhere.
    pub results: Results,
}

impl Inputs {
    /// What is named twice counts once.
    pub fn gather(paths: &[PathBuf]) -> Self {
        let mut inputs =
            Self { recordings: Vec::new(), shards: Vec::new(), results: Results::default() };
        let mut seen = HashSet::new();
        let mut is_new = |path: &Path| seen.insert(path.canonicalize().unwrap_or(path.into()));
        let mut others = Vec::new();
        for path in paths {
            let shards = shards_at(path);
            others.extend(shards.is_empty().then(|| path.clone()));
            for shard in shards.iter().filter(|shard| is_new(shard)) {
                match Results::read_shard(shard) {
                    Ok(results) => inputs.shards.push(results),
                    Err(error) => inputs.fail(shard.display().to_string(), format!("{error:#}")),
                }
            }
        }
        let named: HashSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        for found in find(&others) {
            match found {
                Ok(found) => {
                    let path = PathBuf::from(found.path());
                    inputs
                        .recordings
                        .extend(is_new(&path).then(|| (found, named.contains(&*path))));
                }
                Err(error) => {
                    let (Error::Video { file, .. }
                    | Error::Several { file, .. }
                    | Error::Refused { file, .. }) = &error;
                    inputs.fail(file.clone(), error.to_string());
                }
            }
        }
        inputs
    }

    fn fail(&mut self, path: String, message: String) {
        self.results.errors.push(Problem { path, message });
    }
}

/// Results that lie beside recordings are those of an earlier check, and would count them twice.
fn shards_at(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return Vec::from_iter(Results::is_shard(path).then(|| path.into()));
    }
    let disk = Disk::new(path);
    let mut names = disk.list().unwrap_or_default();
    names.retain(|name| name.ends_with(".json"));
    names.sort();
    let mut shards: Vec<_> = names.iter().filter_map(|name| disk.locate(name).ok()).collect();
    shards.retain(|file| Results::is_shard(file));
    let is_recording = |found: Found| !Results::is_shard(Path::new(&found.path()));
    if shards.is_empty() || find(&[path.into()]).into_iter().flatten().any(is_recording) {
        return Vec::new();
    }
    shards
}
