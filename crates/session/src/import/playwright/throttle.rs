//! Where Playwright's throttling hides changes.
//!
//! Chromium sends a frame when the page repaints, so no frame means a still screen. Playwright
//! takes them all for a while after each stage of a call. After that it keeps one, and drops those
//! of the next 200 ms, even the last of an animation.

use std::ops::Range;

use crate::{Record, import::tidy};

const UNTHROTTLED_MS: f64 = 500.0;
/// A frame that follows the hold at once stands for repaints that were dropped.
const THROTTLED_SPACING_MS: Range<f64> = 190.0..300.0;
const REPAINT_MS: f64 = 16.0;

const THROTTLED: &str = "Playwright throttled capture to a frame every 200 ms. Changes between such \
    frames are unseen, and a ready time there can be that far off.";
const STALE: &str = "Motion stopped within 200 ms of this frame, while capture was throttled. \
    Playwright may have dropped the finished screen, so the picture can be out of date until the \
    next frame.";

/// Gaps and warnings, from the sorted times of frames, of the stages of calls, and of inputs.
pub fn records(frames: &[f64], stages: &[f64], inputs: &[f64]) -> Vec<Record> {
    let mut records = Vec::new();
    let (mut first_held, mut first_stale) = (None, None);
    let mut in_motion = false;
    for (index, &t) in frames.iter().enumerate() {
        let stage = stages[..stages.partition_point(|&stage| stage <= t)].last();
        let is_held = stage.is_none_or(|stage| t - stage >= UNTHROTTLED_MS);
        let next = frames.get(index + 1).copied().unwrap_or(f64::INFINITY);
        let gap = Record::Gap { t: tidy(t + REPAINT_MS) };
        if is_held && THROTTLED_SPACING_MS.contains(&(next - t)) {
            first_held.get_or_insert(t);
            records.push(gap);
        } else if is_held && in_motion && next - t >= THROTTLED_SPACING_MS.end {
            first_stale.get_or_insert(t);
            // What the next frame shows may date from the hold, unless an input accounts for it.
            let input = inputs.get(inputs.partition_point(|&input| input <= t));
            if next < input.copied().unwrap_or(f64::INFINITY) {
                records.push(gap);
            }
        }
        in_motion = next - t < THROTTLED_SPACING_MS.end;
    }
    records.extend(first_held.map(|t| Record::warning(t, THROTTLED)));
    records.extend(first_stale.map(|t| Record::warning(t, STALE)));
    records
}
