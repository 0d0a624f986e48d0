//! Puts frames together from the files that hold their tiles.

use std::{collections::HashMap, rc::Rc};

use stillframe_core::{
    frames::ByteCache,
    pixels::{
        Format, Image,
        tiles::{Link, TileFile, TileMap},
    },
};

use crate::{
    Files,
    files::{join, split},
    names::tiles_file,
};

const BUDGET_BYTES: usize = 24 << 20;

pub(crate) struct TileFiles {
    files: Rc<dyn Files>,
    /// Maps number the files in this order.
    links: Vec<Link>,
    numbers: HashMap<Link, u32>,
    read: ByteCache<Link, Rc<TileFile>>,
}

/// The path of a file that the one at `path` names.
pub(crate) fn beside(path: &str, link: Link) -> String {
    join(split(path).0, &tiles_file(link.name))
}

impl TileFiles {
    pub fn new(files: Rc<dyn Files>) -> Self {
        Self {
            files,
            links: Vec::new(),
            numbers: HashMap::new(),
            read: ByteCache::new(BUDGET_BYTES),
        }
    }

    pub fn release(&mut self) {
        self.read.clear();
    }

    fn open(&mut self, path: &str) -> Result<Rc<TileFile>, String> {
        let bytes = self.files.read(path).map_err(|error| error.to_string())?;
        if Format::of(&bytes) != Some(Format::Tiles) {
            // An image that could not be packed was kept as it came, and knows best what is wrong.
            Image::decode(&bytes).map_err(|error| error.to_string())?;
        }
        let file = Rc::new(TileFile::read(&bytes).map_err(|error| error.to_string())?);
        self.read.insert(file.head.link, file.clone(), file.bytes());
        Ok(file)
    }

    fn source(&mut self, path: &str, link: Link, map: &TileMap) -> Result<Rc<TileFile>, String> {
        let file = self.read.get(&link).cloned().map_or_else(|| self.open(&beside(path, link)), Ok);
        let fits = |file: Rc<TileFile>| match (file.head.link, file.head.size) == (link, map.size) {
            true => Ok(file),
            false => Err("it is of another recording".to_owned()),
        };
        file.and_then(fits)
            .map_err(|fault| format!("it needs {}, and {fault}", tiles_file(link.name)))
    }

    pub fn map(&mut self, path: &str) -> Result<TileMap, String> {
        let file = self.open(path)?;
        let unread = file.head.sources.iter().filter(|link| self.read.get(link).is_none());
        self.files.read_ahead(&mut unread.map(|&link| beside(path, link)), u64::MAX);
        let mut map = TileMap::blank(file.head.size);
        let base = file.head.sources.first().filter(|_| !file.is_whole());
        let base = base.map(|&link| self.source(path, link, &map)).transpose()?;
        if !base.as_ref().unwrap_or(&file).is_whole() {
            return Err("some of its tiles are nowhere".into());
        }
        for file in base.into_iter().chain([file]) {
            file.place(&mut map, |link| {
                *self.numbers.entry(link).or_insert_with(|| {
                    self.links.push(link);
                    self.links.len() as u32 - 1
                })
            });
        }
        Ok(map)
    }

    /// `map` is that of the file at `path`, and `over` a frame of its size with its own map.
    pub fn paint(
        &mut self,
        path: &str,
        map: &TileMap,
        over: Option<(&TileMap, Image)>,
    ) -> Result<Image, String> {
        let (mut cells, mut image): (Vec<_>, _) = match over {
            Some((old, image)) => (map.differences(old).collect(), image),
            None => ((0..map.tiles.len()).collect(), Image::blank(map.size)),
        };
        // File by file, so that each is read once however small the cache is.
        cells.sort_by_key(|&cell| map.tiles[cell].file);
        for cells in cells.chunk_by(|&a, &b| map.tiles[a].file == map.tiles[b].file) {
            let file = self.source(path, self.links[map.tiles[cells[0]].file as usize], map)?;
            let paint = |&cell: &usize| file.paint(map.tiles[cell].index, &mut image, cell);
            cells.iter().try_for_each(paint).map_err(|error| error.to_string())?;
        }
        Ok(image)
    }
}
