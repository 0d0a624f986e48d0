//! Where the screen changes most often.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::meter::Meter;
use crate::{frames::Paused, geometry::Size, pixels::CELL_SIDE, timeline::Timeline};

/// How often each part of the screen changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HeatMap {
    pub screen: Size,
    /// The side of a cell, in pixels of the screen.
    pub cell: u32,
    pub columns: u32,
    pub rows: u32,
    /// Row by row, the number of frames in which the cell changed.
    pub counts: Vec<u32>,
    pub peak: u32,
    /// How many frames were compared.
    pub frames: u32,
}

/// A heat map that keeps its place through a pause.
#[derive(Clone, Debug)]
pub struct HeatSearch {
    frames: Range<usize>,
    pub map: HeatMap,
}

impl HeatSearch {
    /// For the frames after `from`, up to `to`.
    pub fn new(timeline: &Timeline, from: f64, to: f64) -> Self {
        let index = |t: f64| timeline.frames.partition_point(|frame| frame.t <= t);
        let screen = timeline.resolution_at(to);
        let (columns, rows) = (screen.width.div_ceil(CELL_SIDE), screen.height.div_ceil(CELL_SIDE));
        let counts = vec![0; columns as usize * rows as usize];
        let map = HeatMap { screen, cell: CELL_SIDE, columns, rows, counts, peak: 0, frames: 0 };
        Self { frames: index(from)..index(to), map }
    }
}

impl Meter {
    /// Fills in `search.map`.
    pub fn heat_map(&mut self, timeline: &Timeline, search: &mut HeatSearch) -> Result<(), Paused> {
        let map = &mut search.map;
        while !search.frames.is_empty() {
            let index = search.frames.start;
            let is_same_screen = timeline.resolution_at(timeline.frames[index].t) == map.screen;
            if let Some((_, motion)) =
                self.frame_motion(timeline, index)?.filter(|_| is_same_screen)
            {
                map.frames += 1;
                // Strips of a small image are not on the grid, so each cell goes by its centre.
                let cell = |edge: u32, cells: u32| ((edge + CELL_SIDE / 2) / CELL_SIDE).min(cells);
                for strip in &motion.strips {
                    for row in cell(strip.y, map.rows)..cell(strip.bottom(), map.rows) {
                        for column in cell(strip.x, map.columns)..cell(strip.right(), map.columns) {
                            let count = &mut map.counts[(row * map.columns + column) as usize];
                            *count += 1;
                            map.peak = map.peak.max(*count);
                        }
                    }
                }
            }
            self.finish_call();
            search.frames.start += 1;
        }
        Ok(())
    }
}
