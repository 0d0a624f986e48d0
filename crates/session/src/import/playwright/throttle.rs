//! Where Playwright's throttling hides changes.
//!
//! Chromium sends a frame when the page repaints, so no frame means a still screen. Playwright
//! takes them all for a while after each stage of a call. After that it keeps one, and drops those
//! of the next 200 ms, even the last of an animation.

use std::ops::Range;

use crate::{Record, import::tidy};

const UNTHROTTLED_MS: f64 = 500.0;
/// The 200 ms, less the time that a frame takes to reach Playwright.
const HOLD_MS: f64 = 180.0;
/// A frame that follows the hold at once stands for repaints that were dropped.
const THROTTLED_SPACING_MS: Range<f64> = 190.0..300.0;
const REPAINT_MS: f64 = 16.0;

const THROTTLED: &str = "Playwright throttled capture to a frame every 200 ms. Changes between such \
    frames are unseen, and a ready time there can be that far off.";
const STALE: &str = "Motion stopped while capture was throttled, so Playwright may have dropped the \
    finished screen. The picture can be out of date until the next frame.";

/// Gives gaps and warnings, from the sorted times of frames, of the stages of calls, and of inputs.
///
/// Where motion stops during a hold, the screen is known to be still only from the end of it. The
/// last frame is moved there, to stand in for the one that was dropped.
pub fn mark(frames: &mut [f64], stages: &[f64], inputs: &[f64]) -> Vec<Record> {
    let after = |times: &[f64], t| times.get(times.partition_point(|&other| other <= t)).copied();
    let mut gaps: Vec<f64> = Vec::new();
    let (mut first_held, mut first_stale) = (None, None);
    let mut previous = f64::NEG_INFINITY;
    for index in 0..frames.len() {
        let t = frames[index];
        let next = frames.get(index + 1).copied().unwrap_or(f64::INFINITY);
        let stage = stages[..stages.partition_point(|&stage| stage <= t)].last();
        let is_held = stage.is_none_or(|stage| t - stage >= UNTHROTTLED_MS);
        let was_moving = t - previous < THROTTLED_SPACING_MS.end;
        if is_held && THROTTLED_SPACING_MS.contains(&(next - t)) {
            first_held.get_or_insert(t);
            gaps.push(t + REPAINT_MS);
        } else if is_held && was_moving && next - t >= THROTTLED_SPACING_MS.end {
            first_stale.get_or_insert(t);
            if next < after(inputs, t).unwrap_or(f64::INFINITY) {
                // With no input to account for it, what the next frame shows may date from the hold.
                gaps.push(t + REPAINT_MS);
            } else if after(stages, t).is_none_or(|stage| stage > t + HOLD_MS) {
                gaps.pop_if(|gap| *gap > previous);
                gaps.push(t);
                frames[index] = tidy(t + HOLD_MS);
            }
        }
        previous = t;
    }
    let warnings = [(first_held, THROTTLED), (first_stale, STALE)];
    let warnings =
        warnings.into_iter().filter_map(|(t, message)| Some(Record::warning(t?, message)));
    gaps.into_iter().map(|t| Record::Gap { t: tidy(t) }).chain(warnings).collect()
}
