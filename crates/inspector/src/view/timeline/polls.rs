//! Each poll's dot on each track, to draw and to point at.

use stillframe_messages::{PollRow, WaitRow};

use super::{
    layout::{Layout, Track},
    pen::Pen,
    waits::LEVEL,
};
use crate::model::{Hover, Model};

/// Polls closer together than this many pixels are not drawn singly.
const POLL_ROOM: f64 = 5.0;
/// How near, in pixels, the pointer must come to what it picks.
pub const REACH: f64 = 7.0;
/// Of the dots below the Waits track.
const COLOURS: [&str; 4] = ["text", "text", "rx", "tx"];

/// The heights of its dots, in the order of [`COLOURS`].
fn heights(layout: &Layout, poll: &PollRow) -> [Option<f64>; 4] {
    let known = |value: f32| Some(f64::from(value)).filter(|value| !value.is_nan());
    let z = |track, z| known(z).filter(|_| layout.has(track)).map(|z| layout.y_from_z(track, z));
    let diff =
        known(poll.percent).map(|it| layout.y_from_percent(it).min(layout.y(Track::Diff, 0.06)));
    [
        diff,
        z(Track::Score, poll.z),
        z(Track::TrafficScore, poll.rx_z),
        z(Track::TrafficScore, poll.tx_z),
    ]
}

pub fn draw(pen: &Pen, model: &Model, step: usize, wait: &WaitRow, colour: &str) {
    let Some((first, last)) = wait.polls.first().zip(wait.polls.last()) else { return };
    if pen.x(last.t) - pen.x(first.t) < POLL_ROOM * (wait.polls.len() as f64 - 1.0) {
        return;
    }
    let chosen =
        model.place.poll.filter(|_| model.step() == Some(step)).and_then(|it| wait.polls.get(it));
    let dots = |colour: &str, radius: f64, height: &dyn Fn(&PollRow) -> Option<f64>| {
        let centre = |poll: &PollRow| Some((pen.x(poll.t), pen.y(height(poll)?).round()));
        let centres: Vec<_> = wait.polls.iter().filter_map(centre).collect();
        pen.ink(colour, 1.0);
        pen.dots(&centres, radius);
        pen.ink("bg", 1.0);
        pen.dots(&centres, radius - 1.4);
        pen.ink(colour, 1.0);
        pen.dots(chosen.and_then(centre).as_slice(), radius + 1.5);
    };
    let radius = if wait.polls.len() > 14 { 2.4 } else { 3.6 };
    dots(colour, radius, &|_| Some(pen.layout.y(Track::Waits, LEVEL)));
    for (index, colour) in COLOURS.into_iter().enumerate() {
        dots(colour, 3.0, &|poll| heights(&pen.layout, poll)[index]);
    }
}

/// The one with a dot at the pointer, with its step and its number.
pub fn pointed_at<'a>(
    model: &'a Model,
    layout: &Layout,
    at: Hover,
) -> Option<(usize, usize, &'a PollRow)> {
    let (axis, is_on_waits) = (model.axis(), layout.track_at(at.y) == Track::Waits);
    let distance = |poll: &PollRow| {
        let across =
            Some((axis.x_from_time(poll.t) - at.x) * at.size.0).filter(|it| it.abs() <= REACH)?;
        let downs = heights(layout, poll).into_iter().flatten().map(|y| (y - at.y) * at.size.1);
        let nearest =
            downs.chain(is_on_waits.then_some(0.0)).map(|down| across.hypot(down)).reduce(f64::min);
        nearest.filter(|&distance| distance <= REACH)
    };
    let near = model.polls().filter_map(|poll| Some((distance(poll.2)?, poll)));
    // What-ifs may overlap, and then the selected step's go first.
    let nearest = near.min_by_key(|&(distance, (step, ..))| {
        (model.step() != Some(step), (distance * 100.0) as u32)
    });
    nearest.map(|(_, poll)| poll)
}
