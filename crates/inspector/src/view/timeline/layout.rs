//! Where each track lies, and how its values map to height. Heights are fractions of the whole.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Track {
    Ruler,
    Filmstrip,
    Waits,
    Diff,
    Score,
    Traffic,
    TrafficScore,
}

/// With its share of the height.
const TRACKS: [(Track, f64); 7] = [
    (Track::Ruler, 0.08),
    (Track::Filmstrip, 0.17),
    (Track::Waits, 0.15),
    (Track::Diff, 0.21),
    (Track::Score, 0.12),
    (Track::Traffic, 0.15),
    (Track::TrafficScore, 0.12),
];

/// The diff track is logarithmic, from this percentage to 100.
const LEAST_PERCENT: f64 = 0.004;
/// Traffic is logarithmic too, from 100 B/s to 10 MB/s.
const RATE_DECADES: (f64, f64) = (2.0, 7.0);
/// In a window of ten, no z-score passes 3.
const MOST_Z: f64 = 3.4;

impl Track {
    pub fn all() -> impl Iterator<Item = Self> {
        TRACKS.into_iter().map(|(track, _)| track)
    }

    pub fn at(y: f64) -> Self {
        Self::all().find(|track| y < track.bottom()).unwrap_or(Self::TrafficScore)
    }

    pub fn top(self) -> f64 {
        TRACKS[..self as usize].iter().map(|(_, height)| height).sum()
    }

    pub fn height(self) -> f64 {
        TRACKS[self as usize].1
    }

    pub fn bottom(self) -> f64 {
        self.top() + self.height()
    }

    /// `level` is 0 at the track's foot and 1 at its top.
    pub fn y(self, level: f64) -> f64 {
        self.bottom() - self.height() * level.clamp(0.0, 1.0)
    }

    /// Its name, its unit and what it shows.
    pub fn legend(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Ruler => ("", "", ""),
            Self::Filmstrip => {
                ("Screen", "", "The frames. Stripes mark time of which nothing is known")
            }
            Self::Waits => (
                "Waits",
                "○ poll  ▼ ready",
                "Each wait with its polls, and when the screen was really ready. A dashed wait is a what-if",
            ),
            Self::Diff => (
                "Diff",
                "% of pixels, log",
                "Bars: each frame against the one before, at the size that the rule looks at. Dots: what each poll measured",
            ),
            Self::Score => (
                "Diff z-score",
                "",
                "How a diff compares with the last ten. A wait by z-score calls the screen stable below the line",
            ),
            Self::Traffic => (
                "RX ↑  TX ↓",
                "B/s, log",
                "Received above the line, sent below it. Shaded while a request is in flight",
            ),
            Self::TrafficScore => (
                "RX, TX z-score",
                "",
                "How traffic compares with the recent past. A wait by z-score needs both below the line",
            ),
        }
    }
}

pub fn y_from_percent(percent: f64) -> f64 {
    Track::Diff
        .y((percent / LEAST_PERCENT).log10().max(0.0) / (100.0 / LEAST_PERCENT).log10() * 0.95)
}

pub fn percent_from_y(y: f64) -> f64 {
    let level = (Track::Diff.bottom() - y) / Track::Diff.height() / 0.95;
    LEAST_PERCENT * (100.0 / LEAST_PERCENT).powf(level.clamp(0.0, 1.0))
}

pub fn y_from_z(track: Track, z: f64) -> f64 {
    track.y(0.5 + z.clamp(-3.0, 3.0) / MOST_Z / 2.0)
}

/// `sign` is 1 for bytes received and -1 for bytes sent.
pub fn y_from_rate(rate: f64, sign: f64) -> f64 {
    let level = (rate.log10() - RATE_DECADES.0) / (RATE_DECADES.1 - RATE_DECADES.0);
    Track::Traffic.y(0.5 + sign * if rate > 0.0 { level.clamp(0.06, 1.0) } else { 0.0 } / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dragged_threshold_lands_under_the_pointer() {
        for percent in [0.01, 0.1, 7.0, 100.0] {
            assert!((percent_from_y(y_from_percent(percent)) / percent - 1.0).abs() < 1e-9);
        }
        assert!((Track::TrafficScore.bottom() - 1.0).abs() < 1e-9);
    }
}
