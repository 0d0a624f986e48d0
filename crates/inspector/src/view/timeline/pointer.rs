//! The pointer and the wheel on the tracks.

use web_sys::{MouseEvent, PointerEvent, WheelEvent};

use super::layout::{Track, percent_from_y};
use crate::{
    browser::{box_around, fractions},
    model::{Model, Selection, stage::View},
    store::{drag, update},
};

const AREA: &str = ".track-area";
/// How near, in pixels, a click must come to a poll or a lookup.
const REACH: f64 = 7.0;

pub fn hover(model: &mut Model, event: MouseEvent) {
    model.hover = box_around(&event, AREA)
        .filter(|_| event.buttons() == 0)
        .map(|area| fractions(&event, &area).0);
}

pub fn wheel(event: &WheelEvent) {
    let Some(area) = box_around(event, AREA) else { return };
    event.prevent_default();
    let (across, down) = if event.shift_key() {
        (event.delta_x() + event.delta_y(), 0.0)
    } else {
        (event.delta_x(), event.delta_y())
    };
    update(|model| {
        let axis = model.axis();
        if across.abs() > down.abs() {
            model.pan_to(axis.shifted(across / area.width() * axis.span()));
        } else {
            model.zoom_by((-down / 250.0).exp2(), axis.time_from_x(fractions(event, &area).0));
        }
    });
}

pub fn press(model: &mut Model, event: PointerEvent) {
    let Some(area) = box_around(&event, AREA) else { return };
    let (axis, (x, y)) = (model.axis(), fractions(&event, &area));
    let (t, reach) = (axis.time_from_x(x), REACH / area.width() * axis.span());
    let time = move |event: &PointerEvent| axis.time_from_x(fractions(event, &area).0);
    model.hover = None;
    if event.shift_key() {
        model.range = None;
        drag(move |model, event, is_last| {
            model.range = Some((t.min(time(event)), t.max(time(event))))
                .filter(|(from, to)| to - from > reach);
            if is_last && model.range.is_some() {
                model.stage.view = View::Motion;
            }
        });
    } else if Track::at(y) == Track::Ruler || event.button() == 1 {
        drag(move |model, event, is_last| match t - time(event) {
            moved if moved.abs() < reach / 2.0 && is_last && model.axis() == axis => model.seek(t),
            moved => model.pan_to(axis.shifted(moved)),
        });
    } else if Track::at(y) != Track::Waits || !pick(model, t, reach) {
        model.seek(t);
        drag(move |model, event, _| model.seek(time(event).clamp(axis.from, axis.to)));
    }
}

pub fn resize(_: &mut Model, event: PointerEvent) {
    const LEAST_HEIGHT: f64 = 220.0;
    let Some(page) = box_around(&event, ".app") else { return };
    drag(move |model, event, _| {
        let height = page.bottom() - f64::from(event.client_y());
        model.timeline_height = Some(height.min(page.height() * 0.6).max(LEAST_HEIGHT));
    });
}

/// Selects the poll, the lookup or the wait at `t`, and says whether there was one.
fn pick(model: &mut Model, t: f64, reach: f64) -> bool {
    let Some(recording) = &model.recording else { return false };
    let polls = recording.results.iter().flatten().flat_map(|result| {
        result
            .shown
            .polls
            .iter()
            .enumerate()
            .map(|(poll, row)| (row.t, Selection::Step(result.step), Some(poll)))
    });
    let lookups =
        recording.lookups.iter().map(|lookup| (lookup.t, Selection::Lookup(lookup.index), None));
    let near = polls.chain(lookups).filter(|(at, ..)| (at - t).abs() <= reach);
    let covers = |step: &usize| {
        recording.stretch(*step).is_some_and(|(from, to)| (from - reach..=to + reach).contains(&t))
    };
    match (
        near.min_by(|a, b| (a.0 - t).abs().total_cmp(&(b.0 - t).abs())),
        (0..recording.results.len()).rfind(covers),
    ) {
        (Some((_, Selection::Step(step), Some(poll))), _) => model.choose_poll(step, poll),
        (Some((_, lookup, _)), _) => model.choose(lookup),
        (None, Some(step)) => model.choose(Selection::Step(step)),
        (None, None) => return false,
    }
    true
}

/// Moves the line for a change, the line for stability, or both.
pub fn drag_threshold(event: &PointerEvent, change: bool, stable: bool) {
    event.stop_propagation();
    let Some(area) = box_around(event, AREA) else { return };
    drag(move |model, event, is_last| {
        let exact = percent_from_y(fractions(event, &area).1);
        let per_unit = if exact < 0.1 {
            1000.0
        } else if exact < 1.0 {
            100.0
        } else {
            10.0
        };
        let (percent, rule) =
            ((exact * per_unit).round() / per_unit, &mut model.tuning.settings.testdriver);
        rule.change_percent = if change { percent } else { rule.change_percent };
        rule.stable_percent = if stable { percent } else { rule.stable_percent };
        model.hover = None;
        if is_last {
            model.tuning.commit();
        }
    });
}
