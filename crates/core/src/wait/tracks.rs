//! Measurements along the whole timeline, for its charts.

use std::{ops::Range, rc::Rc};

use serde::{Deserialize, Serialize};

use super::{
    analyser::Analyser,
    meter::{Lens, Motion},
    movers::{BURST_GAP_MS, Carets, is_small},
    settings::Settings,
    stats::{ZWindow, median},
};
use crate::{
    frames::Paused,
    geometry::{Rect, Size},
    pixels::CELL_SIDE,
    timeline::{Frame, NetworkSample, Timeline},
};

/// How far back to look for a frame of the same source.
const MOST_FRAMES_BETWEEN: usize = 4096;
/// A change after this much stillness starts a new burst.
const BURST_PAUSE_MS: f64 = 1000.0;
const SLOWEST_TICK_MS: f64 = 2200.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FrameState {
    Compared,
    /// There is no earlier readable frame of its source.
    First,
    Broken,
    Resized,
}

/// A frame against the last readable one of its source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameDiff {
    pub state: FrameState,
    /// The index of the frame that it was compared with.
    pub previous: Option<usize>,
    /// As the SDK would measure it. `None` unless it was compared.
    pub percent: Option<f64>,
    /// Everything that changed, at full size and however faintly, in pixels of the screen.
    pub regions: Vec<Rect>,
    pub pixels: u64,
}

/// The traffic from `from` until `t`. There was none between the previous point and `from`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrafficPoint {
    pub from: f64,
    pub t: f64,
    /// Bytes a second.
    pub rx: f64,
    pub tx: Option<f64>,
    pub rx_z: f64,
    pub tx_z: Option<f64>,
    pub pending: Option<u32>,
}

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

/// A run of changes that may be a step, in a recording with no actions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Burst {
    /// Where to put its action: at its first change.
    pub t: f64,
    pub end: f64,
    pub region: Rect,
}

/// A walk over frames that keeps its place through a pause.
#[derive(Clone, Debug, Default)]
pub struct BurstSearch {
    next_frame: usize,
    carets: Carets,
    /// What changed lately, to tell a clock or a video from something new.
    recent: Vec<(f64, Rect)>,
    pub bursts: Vec<Burst>,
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

impl Analyser {
    fn previous_frame(
        &mut self,
        timeline: &Timeline,
        index: usize,
    ) -> Result<Option<usize>, Paused> {
        for earlier in (index.saturating_sub(MOST_FRAMES_BETWEEN)..index).rev() {
            let frame = &timeline.frames[earlier];
            if frame.source == timeline.frames[index].source
                && self.meter.is_readable(frame.image)?
            {
                return Ok(Some(earlier));
            }
        }
        Ok(None)
    }

    fn frame_motion(
        &mut self,
        timeline: &Timeline,
        index: usize,
    ) -> Result<Option<(usize, Rc<Motion>)>, Paused> {
        let Some(previous) = self.previous_frame(timeline, index)? else { return Ok(None) };
        let (a, b): (Frame, Frame) = (timeline.frames[previous], timeline.frames[index]);
        let screen = timeline.resolution_at(b.t);
        let motion = self.meter.motion(a.image, b.image, a.lossy || b.lossy, screen)?;
        Ok(motion.map(|motion| (previous, motion)))
    }

    /// Of the settings, only the scale, the pixel threshold and the ignore regions matter.
    pub fn frame_diff(
        &mut self,
        timeline: &Timeline,
        index: usize,
        settings: &Settings,
    ) -> Result<FrameDiff, Paused> {
        let frame = timeline.frames[index];
        let state = match self.meter.is_readable(frame.image)? {
            true => FrameState::First,
            false => FrameState::Broken,
        };
        let mut diff =
            FrameDiff { state, previous: None, percent: None, regions: Vec::new(), pixels: 0 };
        if let Some((previous, motion)) = self.frame_motion(timeline, index)? {
            diff.previous = Some(previous);
            diff.regions = motion.regions.iter().map(|region| region.bounds).collect();
            diff.pixels = motion.regions.iter().map(|region| region.pixels).sum();
            diff.state = if motion.resized { FrameState::Resized } else { FrameState::Compared };
            if !motion.resized {
                let screen = timeline.resolution_at(frame.t);
                let lens = Lens::new(&settings.testdriver, &settings.ignore, screen);
                diff.percent =
                    self.meter.percent(timeline.frames[previous].image, frame.image, &lens)?;
            }
        }
        self.meter.finish_call();
        Ok(diff)
    }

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
            self.meter.finish_call();
            search.frames.start += 1;
        }
        Ok(())
    }

    /// Adds to `search.bursts`, up to the timeline's last frame.
    pub fn find_bursts(
        &mut self,
        timeline: &Timeline,
        search: &mut BurstSearch,
    ) -> Result<(), Paused> {
        while let Some(&Frame { t, .. }) = timeline.frames.get(search.next_frame) {
            if let Some((_, motion)) = self.frame_motion(timeline, search.next_frame)? {
                for region in &motion.regions {
                    if !search.carets.is_caret(t, region.bounds, motion.grain) {
                        search.add(t, region.bounds, timeline.resolution_at(t));
                    }
                }
            }
            self.meter.finish_call();
            search.next_frame += 1;
        }
        Ok(())
    }
}

