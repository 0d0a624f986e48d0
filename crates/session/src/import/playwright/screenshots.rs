//! For a screenshot, Playwright may resize the page, mask it and stop its animations. The frames
//! from that time do not show what the test's steps did.

use stillframe_core::geometry::Size;

use super::log::Shot;
use crate::playwright::Call;

/// The page gets its size back within this time of the call's end.
const RESTORED_MS: f64 = 500.0;

/// Takes such frames out of the sorted `shots`, all but the first, and gives their times.
pub fn take_staged(
    shots: &mut Vec<&Shot>,
    calls: &[&Call],
    image_size: &dyn Fn(&Shot) -> Option<Size>,
) -> Vec<f64> {
    let taking = calls.iter().filter(|call| call.takes_screenshot());
    let spans: Vec<_> = taking.filter_map(|call| Some((call.part.start, call.end()?))).collect();
    let times: Vec<f64> = shots.iter().map(|shot| shot.t).collect();
    let is_staged = |shot: &mut &Shot| {
        let latest = spans[..spans.partition_point(|span| span.0 <= shot.t)].last();
        let Some(&(_, end)) = latest.filter(|span| shot.t <= span.1 + RESTORED_MS) else {
            return false;
        };
        // With no repaint after it, nothing was put back.
        let next = times.get(times.partition_point(|&t| t <= shot.t));
        shot.t <= end && next.is_some_and(|&next| next <= end + RESTORED_MS)
            || image_size(shot).is_some_and(|size| !size.has_shape_of(shot.viewport))
    };
    shots.extract_if(1.., is_staged).map(|shot| shot.t).collect()
}
