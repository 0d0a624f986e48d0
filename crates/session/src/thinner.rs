//! Bounds the bytes that a recording's frames take, for the recorders and live screens alike.

use stillframe_core::text::{bytes_a_second, clock};

use crate::Record;

const BYTES_A_MS: f64 = 500.0;
/// Page loads and scrolling take less at a stretch. A video takes it in a few seconds.
const BURST_BYTES: f64 = 8e6;
/// Thinning that goes on after a longer pause is said anew.
const PAUSE_MS: f64 = 10_000.0;

struct Held<F> {
    t: f64,
    is_look: bool,
    frame: F,
}

/// Holds each frame until its bytes can be afforded, or a newer one replaces it. So the frame on
/// which a screen comes to rest is never lost.
pub struct Thinner<F> {
    /// When all that was spent will have been earned.
    paid_until: f64,
    held: Option<Held<F>>,
    /// Whether a frame was left out since the last one that was kept.
    is_in_gap: bool,
    thinned_at: Option<f64>,
}

impl<F> Default for Thinner<F> {
    fn default() -> Self {
        Self { paid_until: 0.0, held: None, is_in_gap: false, thinned_at: None }
    }
}

impl<F> Thinner<F> {
    /// Gives the records that say so, if this leaves an earlier frame out.
    pub fn hold(&mut self, t: f64, is_look: bool, frame: F) -> Vec<Record> {
        let Some(Held { t, is_look, .. }) = self.held.replace(Held { t, is_look, frame }) else {
            return Vec::new();
        };
        // Nothing is known between single looks anyway.
        let gap = (!is_look && !self.is_in_gap).then_some(Record::Gap { t });
        self.is_in_gap = true;
        let is_new = self.thinned_at.replace(t).is_none_or(|last| t - last > PAUSE_MS);
        gap.into_iter().chain(is_new.then(|| warning(t))).collect()
    }

    /// The frame to store at `now`. An infinite time gives any that is held.
    pub fn release(&mut self, now: f64) -> Option<F> {
        let held = self.held.take_if(|_| self.paid_until - now <= BURST_BYTES / BYTES_A_MS)?;
        self.is_in_gap = false;
        Some(held.frame)
    }

    pub fn spend(&mut self, t: f64, bytes: usize) {
        self.paid_until = self.paid_until.max(t) + bytes as f64 / BYTES_A_MS;
    }
}

fn warning(t: f64) -> Record {
    let (from, rate) = (clock(t, 1), bytes_a_second(BYTES_A_MS * 1000.0));
    let fact = format!("From {from}, so much kept changing that frames were thinned to {rate}.");
    Record::warning(t, format!("{fact} The screen is unknown between them."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_video_gets_its_burst_then_the_rate_and_keeps_its_last_frame() {
        let (mut thinner, mut kept, mut records) = (Thinner::default(), Vec::new(), Vec::new());
        for t in (0..100_000).step_by(40).map(f64::from) {
            records.extend(thinner.hold(t, false, t));
            if let Some(frame) = thinner.release(t) {
                thinner.spend(t, 1_000_000);
                kept.push(frame);
            }
        }
        assert_eq!(kept.len() as f64 * 1e6, BURST_BYTES + 100_000.0 * BYTES_A_MS);
        assert_eq!(thinner.release(f64::INFINITY), Some(99_960.0));

        let is_gap = |record: &&Record| matches!(record, Record::Gap { .. });
        let gaps: Vec<_> = records.iter().filter(is_gap).filter_map(Record::t).collect();
        assert_eq!(gaps, Vec::from_iter(kept[8..].iter().map(|t| t + 40.0)));
        assert_eq!(records.len(), gaps.len() + 1, "one warning");
    }
}
