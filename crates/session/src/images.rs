//! A session's encoded images.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use sha2::{Digest, Sha256};
use stillframe_core::{
    frames::FrameSource,
    pixels::{Format, Image},
    timeline::ImageId,
};

use crate::{Files, files::join};

/// The path under which a session stores these bytes, such as `frames/3fa9c1d27be04a55.png`.
pub fn content_name(bytes: &[u8]) -> String {
    let digest = Sha256::digest(bytes);
    let start = digest[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    format!("frames/{start:016x}.{}", Format::of(bytes).map_or("png", Format::extension))
}

/// Whether a path has the form that [`content_name`] gives.
pub(crate) fn is_content_name(path: &str) -> bool {
    let parts = path.strip_prefix("frames/").and_then(|name| name.split_once('.'));
    parts.is_some_and(|(hash, extension)| {
        hash.len() == 16
            && hash.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
            && matches!(extension, "png" | "jpg" | "webp")
    })
}

/// Numbers the images that a session names, and reads them on demand. An id never changes.
pub struct Images {
    files: Rc<dyn Files>,
    folder: String,
    paths: RefCell<Vec<Rc<str>>>,
    ids: RefCell<HashMap<Rc<str>, ImageId>>,
}

impl Images {
    pub(crate) fn new(files: Rc<dyn Files>, folder: &str) -> Self {
        Self { files, folder: folder.into(), paths: RefCell::default(), ids: RefCell::default() }
    }

    pub(crate) fn intern(&self, path: &str) -> ImageId {
        self.id(path).unwrap_or_else(|| {
            let (id, path) = (ImageId(self.count()), Rc::<str>::from(path));
            self.paths.borrow_mut().push(path.clone());
            self.ids.borrow_mut().insert(path, id);
            id
        })
    }

    /// Ids run from 0 up to this.
    pub fn count(&self) -> u32 {
        self.paths.borrow().len() as u32
    }

    pub fn id(&self, path: &str) -> Option<ImageId> {
        self.ids.borrow().get(path).copied()
    }

    /// As the records give it. Empty for an id of another session.
    pub fn path(&self, image: ImageId) -> Rc<str> {
        self.paths.borrow().get(image.0 as usize).cloned().unwrap_or_default()
    }

    /// Reads nothing, so an image that is there may still be broken.
    pub fn is_missing(&self, image: ImageId) -> bool {
        !self.files.contains(&join(&self.folder, &self.path(image)))
    }

    /// The encoded image, or why it cannot be had.
    pub fn bytes(&self, image: ImageId) -> Result<Vec<u8>, String> {
        self.read(image).map_err(|error| format!("{}: {error}", self.path(image)))
    }

    pub(crate) fn read(&self, image: ImageId) -> std::io::Result<Vec<u8>> {
        self.files.read(&join(&self.folder, &self.path(image)))
    }
}

impl FrameSource for Images {
    fn load(&self, image: ImageId) -> Result<Image, String> {
        Image::decode(&self.bytes(image)?).map_err(|error| format!("{}: {error}", self.path(image)))
    }
}
