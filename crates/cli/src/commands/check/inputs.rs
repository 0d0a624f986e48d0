//! Sorts the paths given into recordings and shards.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use same_file::Handle;
use stillframe_session::{Found, Shape, find};

use crate::report::results::{Problem, Results};

#[derive(Default)]
pub struct Inputs {
    pub recordings: Vec<Found>,
    pub shards: Vec<Results>,
    /// With the paths that led nowhere, and the videos.
    pub results: Results,
}

impl Inputs {
    /// What is named twice counts once. `outputs` are the reports that this check will write.
    pub fn gather(paths: &[PathBuf], outputs: &[&Path]) -> Self {
        let mut inputs = Self::default();
        let mut seen = HashSet::new();
        let mut is_new = |path: &Path| seen.insert(path.canonicalize().unwrap_or(path.into()));
        for found in find(paths) {
            match found {
                Ok(found) if !is_new(found.path().as_ref()) => {}
                Ok(found) => inputs.add(found, outputs),
                Err(error) => inputs.fail(error.file.clone(), error.to_string()),
            }
        }
        inputs
    }

    fn add(&mut self, found: Found, outputs: &[&Path]) {
        match found.recording.shape {
            Shape::CheckResults if !found.is_named && is_output(found.path().as_ref(), outputs) => {
            }
            Shape::CheckResults => match Results::read_shard(&found) {
                Ok(shard) => self.shards.push(shard),
                Err(error) => self.fail(found.path(), format!("{error:#}")),
            },
            Shape::Video if !found.is_named => {
                let message = "A video is not judged here. Open it in the inspector.".into();
                self.results.skipped.push(Problem { path: found.path(), message });
            }
            _ => self.recordings.push(found),
        }
    }

    fn fail(&mut self, path: String, message: String) {
        self.results.errors.push(Problem { path, message });
    }
}

/// A shell makes the file for `> results.json` before the check starts.
fn is_output(path: &Path, outputs: &[&Path]) -> bool {
    let mut written =
        outputs.iter().filter(|it| it.is_file()).map(Handle::from_path).chain([Handle::stdout()]);
    Handle::from_path(path).is_ok_and(|file| written.any(|it| it.is_ok_and(|it| it == file)))
}
