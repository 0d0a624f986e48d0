//! The waits with their polls, and the lookups between them.

use stillframe_messages::{PollRow, StepResult};

use super::{
    layout::{Track, y_from_percent, y_from_z},
    pen::Pen,
};
use crate::{
    model::{Model, Selection, session::ShownSession},
    view::widgets::Mark,
};

/// The level in the track at which the waits run; their names are above.
const LEVEL: f64 = 0.28;
/// Polls closer together than this many pixels are not drawn singly.
const POLL_ROOM: f64 = 5.0;

pub fn selection(pen: &Pen, model: &Model, recording: &ShownSession) {
    if let Some((from, to)) = model.step().and_then(|step| recording.stretch(step)) {
        pen.ink("accent", 0.06);
        pen.fill((pen.x(from), pen.y(Track::Waits.top())), (pen.x(to), pen.height));
    }
}

pub fn draw(pen: &Pen, model: &Model, recording: &ShownSession) {
    let y = pen.y(Track::Waits.y(LEVEL)).round();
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
            Some(result) => Mark::of_wait(result.shown.verdict),
            None => Mark::PENDING,
        };
        let colour = colour_of(mark);
        pen.ink(colour, 1.0);
        if room < 4.0 {
            let reach = if matches!(mark.tone, "bad" | "stuck" | "warn") { 16.0 } else { 0.0 };
            pen.fill((left, y - 3.0 - reach), (left, y + 4.0));
            continue;
        }
        pen.fill((left, pen.y(Track::Waits.top()) + 4.0), (left, y + 5.0));
        let name = if step.label.is_empty() { &step.command } else { &step.label };
        pen.label(
            &format!("{name} · {}", mark.word),
            left.max(0.0) + 5.0,
            pen.y(Track::Waits.y(0.73)),
            room,
        );
        if let Some(result) = result {
            wait(pen, model, step.t, result, colour);
        }
    }
    let mut drawn_to = f64::NEG_INFINITY;
    for lookup in recording.lookups.iter().filter(|lookup| pen.axis.shows(lookup.t)) {
        let (x, is_selected) =
            (pen.x(lookup.t), model.selection == Some(Selection::Lookup(lookup.index)));
        if x > drawn_to || is_selected {
            pen.ink(colour_of(Mark::of_lookup(&model.cache.verdict(lookup))), 1.0);
            pen.shape(&diamond(x, if is_selected { 7.0 } else { 4.5 }));
            drawn_to = x + 3.0;
        }
    }
}

fn colour_of(mark: Mark) -> &'static str {
    match mark.tone {
        "info" => "accent",
        "neutral" => "muted",
        tone => tone,
    }
}

fn wait(pen: &Pen, model: &Model, t: f64, result: &StepResult, colour: &str) {
    let (y, shown) = (pen.y(Track::Waits.y(LEVEL)).round(), &result.shown);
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
            pen.fill((latest, y), (latest, pen.y(Track::Diff.bottom())));
            pen.ink("text", 1.0);
            pen.shape(&[(latest - 3.5, y - 8.0), (latest + 4.5, y - 8.0), (latest + 0.5, y - 2.0)]);
        }
    }
    // Until a running wait has polled, all that there is to show is a what-if.
    if (is_waiting && shown.is_what_if)
        || right - left < POLL_ROOM * (shown.polls.len() as f64 - 1.0)
    {
        return;
    }
    let chosen = model
        .poll
        .filter(|_| model.step() == Some(result.step))
        .and_then(|poll| shown.polls.get(poll));
    let dots = |colour: &str, radius: f64, level: &dyn Fn(&PollRow) -> Option<f64>| {
        let centre = |poll: &PollRow| Some((pen.x(poll.t), level(poll)?));
        let centres: Vec<_> = shown.polls.iter().filter_map(centre).collect();
        pen.ink(colour, 1.0);
        pen.dots(&centres, radius);
        pen.ink("bg", 1.0);
        pen.dots(&centres, radius - 1.4);
        pen.ink(colour, 1.0);
        pen.dots(chosen.and_then(centre).as_slice(), radius + 1.5);
    };
    let known = |value: f32| Some(f64::from(value)).filter(|value| !value.is_nan());
    dots(colour, if shown.polls.len() > 14 { 2.4 } else { 3.6 }, &|_| Some(y));
    dots("text", 3.0, &|poll| {
        Some(pen.y(y_from_percent(known(poll.percent)?)).min(pen.y(Track::Diff.bottom()) - 3.0))
    });
    dots("text", 3.0, &|poll| Some(pen.y(y_from_z(Track::Score, known(poll.z)?))));
    dots("rx", 3.0, &|poll| Some(pen.y(y_from_z(Track::TrafficScore, known(poll.rx_z)?))));
    dots("tx", 3.0, &|poll| Some(pen.y(y_from_z(Track::TrafficScore, known(poll.tx_z)?))));
}
