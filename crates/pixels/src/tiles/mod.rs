//! A frame as a grid of tiles, of which only those are stored that no earlier frame had.
//!
//! `docs/session-format.md` has the layout of a file.

mod encoder;
mod file;
mod map;
mod packing;
#[cfg(test)]
mod tests;
mod wire;

pub(crate) use self::file::MARK;
pub use self::{
    encoder::Encoder,
    file::{Head, Link, TileFile},
    map::{Tile, TileMap},
};