impl BurstSearch {
    fn add(&mut self, t: f64, region: Rect, screen: Size) {
        let is_alike = |other: Rect| {
            other.grown(8).intersection(region).is_some()
                && region.area() <= other.grown(8).area() * 3
                && other.area() <= region.grown(8).area() * 3
        };
        // A small thing that changes again is a clock. A large one must not have paused.
        let memory_ms = if is_small(region, screen) { SLOWEST_TICK_MS } else { BURST_GAP_MS };
        self.recent.retain(|(then, _)| t - then <= SLOWEST_TICK_MS);
        let mut earlier =
            self.recent.iter().filter(|&&(then, _)| then < t && t - then <= memory_ms);
        let is_repeat = earlier.any(|&(_, other)| is_alike(other));
        self.recent.push((t, region));

        let pause = self.bursts.last().map_or(f64::INFINITY, |burst| t - burst.end);
        match self.bursts.last_mut() {
            Some(first_tick) if is_repeat && pause > BURST_GAP_MS => {
                if first_tick.t == first_tick.end
                    && pause <= memory_ms
                    && is_alike(first_tick.region)
                {
                    self.bursts.pop();
                }
            }
            // Repeats keep a burst open only for a while, or a video would never end it.
            Some(burst) if is_repeat && t - burst.t > 4.0 * BURST_PAUSE_MS => {}
            Some(burst) if pause <= BURST_PAUSE_MS => {
                (burst.end, burst.region) = (t, burst.region.union(region));
            }
            _ if is_repeat => {}
            _ => self.bursts.push(Burst { t, end: t, region }),
        }
    }
}

/// The z-score of each value within the `window` values that end with it, as the SDK scores diffs.
pub fn z_scores(values: impl IntoIterator<Item = f64>, window: u32) -> Vec<f64> {
    let mut window = ZWindow::new(window);
    values.into_iter().map(|value| window.push(value)).collect()
}

/// How long the bytes of one sample usually took.
fn sampling_interval(samples: &[NetworkSample]) -> f64 {
    const MOMENT_MS: f64 = 50.0;
    let gaps = samples.windows(2).map(|pair| pair[1].t - pair[0].t);
    let usual = median(gaps.filter(|&gap| gap > 0.0)).unwrap_or(0.0);
    // A source that follows requests and seldom repeats itself reports each change as it comes.
    let state = |sample: &NetworkSample| (sample.rx, sample.tx, sample.pending);
    let repeats = samples.windows(2).filter(|pair| state(&pair[0]) == state(&pair[1])).count();
    let is_pushed =
        samples.iter().all(|sample| sample.pending.is_some()) && repeats * 4 < samples.len();
    if is_pushed { usual.min(MOMENT_MS) } else { usual }
}

/// A point for each network sample.
pub fn traffic_track(timeline: &Timeline, settings: &Settings) -> Vec<TrafficPoint> {
    let window = || ZWindow::new(settings.testdriver.network_window);
    let (mut rx_window, mut tx_window) = (window(), window());
    let mut points = Vec::with_capacity(timeline.network.len());
    let Some(mut before) = timeline.network.first() else { return points };
    let usual_gap = sampling_interval(&timeline.network);
    for now in &timeline.network {
        if now.t == before.t && !points.is_empty() {
            continue;
        }
        // Totals hold until the next sample, so bytes after a long silence came just now.
        let from = if now.t - before.t > usual_gap * 3.0 { now.t - usual_gap } else { before.t };
        let rate = |bytes: f64| bytes.max(0.0) * 1000.0 / (now.t - from).max(1.0);
        let rx = rate(now.rx - before.rx);
        let tx = now.tx.map(|tx| rate(tx - before.tx.unwrap_or(tx)));
        let (rx_z, tx_z) = (rx_window.push(rx), tx.map(|tx| tx_window.push(tx)));
        points.push(TrafficPoint { from, t: now.t, rx, tx, rx_z, tx_z, pending: now.pending });
        before = now;
    }
    points
}
