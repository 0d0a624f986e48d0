//! Decoded frames on demand, within a budget of bytes.

use std::{collections::HashMap, hash::Hash, ops::Range, rc::Rc};

use lru::LruCache;

use crate::{
    pixels::{Image, tiles::TileMap},
    timeline::ImageId,
};

/// Frames that are stored as tiles are painted over each other, so few are kept.
const MOST_CANVASES: usize = 5;
const MAP_BYTES: usize = 4 << 20;

/// Where a session's images come from.
pub trait FrameSource {
    /// The error says in plain words why the image is missing or broken.
    fn load(&self, image: ImageId) -> Result<Image, String>;

    /// For an image that is stored as tiles, and can be read.
    fn tiles(&self, _: ImageId) -> Option<TileMap> {
        None
    }

    /// The same as [`Self::load`], at the cost of the tiles in which `map` differs from `over`.
    fn paint(
        &self,
        image: ImageId,
        _map: &TileMap,
        _over: Option<(&TileMap, Image)>,
    ) -> Result<Image, String> {
        self.load(image)
    }

    /// Frees what it keeps to be quick.
    fn release(&self) {}

    /// Asked before each piece of pixel work that is not cached.
    fn should_pause(&self) -> bool {
        false
    }
}

/// The source asked for a pause. What was measured so far is cached, so the same call made again
/// carries on from there, and a call never made again is cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the analysis was paused")]
pub struct Paused;

/// Forgets the least recently used values once their weights pass the budget.
pub struct ByteCache<K: Hash + Eq, V> {
    entries: LruCache<K, (V, usize)>,
    bytes: usize,
    budget: usize,
}

impl<K: Hash + Eq, V> ByteCache<K, V> {
    /// The newest values stay whatever they weigh, as a comparison needs two at once.
    const ALWAYS_KEPT: usize = 2;

    pub fn new(budget: usize) -> Self {
        Self { entries: LruCache::unbounded(), bytes: 0, budget }
    }

    pub fn get(&mut self, key: &K) -> Option<&V> {
        self.entries.get(key).map(|(value, _)| value)
    }

    pub fn insert(&mut self, key: K, value: V, bytes: usize) {
        self.bytes += bytes;
        if let Some((_, replaced)) = self.entries.put(key, (value, bytes)) {
            self.bytes -= replaced;
        }
        while self.bytes > self.budget && self.entries.len() > Self::ALWAYS_KEPT {
            self.bytes -= self.entries.pop_lru().map_or(0, |(_, (_, bytes))| bytes);
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.bytes = 0;
    }
}

#[derive(Clone)]
struct Canvas {
    id: ImageId,
    map: Rc<TileMap>,
    image: Rc<Image>,
}

/// One session's decoded images.
pub struct Frames {
    source: Rc<dyn FrameSource>,
    decoded: ByteCache<ImageId, Rc<Image>>,
    maps: ByteCache<ImageId, Rc<TileMap>>,
    /// The one used last comes last.
    canvases: Vec<Canvas>,
    budget_bytes: usize,
    broken: HashMap<ImageId, String>,
}

impl Frames {
    pub fn new(source: Rc<dyn FrameSource>, budget_bytes: usize) -> Self {
        let (decoded, maps) = (ByteCache::new(budget_bytes), ByteCache::new(MAP_BYTES));
        Self { source, decoded, maps, canvases: Vec::new(), budget_bytes, broken: HashMap::new() }
    }

    /// Call before pixel work whose result will be cached. It never pauses inside such work, so
    /// every slice of time makes progress.
    pub fn checkpoint(&self) -> Result<(), Paused> {
        if self.source.should_pause() { Err(Paused) } else { Ok(()) }
    }

    /// `None` for a missing or broken image; [`Self::fault`] then says why.
    pub fn get(&mut self, id: ImageId) -> Option<Rc<Image>> {
        if let Some(image) = self.decoded.get(&id) {
            return Some(image.clone());
        }
        if self.broken.contains_key(&id) {
            return None;
        }
        let loaded = match self.map(id) {
            Some(map) => self.painted(id, map),
            None => self.source.load(id).map(Rc::new).inspect(|image| {
                self.decoded.insert(id, image.clone(), image.rgba().len());
            }),
        };
        loaded.map_err(|fault| self.broken.insert(id, fault)).ok()
    }

    fn map(&mut self, id: ImageId) -> Option<Rc<TileMap>> {
        if let Some(map) = self.maps.get(&id) {
            return Some(map.clone());
        }
        let map = Rc::new(self.source.tiles(id)?);
        self.maps.insert(id, map.clone(), size_of_val(&map.tiles[..]));
        Some(map)
    }

    fn painted(&mut self, id: ImageId, map: Rc<TileMap>) -> Result<Rc<Image>, String> {
        let image = match self.canvases.iter().position(|canvas| canvas.id == id) {
            Some(at) => self.canvases.remove(at).image,
            None => Rc::new(match self.canvas_for(&map) {
                Some(Canvas { map: old, image, .. }) => {
                    self.source.paint(id, &map, Some((&old, Rc::unwrap_or_clone(image))))?
                }
                None => self.source.paint(id, &map, None)?,
            }),
        };
        self.canvases.push(Canvas { id, map, image: image.clone() });
        Ok(image)
    }

    /// The one most like a frame, or a copy where that is worth its memory. The one used last stays,
    /// as that frame is likely to be compared with this one.
    fn canvas_for(&mut self, map: &TileMap) -> Option<Canvas> {
        let most = (self.budget_bytes / 4 / map.size.area() as usize).clamp(2, MOST_CANVASES);
        let is_full = self.canvases.len() >= most;
        let (last, others) = self.canvases.split_last()?;
        let alike = others.iter().enumerate().filter(|(_, canvas)| canvas.map.size == map.size);
        match alike.map(|(at, canvas)| (canvas.map.differences(map).count(), at)).min() {
            Some((differing, at)) if is_full || differing * 4 <= map.tiles.len() => {
                Some(self.canvases.remove(at))
            }
            _ => {
                let copy = (last.map.size == map.size).then(|| last.clone());
                self.canvases.drain(..usize::from(is_full));
                copy
            }
        }
    }

    /// The rows outside of which two images are equal, where that is known without their pixels.
    pub fn changed_rows(&mut self, a: ImageId, b: ImageId) -> Option<Vec<Range<usize>>> {
        self.map(a)?.changed_rows(&*self.map(b)?)
    }

    pub fn fault(&self, id: ImageId) -> Option<&str> {
        self.broken.get(&id).map(String::as_str)
    }

    /// Frees the pixels, for a session that is set aside.
    pub fn release(&mut self) {
        self.decoded.clear();
        self.maps.clear();
        self.canvases.clear();
        self.source.release();
    }
}
