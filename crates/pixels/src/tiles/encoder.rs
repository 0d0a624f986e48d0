//! Turns a series of frames into files, each with only the tiles that are new.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::{
    file::{self, Link, MOST_SOURCES},
    map::{Tile, TileMap, cell_bounds},
};
use crate::{Image, Pixel, are_equal};

/// After this many files, none of them is used again. That bounds the encoder's memory, and what
/// one damaged file can spoil.
const LONGEST_SERIES: usize = 500;
/// A recording may have screenshots at a few sizes in turn.
const MOST_SIZES: usize = 3;

/// Every file that it gives must be stored. If one is not, start a new encoder.
#[derive(Default)]
pub struct Encoder {
    /// The one used last comes last.
    series: Vec<Series>,
}

/// Frames of one size. Tiles number its files in the order of `links`.
struct Series {
    links: Vec<Link>,
    /// By the hash of their pixels.
    known: HashMap<u128, Tile>,
    last: Option<Image>,
    map: TileMap,
    /// The latest file that places every cell, and its map.
    base: Option<(u32, TileMap)>,
    /// How many cells were placed since then only because the base is out of date.
    repeated: usize,
}

/// The tiles that the file in the making is to hold.
#[derive(Default)]
struct Fresh {
    pixels: Vec<Pixel>,
    shapes: Vec<(usize, usize)>,
}

impl Encoder {
    /// No two frames may have the same `name`.
    pub fn encode(&mut self, name: u64, image: Image) -> Vec<u8> {
        let known = self.series.iter().position(|series| series.map.size == image.size());
        let known =
            known.map(|at| self.series.remove(at)).filter(|it| it.links.len() < LONGEST_SERIES);
        let mut series = known.unwrap_or_else(|| Series::new(TileMap::blank(image.size())));
        let file = series.add(name, image);
        self.series.push(series);
        self.series.drain(..self.series.len().saturating_sub(MOST_SIZES));
        file
    }
}

impl Series {
    fn new(map: TileMap) -> Self {
        Self { links: Vec::new(), known: HashMap::new(), last: None, map, base: None, repeated: 0 }
    }

    fn own(&self) -> u32 {
        self.links.len() as u32
    }

    fn add(&mut self, name: u64, image: Image) -> Vec<u8> {
        let (mut fresh, before) = (Fresh::default(), self.map.clone());
        for cell in 0..self.map.tiles.len() {
            let bounds = cell_bounds(image.size(), cell);
            let is_kept = |last: &Image| {
                last.rows_in(bounds).zip(image.rows_in(bounds)).all(|(a, b)| are_equal(a, b))
            };
            if !self.last.as_ref().is_some_and(is_kept) {
                self.take(&image, cell, &mut fresh, |_| true);
            }
        }
        self.limit_sources(&image, &mut fresh);
        let (sources, placed) = self.placement(self.map.differences(&before).count());
        let (link, file) =
            file::write(name, image.size(), &sources, &placed, (&fresh.pixels, &fresh.shapes));
        self.links.push(link);
        self.last = Some(image);
        file
    }

    /// Gives a cell a known tile from a file that `may_use` allows, or else a new one.
    fn take(
        &mut self,
        image: &Image,
        cell: usize,
        fresh: &mut Fresh,
        may_use: impl Fn(u32) -> bool,
    ) {
        let (bounds, start) = (cell_bounds(image.size(), cell), fresh.pixels.len());
        image.rows_in(bounds).for_each(|row| fresh.pixels.extend_from_slice(row));
        let hash = xxh3_128_with_seed(fresh.pixels[start..].as_flattened(), bounds.width.into());
        if let Some(&tile) = self.known.get(&hash).filter(|tile| may_use(tile.file)) {
            self.map.tiles[cell] = tile;
            return fresh.pixels.truncate(start);
        }
        self.map.tiles[cell] = Tile { file: self.own(), index: fresh.shapes.len() as u32 };
        self.known.insert(hash, self.map.tiles[cell]);
        fresh.shapes.push((bounds.width as usize, fresh.pixels.len() - start));
    }

    /// Stores the tiles of the least used files again, and leaves room for some frames to come.
    fn limit_sources(&mut self, image: &Image, fresh: &mut Fresh) {
        let (own, mut uses) = (self.own(), vec![0; self.links.len() + 1]);
        self.map.tiles.iter().for_each(|tile| uses[tile.file as usize] += 1);
        let mut used: Vec<u32> = (0..own).filter(|&file| uses[file as usize] > 0).collect();
        if used.len() <= MOST_SOURCES {
            return;
        }
        used.sort_by_key(|&file| uses[file as usize]);
        let dropped = &used[..used.len() - MOST_SOURCES * 3 / 4];
        for cell in 0..self.map.tiles.len() {
            if dropped.contains(&self.map.tiles[cell].file) {
                self.take(image, cell, fresh, |file| file == own);
            }
        }
    }

    /// The cells that differ from the base, or all of them once that has cost as much.
    fn placement(&mut self, changed: usize) -> (Vec<Link>, Vec<(usize, Tile)>) {
        let (own, all) = (self.own(), self.map.tiles.len());
        let differing = self
            .base
            .as_ref()
            .map(|(file, map)| (*file, Vec::from_iter(self.map.differences(map))));
        self.repeated +=
            differing.as_ref().map_or(0, |(_, cells)| cells.len().saturating_sub(changed));
        let (mut files, cells) = match differing {
            Some((base, cells)) if self.repeated < all && cells.len() * 2 < all => {
                (vec![base], cells)
            }
            _ => {
                (self.base, self.repeated) = (Some((own, self.map.clone())), 0);
                (Vec::new(), (0..all).collect())
            }
        };
        let mut numbers =
            HashMap::<_, _>::from_iter(files.iter().map(|&base| (base, 1)).chain([(own, 0)]));
        let numbered = |cell: usize| {
            let tile = self.map.tiles[cell];
            let file = *numbers.entry(tile.file).or_insert_with(|| {
                files.push(tile.file);
                files.len() as u32
            });
            (cell, Tile { file, ..tile })
        };
        let placed = cells.into_iter().map(numbered).collect();
        (files.into_iter().map(|file| self.links[file as usize]).collect(), placed)
    }
}
