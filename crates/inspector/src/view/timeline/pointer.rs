//! The pointer and the wheel on the tracks.

use std::cell::Cell;

use web_sys::{DomRect, MouseEvent, PointerEvent, WheelEvent};

use super::{
    calls,
    layout::{Layout, Track},
    polls::{self, REACH},
    thresholds,
};
use crate::{
    browser::{box_around, fractions},
    model::{Hover, Model, Selection, stage::View},
    store::{drag, update},
};

const AREA: &str = ".track-area";
/// A pointer that moves fewer pixels than this has clicked.
const LEAST_DRAG: f64 = 4.0;

fn pointer(event: &MouseEvent, area: &DomRect) -> Hover {
    let (x, y) = fractions(event, area);
    Hover { x, y, size: (area.width(), area.height()) }
}

pub fn hover(model: &mut Model, event: MouseEvent) {
    model.hover = box_around(&event, AREA)
        .filter(|_| event.buttons() == 0)
        .map(|area| pointer(&event, &area));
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
    let Some((area, recording)) = box_around(&event, AREA).zip(model.recording.as_ref()) else {
        return;
    };
    let (axis, layout, from) = (model.axis(), Layout::of(model, recording), pointer(&event, &area));
    let (t, reach) = (axis.time_from_x(from.x), REACH / area.width() * axis.span());
    if !event.shift_key() && event.button() != 1 && layout.track_at(from.y) != Track::Ruler {
        return click_or_drag(model, layout, area, from);
    }
    let time = move |event: &PointerEvent| axis.time_from_x(fractions(event, &area).0);
    model.hover = None;
    if event.shift_key() {
        model.place.range = None;
        drag(move |model, event, is_last| {
            model.place.range = Some((t.min(time(event)), t.max(time(event))))
                .filter(|(from, to)| to - from > reach);
            if is_last && model.place.range.is_some() {
                model.place.view = View::Motion;
            }
        });
    } else {
        drag(move |model, event, is_last| match t - time(event) {
            moved if moved.abs() < reach / 2.0 && is_last && model.axis() == axis => model.seek(t),
            moved => model.pan_to(axis.shifted(moved)),
        });
    }
}

/// A drag moves the playhead, unless it sets off up or down from a threshold's line.
fn click_or_drag(model: &mut Model, layout: Layout, area: DomRect, from: Hover) {
    let (axis, line) = (model.axis(), thresholds::pointed_at(model, &layout, from));
    model.hover = None;
    if line.is_none() {
        click(model, &layout, from);
    }
    let is_vertical = Cell::new(None);
    drag(move |model, event, is_last| {
        let to = pointer(event, &area);
        let (across, down) = ((to.x - from.x).abs() * to.size.0, (to.y - from.y).abs() * to.size.1);
        is_vertical
            .set(is_vertical.get().or((across.max(down) >= LEAST_DRAG).then_some(down > across)));
        match (is_vertical.get(), line) {
            (Some(true), Some(line)) => line.move_to(model, layout.percent_from_y(to.y)),
            (Some(_), _) => model.seek(axis.time_from_x(to.x.clamp(0.0, 1.0))),
            (None, Some(_)) if is_last => click(model, &layout, from),
            (None, _) => {}
        }
        if is_last {
            model.commit();
        }
    });
}

/// Selects what is at the pointer, or else moves the playhead there.
fn click(model: &mut Model, layout: &Layout, at: Hover) {
    if let Some((step, poll, _)) = polls::pointed_at(model, layout, at) {
        return model.choose_poll(step, poll);
    }
    let (Some(recording), axis) = (&model.recording, model.axis()) else { return };
    let (t, reach) = (axis.time_from_x(at.x), REACH / at.size.0 * axis.span());
    let entry = match layout.track_at(at.y) {
        Track::Calls => calls::at(recording, t, reach).map(Selection::Call),
        Track::Waits => {
            let lookups = recording.lookups.iter().filter(|lookup| (lookup.t - t).abs() <= reach);
            let lookup = lookups.min_by(|a, b| (a.t - t).abs().total_cmp(&(b.t - t).abs()));
            let covers = |step: &usize| {
                recording
                    .stretch(*step)
                    .is_some_and(|(from, to)| (from - reach..=to + reach).contains(&t))
            };
            let step = (0..recording.results.len()).rfind(covers).map(Selection::Step);
            lookup.map(|it| Selection::Lookup(it.index)).or(step)
        }
        _ => None,
    };
    match entry {
        Some(entry) => model.choose(entry),
        None => model.seek(t),
    }
}
