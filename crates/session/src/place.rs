//! The caller's files, or the inside of a zip among them.

use std::rc::Rc;

use crate::{Error, Files, Zip, limits};

pub struct Place {
    pub files: Rc<dyn Files>,
    /// Whether it is a zip that stops short.
    pub cut_off: bool,
    depth: usize,
}

impl Place {
    /// `zips` are nested, the outermost first.
    pub fn reach(files: &Rc<dyn Files>, zips: &[String]) -> Result<Self, Error> {
        let top = Self { files: files.clone(), cut_off: false, depth: 0 };
        zips.iter().try_fold(top, |place, zip| place.enter(zip))
    }

    pub fn enter(&self, path: &str) -> Result<Self, Error> {
        let file = self.files.describe(path);
        if self.depth == limits::ZIP_DEPTH {
            let cause = format!("zips are nested past the limit of {}", limits::ZIP_DEPTH);
            return Err(Error::refused(&file, cause, "Unpack the outer ones first."));
        }
        let zip = self.files.open(path).and_then(|reader| Zip::new(file.clone(), reader));
        let zip = zip.map_err(|error| Error::unreadable(&file, &error))?;
        Ok(Self { cut_off: zip.is_cut_off(), files: Rc::new(zip), depth: self.depth + 1 })
    }
}
