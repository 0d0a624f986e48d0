//! The tracks' values in words, at the playhead and under the pointer.

use stillframe_core::{text, text::count, timeline::Request};
use stillframe_messages::{FrameRow, PollRow};
use yew::{Html, html};

use super::{
    calls,
    layout::{Layout, Track},
    polls, requests,
};
use crate::model::{Hover, Model, session::ShownSession};

/// A track, what is read from it, and the value.
pub type Reading = (Track, &'static str, String);

fn score(track: Track, name: &'static str, z: f32) -> Option<Reading> {
    (!z.is_nan()).then(|| (track, name, format!("{z:.2}").replace('-', "−")))
}

/// What the rule went by, which is not what the frame at that time measures.
fn of_poll(number: usize, poll: &PollRow) -> Vec<Reading> {
    let readings = [
        Some((Track::Waits, "Wait", format!("poll {}", number + 1))),
        (!poll.percent.is_nan())
            .then(|| (Track::Diff, "Its diff", text::percent(poll.percent.into()))),
        score(Track::Score, "Its z-score", poll.z),
        score(Track::TrafficScore, "RX z-score", poll.rx_z),
        score(Track::TrafficScore, "TX z-score", poll.tx_z),
    ];
    readings.into_iter().flatten().collect()
}

fn of_request(recording: &ShownSession, request: &Request) -> Vec<Reading> {
    let (from, to) = requests::span(recording, request);
    let answer = match (request.status, request.failure) {
        (Some(status), _) => status.to_string(),
        (_, Some(_)) => "it failed or was given up".into(),
        _ => "none".into(),
    };
    let took = if request.end.is_some() { "Took" } else { "Still open after" };
    let readings = [
        ("Request", requests::name(request)),
        ("Answer", answer),
        (took, text::duration(to - from)),
    ];
    readings.map(|(name, value)| (Track::Requests, name, value)).into()
}

fn of_moment(model: &Model, recording: &ShownSession, t: f64) -> Vec<Reading> {
    let mut readings = Vec::new();
    if let Some(frame) = recording.frames_until(t).last() {
        let diff = match frame.percent {
            _ if frame.is(FrameRow::BROKEN) => "missing or broken".into(),
            _ if frame.is(FrameRow::RESIZED) => "the size changed".into(),
            percent if percent.is_nan() => "not measured".into(),
            percent => text::percent(percent.into()),
        };
        readings.extend([
            (Track::Filmstrip, "Frame from", text::clock(frame.t, 3)),
            (Track::Diff, "Its diff", diff),
        ]);
        readings.extend(score(Track::Score, "Its z-score", frame.z));
    }
    let call = calls::at(recording, t, 0.0).map(|call| &recording.outline.calls[call]);
    readings.extend(call.map(|call| (Track::Calls, "The test is in", call.id.short_title())));

    let traffic = &recording.tracks().traffic;
    let (earlier, later) = traffic.split_at(traffic.partition_point(|row| row.t < t));
    if let Some(row) = later.first().filter(|row| row.from <= t + model.axis().span() / 400.0) {
        let rate = |rate: f32| {
            if rate.is_nan() { "unknown".into() } else { text::bytes_a_second(rate.into()) }
        };
        readings
            .extend([(Track::Traffic, "RX", rate(row.rx)), (Track::Traffic, "TX", rate(row.tx))]);
        readings.extend(score(Track::TrafficScore, "RX z-score", row.rx_z));
        readings.extend(score(Track::TrafficScore, "TX z-score", row.tx_z));
    } else if !earlier.is_empty() {
        readings.push((Track::Traffic, "Traffic", "none".into()));
    }
    let pending = earlier.last().filter(|row| row.pending > 0.0);
    readings.extend(
        pending.map(|row| (Track::Requests, "In flight", count(row.pending as usize, "request"))),
    );
    readings
}

/// A selected poll's values stand in for those of its tracks.
pub fn at_playhead(model: &Model, recording: &ShownSession) -> Vec<Reading> {
    let mut readings = of_moment(model, recording, model.place.playhead);
    let is_selected = |&(step, poll, _): &(usize, usize, _)| {
        (Some(step), Some(poll)) == (model.step(), model.place.poll)
    };
    if let Some((_, number, poll)) = model.place.poll.and_then(|_| model.polls().find(is_selected))
    {
        readings.retain(|(track, ..)| {
            !matches!(track, Track::Diff | Track::Score | Track::TrafficScore)
        });
        readings.extend(of_poll(number, poll));
    }
    readings
}

pub fn under_pointer(model: &Model, recording: &ShownSession, layout: &Layout, at: Hover) -> Html {
    let (axis, poll) = (model.axis(), polls::pointed_at(model, layout, at));
    let t = poll.map_or(axis.time_from_x(at.x), |(.., poll)| poll.t);
    let readings = match (poll, requests::pointed_at(model, recording, layout, at)) {
        (Some((_, number, poll)), _) => of_poll(number, poll),
        (_, Some(request)) => of_request(recording, request),
        _ => of_moment(model, recording, t),
    };
    let is_shown = |(track, ..): &Reading| layout.has(*track) || *track == Track::Requests;
    let rows = readings
        .into_iter()
        .filter(is_shown)
        .map(|(_, name, value)| html! {<><dt>{name}</dt><dd>{value}</dd></>});
    let (side, from_edge) = if at.x < 0.5 { ("left", at.x) } else { ("right", 1.0 - at.x) };
    html! {<>
        <div class="hover-line" style={format!("translate:{}cqw", axis.x_from_time(t) * 100.0)} />
        <dl class="hover-values" style={format!("{side}:calc({}% + 14px)", from_edge * 100.0)}>
            <dt>{"Time"}</dt><dd>{text::clock(t, 3)}</dd>
            {for rows}
        </dl>
    </>}
}
