//! The visible stretch of time, which all tracks share.

/// Positions are fractions of the tracks' width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub from: f64,
    pub to: f64,
}

const SHORTEST_MS: f64 = 20.0;

impl Axis {
    /// All of a recording, once it is [`Self::within`] one.
    pub const ALL: Self = Self { from: 0.0, to: f64::MAX };

    pub fn span(self) -> f64 {
        self.to - self.from
    }

    pub fn x_from_time(self, t: f64) -> f64 {
        (t - self.from) / self.span()
    }

    pub fn time_from_x(self, x: f64) -> f64 {
        self.from + x * self.span()
    }

    pub fn shows(self, t: f64) -> bool {
        (self.from..=self.to).contains(&t)
    }

    pub fn shifted(self, by: f64) -> Self {
        Self { from: self.from + by, to: self.to + by }
    }

    /// `anchor` stays where it is on the screen.
    pub fn zoomed(self, factor: f64, anchor: f64) -> Self {
        let span = (self.span() / factor).max(SHORTEST_MS);
        let from = anchor - self.x_from_time(anchor) * span;
        Self { from, to: from + span }
    }

    /// Moved, and narrowed if need be, to lie between 0 and `end`.
    pub fn within(self, end: f64) -> Self {
        let span = self.span().min(end).max(SHORTEST_MS);
        let from = self.from.min(end - span).max(0.0);
        Self { from, to: from + span }
    }

    /// A round interval that gives at most `count` ticks.
    pub fn tick_interval(self, count: f64) -> f64 {
        let least = self.span() / count.max(1.0);
        let unit = if least > 30_000.0 { 60_000.0 } else { 1.0 };
        if (10_000.0..=30_000.0).contains(&least) {
            return 30_000.0;
        }
        unit * round_up(least / unit).max(1.0)
    }
}

/// The next of 1, 2, 5, 10, 20 and so on.
pub fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|step| step * power)
        .into_iter()
        .find(|&v| v >= value)
        .unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_anchor_in_place() {
        let axis = Axis { from: 1000.0, to: 5000.0 };
        assert_eq!(axis.zoomed(4.0, 2000.0), Axis { from: 1750.0, to: 2750.0 });
    }

    #[test]
    fn the_axis_stays_inside_the_session() {
        let axis = Axis { from: 7000.0, to: 9000.0 };
        assert_eq!(axis.within(8000.0), Axis { from: 6000.0, to: 8000.0 });
        assert_eq!(axis.within(500.0), Axis { from: 0.0, to: 500.0 });
    }

    #[test]
    fn ticks_fall_on_round_times() {
        let interval = |to| Axis { from: 0.0, to }.tick_interval(10.0);
        assert_eq!([8500.0, 150_000.0, 3_600_000.0].map(interval), [1e3, 30e3, 600e3]);
    }
}
