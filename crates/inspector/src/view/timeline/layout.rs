//! Which tracks there are, where each lies, and how its values map to height. Heights are fractions
//! of the whole.

use crate::model::{Model, session::ShownSession};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Track {
    Ruler,
    Filmstrip,
    Waits,
    Calls,
    Requests,
    Diff,
    Score,
    Traffic,
    TrafficScore,
}

/// With its natural height in pixels.
const TRACKS: [(Track, f64); 9] = [
    (Track::Ruler, 20.0),
    (Track::Filmstrip, 42.0),
    (Track::Waits, 38.0),
    (Track::Calls, 22.0),
    (Track::Requests, 54.0),
    (Track::Diff, 48.0),
    (Track::Score, 30.0),
    (Track::Traffic, 38.0),
    (Track::TrafficScore, 30.0),
];

/// The diff track is logarithmic, from this percentage to 100.
const LEAST_PERCENT: f64 = 0.004;
/// Traffic is logarithmic too, from 100 B/s to 10 MB/s.
const RATE_DECADES: (f64, f64) = (2.0, 7.0);
/// In a window of ten, no z-score passes 3.
const MOST_Z: f64 = 3.4;

impl Track {
    /// Its name, and what it shows.
    pub fn legend(self) -> (&'static str, &'static str) {
        match self {
            Self::Ruler => ("", ""),
            Self::Filmstrip => {
                ("Screen", "The frames. Stripes mark time of which nothing is known")
            }
            Self::Waits => (
                "Waits",
                "Each wait with its polls (○), and when the screen was really ready (▼). A dashed wait is a what-if",
            ),
            Self::Calls => {
                ("Reads, sleeps", "The test's reads, assertions and waits. Sleeps are striped")
            }
            Self::Requests => ("Requests", "Each request, pale until its answer began"),
            Self::Diff => (
                "Diff",
                "Bars: each frame against the one before, at the size that the rule looks at. Dots: what each poll measured",
            ),
            Self::Score => (
                "Diff z-score",
                "How a diff compares with the last ten. A wait by z-score calls the screen stable below the line",
            ),
            Self::Traffic => (
                "RX ↑  TX ↓",
                "Bytes a second, received above the line and sent below it. Shaded while a request is in flight",
            ),
            Self::TrafficScore => (
                "RX, TX z-score",
                "How traffic compares with the recent past. A wait by z-score needs both below the line",
            ),
        }
    }
}

/// A value on a track's axis.
pub struct Tick {
    pub y: f64,
    pub label: &'static str,
    /// There is room for it only on a tall timeline.
    pub is_fine: bool,
}

/// The natural height of each track, which is 0 for one that is left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout([f64; TRACKS.len()]);

impl Layout {
    pub fn of(model: &Model, recording: &ShownSession) -> Self {
        let is_shown = |track| match track {
            Track::Calls => !recording.outline.calls.is_empty(),
            // A live screen must not move under the pointer when its first request comes.
            Track::Requests => !recording.outline.requests.is_empty() || model.is_growing(),
            Track::Score | Track::TrafficScore => model.shows_rule(),
            _ => true,
        };
        Self(TRACKS.map(|(track, height)| if is_shown(track) { height } else { 0.0 }))
    }

    pub fn natural_height(&self) -> f64 {
        self.0.iter().sum()
    }

    pub fn has(&self, track: Track) -> bool {
        self.0[track as usize] > 0.0
    }

    pub fn tracks(&self) -> impl Iterator<Item = Track> {
        TRACKS.into_iter().map(|(track, _)| track).filter(|&track| self.has(track))
    }

    pub fn track_at(&self, y: f64) -> Track {
        self.tracks().find(|&track| y < self.bottom(track)).unwrap_or(Track::Traffic)
    }

    pub fn top(&self, track: Track) -> f64 {
        self.0[..track as usize].iter().sum::<f64>() / self.natural_height()
    }

    pub fn height(&self, track: Track) -> f64 {
        self.0[track as usize] / self.natural_height()
    }

    pub fn bottom(&self, track: Track) -> f64 {
        self.top(track) + self.height(track)
    }

    /// `level` is 0 at the track's foot and 1 at its top.
    pub fn y(&self, track: Track, level: f64) -> f64 {
        self.bottom(track) - self.height(track) * level.clamp(0.0, 1.0)
    }

    /// The CSS that puts an element on a track.
    pub fn style(&self, track: Track) -> String {
        format!("top:{:.3}%;height:{:.3}%", self.top(track) * 100.0, self.height(track) * 100.0)
    }

    pub fn y_from_percent(&self, percent: f64) -> f64 {
        let level = (percent / LEAST_PERCENT).log10().max(0.0) / (100.0 / LEAST_PERCENT).log10();
        self.y(Track::Diff, level * 0.95)
    }

    pub fn percent_from_y(&self, y: f64) -> f64 {
        let level = (self.bottom(Track::Diff) - y) / self.height(Track::Diff) / 0.95;
        LEAST_PERCENT * (100.0 / LEAST_PERCENT).powf(level.clamp(0.0, 1.0))
    }

    pub fn y_from_z(&self, track: Track, z: f64) -> f64 {
        self.y(track, 0.5 + z.clamp(-3.0, 3.0) / MOST_Z / 2.0)
    }

    /// `sign` is 1 for bytes received and -1 for bytes sent.
    pub fn y_from_rate(&self, rate: f64, sign: f64) -> f64 {
        let level = (rate.log10() - RATE_DECADES.0) / (RATE_DECADES.1 - RATE_DECADES.0);
        let level = if rate > 0.0 { level.clamp(0.06, 1.0) } else { 0.0 };
        self.y(Track::Traffic, 0.5 + sign * level / 2.0)
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let tick = |y, label, is_fine| Tick { y, label, is_fine };
        let percents = [
            (0.01, "0.01 %", true),
            (0.1, "0.1 %", false),
            (1.0, "1 %", false),
            (10.0, "10 %", false),
        ];
        let mut ticks = Vec::from(
            percents.map(|(at, label, is_fine)| tick(self.y_from_percent(at), label, is_fine)),
        );
        for (rate, label, is_fine) in [(1e5, "100 kB/s", false), (1e3, "1 kB/s", true)] {
            ticks
                .extend([1.0, -1.0].map(|sign| tick(self.y_from_rate(rate, sign), label, is_fine)));
        }
        for track in [Track::Score, Track::TrafficScore].into_iter().filter(|&it| self.has(it)) {
            let scores = [(2.0, "2", false), (0.0, "0", true), (-2.0, "−2", false)];
            ticks.extend(
                scores.map(|(z, label, is_fine)| tick(self.y_from_z(track, z), label, is_fine)),
            );
        }
        ticks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dragged_threshold_lands_under_the_pointer() {
        let layout = Layout(TRACKS.map(|(_, height)| height));
        for percent in [0.01, 0.1, 7.0, 100.0] {
            assert!(
                (layout.percent_from_y(layout.y_from_percent(percent)) / percent - 1.0).abs()
                    < 1e-9
            );
        }
        assert!((layout.bottom(Track::TrafficScore) - 1.0).abs() < 1e-9);
    }
}
