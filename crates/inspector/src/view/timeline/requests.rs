//! The page's requests as a waterfall, with the guilty one marked.

use stillframe_core::{
    races::{Load, LoadKind},
    text,
    timeline::Request,
};
use yew::{Html, html};

use super::{
    layout::{Layout, Track},
    pen::Pen,
};
use crate::model::{Hover, Model, session::ShownSession};

/// In pixels: the least and the most height of a lane, and the least that has room for a name.
const LANE: (f64, f64) = (2.0, 16.0);
const NAMED_LANE: f64 = 11.0;
/// The guilty request has this much at the top to itself.
const GUILTY_LANE: f64 = 18.0;

/// What failed the run, else what the selected step's latent race outran.
fn guilty<'a>(model: &Model, recording: &'a ShownSession) -> Option<&'a Load> {
    let findings = &recording.findings;
    let mut latent = findings.latent.iter().filter(|race| race.action.action == model.step());
    let latent = latent.find_map(|race| Some(&race.request.as_ref()?.load));
    findings.failure.as_ref().and_then(|failure| failure.guilty_request()).or(latent)
}

fn is_guilty(request: &Request, guilty: Option<&Load>) -> bool {
    guilty.is_some_and(|load| load.start == request.t && load.path == request.path())
}

/// On the timeline's clock.
pub fn span(recording: &ShownSession, request: &Request) -> (f64, f64) {
    let end = request.end.map_or(recording.tracks().end, |end| recording.shown_time(end));
    (recording.shown_time(request.t), end)
}

pub fn name(request: &Request) -> String {
    format!("{} {}", request.method, request.path())
}

/// In pixels, from the top left of its track.
struct Bar<'a> {
    request: &'a Request,
    left: f64,
    right: f64,
    top: f64,
    height: f64,
}

/// Each request in sight gets the first lane that is free. Past what fits, the lanes start over.
fn bars<'a>(model: &Model, recording: &'a ShownSession, width: f64, height: f64) -> Vec<Bar<'a>> {
    let (axis, guilty) = (model.axis(), guilty(model, recording));
    let x = |t: f64| (axis.x_from_time(t) * width).clamp(-1e4, 1e5);
    let first = if guilty.is_some() { GUILTY_LANE } else { 0.0 } + 2.0;
    let most_lanes = (((height - first) / LANE.0) as usize).max(1);
    let (mut ends, mut bars) = (Vec::<f64>::new(), Vec::new());
    for request in &recording.outline.requests {
        let (from, to) = span(recording, request);
        let (left, right) = (x(from), x(to).max(x(from) + 2.0));
        if is_guilty(request, guilty) {
            bars.push((None, Bar { request, left, right, top: 0.0, height: GUILTY_LANE }));
        } else if right >= 0.0 && left <= width {
            if ends.len() < most_lanes && ends.iter().all(|&end| end >= left) {
                ends.push(f64::NEG_INFINITY);
            }
            let lane = ends.iter().position(|&end| end < left).unwrap_or(bars.len() % ends.len());
            ends[lane] = ends[lane].max(right);
            bars.push((Some(lane), Bar { request, left, right, top: 0.0, height: 0.0 }));
        }
    }
    let height = ((height - first) / ends.len().max(1) as f64).clamp(LANE.0, LANE.1);
    let in_lane = |(lane, bar): (Option<usize>, Bar<'a>)| match lane {
        Some(lane) => Bar { top: first + lane as f64 * height, height, ..bar },
        None => bar,
    };
    bars.into_iter().map(in_lane).collect()
}

pub fn draw(pen: &Pen, model: &Model, recording: &ShownSession) {
    let (track, guilty) = (pen.top(Track::Requests), guilty(model, recording));
    let bars = bars(model, recording, pen.width, pen.bottom(Track::Requests) - track);
    for Bar { request, left, right, top, height } in
        bars.into_iter().filter(|it| !is_guilty(it.request, guilty))
    {
        let (top, bottom) = (track + top, track + top + height - 1.0);
        let answered = request.answered_at.map_or(right, |t| pen.x(recording.shown_time(t)));
        let colour = match request {
            _ if request.is_error() => "warn",
            Request { background: true, .. } | Request { failure: Some(_), .. } => "muted",
            _ => "rx",
        };
        pen.ink(colour, 0.3);
        pen.fill((left, top), (right, bottom));
        pen.ink(colour, 0.75);
        pen.fill((answered.min(right - 1.0).max(left), top), (right, bottom));
        if height >= NAMED_LANE && right - left > 40.0 {
            pen.ink("text", 1.0);
            pen.label(
                &name(request),
                left.max(0.0) + 4.0,
                f64::midpoint(top, bottom) + 0.5,
                right - left.max(0.0) - 6.0,
            );
        }
    }
}

pub fn pointed_at<'a>(
    model: &Model,
    recording: &'a ShownSession,
    layout: &Layout,
    at: Hover,
) -> Option<&'a Request> {
    (layout.track_at(at.y) == Track::Requests).then_some(())?;
    let (x, y) = (at.x * at.size.0, (at.y - layout.top(Track::Requests)) * at.size.1);
    let bars = bars(model, recording, at.size.0, layout.height(Track::Requests) * at.size.1);
    let is_under = |bar: &&Bar| {
        (bar.left - 2.0..=bar.right + 2.0).contains(&x)
            && (bar.top..=bar.top + bar.height).contains(&y)
    };
    bars.iter().rfind(is_under).map(|bar| bar.request)
}

/// Where only byte counters show it, it is marked on those.
pub fn guilty_mark(model: &Model, recording: &ShownSession, layout: &Layout) -> Option<Html> {
    let (load, axis) = (guilty(model, recording)?, model.axis());
    let end = load.end.unwrap_or(recording.tracks().end);
    let [from, to] = [load.start, end].map(|t| axis.x_from_time(recording.shown_time(t)));
    let (track, name) = match load.kind {
        LoadKind::Bytes => (Track::Traffic, "The network was busy".to_owned()),
        _ => (Track::Requests, format!("{} {}", load.method, load.path)),
    };
    let took = text::duration(end - load.start);
    let fate = match (load.end, load.status) {
        (None, _) => format!("still open after {took}"),
        (_, Some(status @ 400..)) => format!("answered {status}"),
        _ => took,
    };
    let [left, right] = [from, 1.0 - to].map(|edge| edge.max(0.0) * 100.0);
    let style = format!("top:{}%;left:{left}%;right:{right}%", layout.top(track) * 100.0);
    // The name runs on into the wider side.
    let class = if left > right { "guilty-request leftwards" } else { "guilty-request" };
    (to > 0.0 && from < 1.0)
        .then(|| html! { <div {class} {style}><span>{name}{" · "}{fate}</span></div> })
}
