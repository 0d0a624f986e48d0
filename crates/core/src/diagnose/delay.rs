//! A what-if in which the app answers later or sooner has a clock of its own.

use serde::{Deserialize, Serialize};

/// It stretches the whole response, so a spinner keeps turning through it. Times count from the
/// action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Delay {
    response_ms: f64,
    pub by_ms: f64,
}

impl Delay {
    /// A response cannot come sooner than at once, nor later where there is none.
    pub fn new(response_ms: f64, wanted_ms: f64) -> Self {
        let by_ms = if response_ms > 0.0 { wanted_ms.max(-response_ms) } else { 0.0 };
        Self { response_ms, by_ms }
    }

    /// The moment of the footage that the delayed app shows at `elapsed`.
    pub fn on_footage(self, elapsed: f64) -> f64 {
        let reverse = Self { response_ms: self.response_ms + self.by_ms, by_ms: -self.by_ms };
        reverse.elapsed(elapsed)
    }

    /// When the delayed app shows a moment of the footage.
    pub fn elapsed(self, footage_ms: f64) -> f64 {
        match footage_ms {
            _ if self.by_ms == 0.0 => footage_ms,
            _ if footage_ms >= self.response_ms => footage_ms + self.by_ms,
            _ => footage_ms * (self.response_ms + self.by_ms) / self.response_ms,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_clocks_map_onto_each_other() {
        for by_ms in [-1500.0, 0.0, 2000.0] {
            let delay = Delay::new(2000.0, by_ms);
            assert_eq!(delay.elapsed(2000.0), 2000.0 + by_ms);
            for t in [0.0, 500.0, 2000.0, 9000.0] {
                assert_eq!(delay.on_footage(delay.elapsed(t)), t);
            }
        }
    }
}
