//! The waits with their polls, and the lookups between them.

use stillframe_core::text::gist;
use stillframe_messages::StepResult;

use super::{layout::Track, pen::Pen, polls};
use crate::{
    model::{Model, Selection, session::ShownSession},
    view::marks::Mark,
};

/// The level in the track at which the waits run; their names are above.
pub const LEVEL: f64 = 0.28;

pub fn selection(pen: &Pen, model: &Model, recording: &ShownSession) {
    if let Some((from, to)) = model.place.selection.and_then(|entry| recording.span(entry)) {
        pen.ink("accent", 0.06);
        pen.fill((pen.x(from), pen.top(Track::Waits)), (pen.x(to), pen.height));
    }
}

pub fn draw(pen: &Pen, model: &Model, recording: &ShownSession) {
    let y = pen.y(pen.layout.y(Track::Waits, LEVEL)).round();
    let diamond = |x: f64, r: f64| [(x - r, y), (x, y - r), (x + r, y), (x, y + r)];
    pen.ink("muted", 0.6);
    recording
        .bursts
        .iter()
        .filter(|&&t| pen.axis.shows(t))
        .for_each(|&t| pen.shape(&diamond(pen.x(t), 4.0)));

    let steps = &recording.outline.steps;
    // A wait that began out of sight may still reach in.
    let first = steps.partition_point(|step| step.t < pen.axis.from).saturating_sub(3);
    for (index, step) in
        steps.iter().enumerate().skip(first).take_while(|(_, step)| step.t <= pen.axis.to)
    {
        if recording.stretch(index).is_some_and(|(_, until)| until < pen.axis.from) {
            continue;
        }
        let (left, result) = (pen.x(step.t), recording.result(index));
        let room =
            steps.get(index + 1).map_or(pen.width, |next| pen.x(next.t)) - left.max(0.0) - 10.0;
        let mark = match result {
            _ if model.is_waiting(index) => Mark::WAITING,
            Some(result) => Mark::of_step(result, &recording.findings),
            None => Mark::PENDING,
        };
        let colour = mark.colour();
        pen.ink(colour, 1.0);
        if room < 4.0 {
            let reach = if matches!(mark.tone, "bad" | "stuck" | "warn") { 16.0 } else { 0.0 };
            pen.fill((left, y - 3.0 - reach), (left, y + 4.0));
            continue;
        }
        pen.fill((left, pen.top(Track::Waits) + 4.0), (left, y + 5.0));
        let name = if step.label.is_empty() { step.command.clone() } else { gist(&step.label) };
        pen.label(
            &format!("{name} · {}", mark.word),
            left.max(0.0) + 5.0,
            pen.y(pen.layout.y(Track::Waits, 0.73)),
            room,
        );
        if let Some(result) = result {
            wait(pen, model, step.t, result, colour);
        }
    }
    let mut drawn_to = f64::NEG_INFINITY;
    for lookup in recording.lookups.iter().filter(|lookup| pen.axis.shows(lookup.t)) {
        let (x, is_selected) =
            (pen.x(lookup.t), model.place.selection == Some(Selection::Lookup(lookup.index)));
        if x > drawn_to || is_selected {
            pen.ink(Mark::of_lookup(&model.lookup_verdict(lookup)).colour(), 1.0);
            pen.shape(&diamond(x, if is_selected { 7.0 } else { 4.5 }));
            drawn_to = x + 3.0;
        }
    }
}

fn wait(pen: &Pen, model: &Model, t: f64, result: &StepResult, colour: &str) {
    let (y, shown) = (pen.y(pen.layout.y(Track::Waits, LEVEL)).round(), &result.shown);
    let is_waiting = model.is_waiting(result.step);
    let (left, right) =
        (pen.x(t), pen.x(if is_waiting { model.end() } else { t + shown.ended_ms }));
    pen.line(&[(left, y), (right, y)], 2.0, shown.is_what_if);
    if !is_waiting {
        pen.fill((right - 1.0, y - 6.0), (right + 1.0, y + 6.0));
        let ready = pen.x(t + result.ready.0);
        if let Some(by) = shown.early_ms {
            pen.ink(colour, 0.22);
            pen.fill((right, y - 3.0), (pen.x(t + shown.ended_ms + by), y + 3.0));
        }
        if let Some(before) = &result.before {
            pen.ink("muted", 0.8);
            pen.fill((pen.x(t + before.ended_ms), y - 6.0), (pen.x(t + before.ended_ms), y + 6.0));
        }
        if let Some(latest) = result.ready.1.map(|latest| pen.x(t + latest)) {
            pen.ink("text", 0.35);
            pen.fill((ready, y - 8.0), (latest, y - 6.0));
            pen.fill((latest, y), (latest, pen.bottom(Track::Diff)));
            pen.ink("text", 1.0);
            pen.shape(&[(latest - 3.5, y - 8.0), (latest + 4.5, y - 8.0), (latest + 0.5, y - 2.0)]);
        }
    }
    if let Some(untaken) = result.untaken.as_ref().filter(|_| model.step() == Some(result.step)) {
        pen.ink("muted", 1.0);
        pen.line(&[(right, y), (pen.x(t + untaken.ended_ms).max(right), y)], 1.0, true);
        polls::draw(pen, model, result.step, untaken, "muted");
    }
    // Until a running wait has polled, all that there is to show is a what-if.
    if !(is_waiting && shown.is_what_if) {
        polls::draw(pen, model, result.step, shown, colour);
    }
}
