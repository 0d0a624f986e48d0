//! Decoded frames on demand, within a budget of bytes.

use std::{collections::HashMap, hash::Hash, rc::Rc};

use lru::LruCache;

use crate::{pixels::Image, timeline::ImageId};

/// Where a session's images come from.
pub trait FrameSource {
    /// The error says in plain words why the image is missing or broken.
    fn load(&self, image: ImageId) -> Result<Image, String>;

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

/// One session's decoded images.
pub struct Frames {
    source: Rc<dyn FrameSource>,
    decoded: ByteCache<ImageId, Rc<Image>>,
    broken: HashMap<ImageId, String>,
}

impl Frames {
    pub fn new(source: Rc<dyn FrameSource>, budget_bytes: usize) -> Self {
        Self { source, decoded: ByteCache::new(budget_bytes), broken: HashMap::new() }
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
        match self.source.load(id) {
            Ok(image) => {
                let image = Rc::new(image);
                self.decoded.insert(id, image.clone(), image.rgba().len());
                Some(image)
            }
            Err(fault) => {
                self.broken.insert(id, fault);
                None
            }
        }
    }

    pub fn fault(&self, id: ImageId) -> Option<&str> {
        self.broken.get(&id).map(String::as_str)
    }

    /// Frees the pixels, for a session that is set aside.
    pub fn release(&mut self) {
        self.decoded.clear();
    }
}
