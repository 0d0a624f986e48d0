//! A session's encoded images.

use std::{cell::RefCell, collections::HashMap, fmt::Display, rc::Rc};

use stillframe_core::{
    frames::FrameSource,
    pixels::{Image, tiles::TileMap},
    timeline::ImageId,
};

use crate::{Files, files::join, names::is_tiles, tile_files::TileFiles};

/// Numbers the images that a session names, and reads them on demand. An id never changes.
pub struct Images {
    pub(crate) files: Rc<dyn Files>,
    tile_files: RefCell<TileFiles>,
    folder: String,
    paths: RefCell<Vec<Rc<str>>>,
    ids: RefCell<HashMap<Rc<str>, ImageId>>,
}

impl Images {
    pub(crate) fn new(files: Rc<dyn Files>, folder: &str) -> Self {
        let tile_files = RefCell::new(TileFiles::new(files.clone()));
        Self {
            files,
            tile_files,
            folder: folder.into(),
            paths: RefCell::default(),
            ids: RefCell::default(),
        }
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
        !self.files.contains(&self.full_path(image))
    }

    /// Its path among the files.
    pub(crate) fn full_path(&self, image: ImageId) -> String {
        join(&self.folder, &self.path(image))
    }

    fn blame<T>(&self, image: ImageId, result: Result<T, impl Display>) -> Result<T, String> {
        result.map_err(|error| format!("{}: {error}", self.path(image)))
    }

    /// Its file, or why that cannot be had.
    pub fn bytes(&self, image: ImageId) -> Result<Vec<u8>, String> {
        self.read_ahead(image);
        self.blame(image, self.files.read(&self.full_path(image)))
    }

    fn paths_from(&self, first: ImageId) -> impl Iterator<Item = String> {
        (first.0..self.count()).map(|id| self.full_path(ImageId(id)))
    }

    /// Ids go by time, and so does most work.
    fn read_ahead(&self, from: ImageId) {
        self.files.read_ahead(&mut self.paths_from(from), u64::MAX);
    }

    /// Among the files, in the order in which they are likely to be read.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.paths_from(ImageId(0))
    }

    /// As a file that stands alone: a PNG where it is stored as tiles.
    pub fn whole(&self, image: ImageId) -> Result<Vec<u8>, String> {
        if self.is_tiled(image) { Ok(self.load(image)?.encode_png()) } else { self.bytes(image) }
    }

    pub(crate) fn is_tiled(&self, image: ImageId) -> bool {
        is_tiles(&self.path(image))
    }

    fn map(&self, image: ImageId) -> Result<TileMap, String> {
        self.read_ahead(image);
        self.blame(image, self.tile_files.borrow_mut().map(&self.full_path(image)))
    }
}

impl FrameSource for Images {
    fn load(&self, image: ImageId) -> Result<Image, String> {
        match self.is_tiled(image) {
            true => self.paint(image, &self.map(image)?, None),
            false => self.blame(image, Image::decode(&self.bytes(image)?)),
        }
    }

    fn tiles(&self, image: ImageId) -> Option<TileMap> {
        self.is_tiled(image).then(|| self.map(image).ok())?
    }

    fn paint(
        &self,
        image: ImageId,
        map: &TileMap,
        over: Option<(&TileMap, Image)>,
    ) -> Result<Image, String> {
        self.blame(image, self.tile_files.borrow_mut().paint(&self.full_path(image), map, over))
    }

    fn release(&self) {
        self.tile_files.borrow_mut().release();
    }
}
