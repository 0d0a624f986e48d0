//! The test's reads, assertions and sleeps.

use stillframe_core::{races::Role, text::gist};

use super::{layout::Track, pen::Pen};
use crate::{
    model::{Model, Selection, session::ShownSession},
    view::marks::Mark,
};

pub fn draw(pen: &Pen, model: &Model, recording: &ShownSession) {
    let (top, bottom) = (pen.top(Track::Calls) + 4.0, pen.bottom(Track::Calls) - 3.0);
    let calls = &recording.outline.calls;
    let mut drawn_to = f64::NEG_INFINITY;
    for (index, call) in calls.iter().enumerate().take_while(|(_, call)| call.start <= pen.axis.to)
    {
        let (left, right) = (pen.x(call.start), pen.x(call.end).max(pen.x(call.start) + 2.0));
        let mark = Mark::of_call(call, &recording.findings);
        let is_selected = model.place.selection == Some(Selection::Call(index));
        if right < 0.0 || right <= drawn_to && mark.tone == "neutral" && !is_selected {
            continue;
        }
        drawn_to = right + 1.0;
        let colour = if is_selected && mark.tone == "neutral" { "accent" } else { mark.colour() };
        pen.ink(colour, 0.16);
        match call.role {
            Role::Sleep => pen.stripes((left, top), (right, bottom)),
            _ => pen.fill((left, top), (right, bottom)),
        }
        pen.ink(colour, 1.0);
        pen.fill((left, top), (left + 2.0, bottom));
        let room =
            calls.get(index + 1).map_or(pen.width, |next| pen.x(next.start)) - left.max(0.0) - 8.0;
        let label =
            format!("{} {}", call.id.command, gist(call.id.label.as_deref().unwrap_or_default()));
        pen.label(&label, left.max(0.0) + 5.0, f64::midpoint(top, bottom) + 0.5, room);
    }
}

/// The shortest that is within `reach` of `t`.
pub fn at(recording: &ShownSession, t: f64, reach: f64) -> Option<usize> {
    let near = recording
        .outline
        .calls
        .iter()
        .enumerate()
        .filter(|(_, it)| (it.start - reach..=it.end + reach).contains(&t));
    let distance = |start: f64, end: f64| (t - start).abs().max((t - end).abs());
    near.min_by(|a, b| distance(a.1.start, a.1.end).total_cmp(&distance(b.1.start, b.1.end)))
        .map(|it| it.0)
}
