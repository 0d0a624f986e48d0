//! Finds the recordings among many files, for every command and for the inspector.

mod by_products;
mod tree;

use std::rc::Rc;

pub(crate) use self::tree::in_tree;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use self::tree::of_file;
use crate::{Error, Files, RecordingPath, Shape, place::Place};

/// All that can be opened among the files and in their zips, in natural order, and never nothing.
pub fn discover(files: &Rc<dyn Files>) -> Result<Vec<RecordingPath>, Error> {
    Ok(in_tree(&**files)?.into_iter().flat_map(|found| with_parts(files, found)).collect())
}

/// A zip with one recording in it is that recording. Any other is a folder. One that cannot be
/// read stays as it is, so that opening it says why.
pub(crate) fn with_parts(files: &Rc<dyn Files>, found: RecordingPath) -> Vec<RecordingPath> {
    if found.shape != Shape::Zip {
        return vec![found];
    }
    let zips = [&found.zips[..], std::slice::from_ref(&found.path)].concat();
    let inside = Place::reach(files, &zips).and_then(|place| in_tree(&*place.files));
    let parts = inside.unwrap_or_default().into_iter();
    let parts: Vec<_> = parts
        .flat_map(|part| with_parts(files, RecordingPath { zips: zips.clone(), ..part }))
        .collect();
    match &parts[..] {
        [] => vec![found],
        [only] if !matches!(only.shape, Shape::Video | Shape::CheckResults) => vec![found],
        _ => parts,
    }
}
