//! The SDK's arithmetic, down to its rounding.

use std::collections::VecDeque;

/// The last few values, for the z-score of the newest.
#[derive(Clone, Debug)]
pub(crate) struct ZWindow {
    values: VecDeque<f64>,
    length: usize,
}

impl ZWindow {
    pub fn new(length: u32) -> Self {
        Self { values: VecDeque::new(), length: length.max(1) as usize }
    }

    /// Adds a value and gives its z-score, which is 0 where all values are equal.
    pub fn push(&mut self, value: f64) -> f64 {
        if self.values.len() == self.length {
            self.values.pop_front();
        }
        self.values.push_back(value);
        // Summed oldest first, as the SDK does: three diffs of 0.1 then score below 0.
        let count = self.values.len() as f64;
        let mean = self.values.iter().sum::<f64>() / count;
        let squares: f64 = self.values.iter().map(|value| (value - mean) * (value - mean)).sum();
        let deviation = (squares / count).sqrt();
        if deviation == 0.0 { 0.0 } else { (value - mean) / deviation }
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }
}

/// The z-score of each value within the `window` values that end with it, as the SDK scores diffs.
pub fn z_scores(values: impl IntoIterator<Item = f64>, window: u32) -> Vec<f64> {
    let mut window = ZWindow::new(window);
    values.into_iter().map(|value| window.push(value)).collect()
}

/// JavaScript's `toFixed`, which rounds an exact tie up where Rust rounds it to even.
pub(crate) fn to_fixed(value: f64, digits: usize) -> String {
    let is_tie = (value * f64::from(2 << digits)) % 2.0 == 1.0;
    format!("{:.digits$}", if is_tie { value.next_up() } else { value })
}

pub(crate) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len().checked_sub(1)? / 2).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_as_javascript_does() {
        let rounded = [0.125, 0.375, 1.005, 0.25, 0.0].map(|value| to_fixed(value, 2));
        assert_eq!(rounded, ["0.13", "0.38", "1.00", "0.25", "0.00"]);
        assert_eq!(to_fixed(0.25, 1), "0.3");
    }

    #[test]
    fn three_diffs_of_a_tenth_score_below_zero() {
        let mut window = ZWindow::new(10);
        assert_eq!([window.push(0.1), window.push(0.1)], [0.0, 0.0]);
        assert!(window.push(0.1) < 0.0);
    }
}
