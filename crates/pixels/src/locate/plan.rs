//! How to cut a correlation into transforms at the least cost.
//!
//! A term is one piece of the crop along one colour axis. Pixels are real, so a transform has room
//! for two things, as its real and its imaginary part: two tiles of the screen, or two terms.

use crate::geometry::Size;

/// So many transforms of terms are summed before one is undone. It bounds the memory.
pub const BATCH: usize = 3;
const LONGEST_SIDE: u32 = 2048;
/// Smaller pieces never pay.
const SHORTEST_PIECE: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub tile: Size,
    pub piece: Size,
    /// To a transform: 1 or 2.
    pub terms: usize,
}

/// A plan in one direction.
#[derive(Clone, Copy)]
struct Cut {
    tile: u32,
    piece: u32,
    tiles: u64,
    pieces: u64,
}

fn cuts(crop: u32, places: u32) -> Vec<Cut> {
    let sides = (4..=11)
        .flat_map(|power| [1 << power, 3 << power])
        .filter(|side| (32..=LONGEST_SIDE).contains(side));
    let fewest = crop.div_ceil(LONGEST_SIDE / 2);
    let counts = (1..fewest + 8).filter(|&count| count == 1 || crop / count >= SHORTEST_PIECE);
    let cut = |tile: u32, piece: u32| {
        let tiles = places.div_ceil(tile.checked_sub(piece)? + 1).into();
        Some(Cut { tile, piece, tiles, pieces: crop.div_ceil(piece).into() })
    };
    counts
        .flat_map(|count| sides.clone().filter_map(move |side| cut(side, crop.div_ceil(count))))
        .collect()
}

impl Plan {
    pub fn cheapest(crop: Size, places: Size, axes: usize) -> Self {
        let (across, down) = (cuts(crop.width, places.width), cuts(crop.height, places.height));
        let both = across.iter().flat_map(|across| down.iter().map(move |down| (across, down)));
        let costed = both.flat_map(|(across, down)| {
            [1, 2].map(|terms| {
                let plan = Self {
                    tile: Size::new(across.tile, down.tile),
                    piece: Size::new(across.piece, down.piece),
                    terms,
                };
                (
                    plan.cost(across.tiles * down.tiles, across.pieces * down.pieces * axes as u64),
                    plan,
                )
            })
        });
        costed.min_by_key(|&(cost, _)| cost).expect("a piece fits the largest tile").1
    }

    /// To a transform.
    pub fn tiles(self) -> usize {
        3 - self.terms
    }

    /// How many places one tile gives.
    pub fn step(self) -> Size {
        Size::new(self.tile.width - self.piece.width + 1, self.tile.height - self.piece.height + 1)
    }

    fn cost(self, tiles: u64, terms: u64) -> u64 {
        let (tiles, terms) =
            (tiles.div_ceil(self.tiles() as u64), terms.div_ceil(self.terms as u64));
        let transforms = terms * (tiles + 1) + terms.div_ceil(BATCH as u64) * tiles;
        // Beyond the arithmetic, a tile costs more once it no longer fits the cache.
        let (area, stages) = (self.tile.area(), self.tile.area().next_power_of_two().ilog2());
        transforms * area * u64::from(stages + 6 + 2 * stages.saturating_sub(16))
    }
}
