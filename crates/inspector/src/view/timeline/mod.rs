//! The transport, and the tracks on their one time axis.

mod calls;
mod canvas;
mod charts;
mod layout;
mod pen;
mod pointer;
mod polls;
mod readings;
mod requests;
mod thresholds;
mod waits;

use stillframe_core::text;
use yew::{Html, classes, html};

pub use self::{
    canvas::{draw, forget_drawing},
    pointer::wheel,
};
use self::{
    layout::{Layout, Track},
    readings::Reading,
};
use super::{
    icons::Icon,
    splitter::Pane,
    widgets::{icon_button, select, toggle},
};
use crate::{
    model::{Model, Motion, SPEEDS, Unit, session::ShownSession},
    store::{act, on},
};

pub fn natural_height(model: &Model, recording: &ShownSession) -> f64 {
    Layout::of(model, recording).natural_height()
}

pub fn timeline(model: &Model, recording: &ShownSession) -> Html {
    let (axis, layout, playhead) =
        (model.axis(), Layout::of(model, recording), model.place.playhead);
    let percent = |t: f64| text::trimmed(axis.x_from_time(t).clamp(-1.0, 2.0) * 100.0, 3);
    let readings = readings::at_playhead(model, recording);
    let spoken: String =
        readings.iter().map(|(_, name, value)| format!(". {name} {value}")).collect();
    html! {
        <section class="timeline" aria-label="Timeline">
            {Pane::Timeline.splitter()}
            {transport(model)}
            <div class="tracks">
                {gutter(&layout, &readings)}
                <div class="track-area" role="slider" tabindex="0" aria-label="Playhead" aria-valuemax={model.end().round().to_string()}
                    aria-valuenow={playhead.round().to_string()} aria-valuetext={text::clock(playhead, 3) + &spoken}
                    onpointerdown={on(pointer::press)} onmousemove={on(pointer::hover)} onmouseleave={on(|model, _| model.hover = None)}>
                    <canvas id="tracks" />
                    if let Some((from, to)) = model.place.range {
                        <div class="range" style={format!("left:{}%;right:calc(100% - {}%)", percent(from), percent(to))} />
                    }
                    {requests::guilty_mark(model, recording, &layout)}
                    {thresholds::draw(model, &layout)}
                    <div class="playhead" style={format!("translate:{}cqw", percent(playhead))} />
                    {model.hover.map(|at| readings::under_pointer(model, recording, &layout, at))}
                </div>
            </div>
        </section>
    }
}

/// Each track's name, its value at the playhead, and its axis.
fn gutter(layout: &Layout, readings: &[Reading]) -> Html {
    let name = |track: Track| {
        let (name, meaning) = track.legend();
        let values: Vec<_> = readings
            .iter()
            .filter(|it| it.0 == track && track != Track::Calls)
            .map(|it| &*it.2)
            .collect();
        let is_legend = track == Track::Waits && values.is_empty();
        html! {
            <div class="track-name" style={layout.style(track)} title={meaning}>
                {name}
                if is_legend { <small>{"○ poll  ▼ ready"}</small> } else if track != Track::Calls { <samp class="clip">{values.join(" · ")}</samp> }
            </div>
        }
    };
    let ticks = layout.ticks().into_iter().map(|tick| {
        html! { <span class={classes!("tick", tick.is_fine.then_some("fine"))} style={format!("top:{:.3}%", tick.y * 100.0)}>{tick.label}</span> }
    });
    html! { <div class="track-names">{for layout.tracks().skip(1).map(name)}{for ticks}</div> }
}

fn transport(model: &Model) -> Html {
    let step = |unit, forward| act(move |model| model.step_by(unit, forward));
    let zoom = |factor| {
        act(move |model| {
            model.zoom_by(factor, model.place.playhead.clamp(model.axis().from, model.axis().to))
        })
    };
    let is_following = model.place.motion == Motion::Following;
    let speed = SPEEDS.iter().position(|&speed| speed == model.place.speed).unwrap_or(0);
    html! {
        <div class="bar">
            {icon_button(Icon::FIRST, "Previous step (↑)", step(Unit::Step, false))}
            {icon_button(Icon::BACK, "Previous frame (←)", step(Unit::Frame, false))}
            {match model.place.motion {
                Motion::Playing(_) | Motion::Following => icon_button(Icon::PAUSE, "Pause (Space)", act(Model::toggle_play)),
                _ => icon_button(Icon::PLAY, "Play (Space)", act(Model::toggle_play)),
            }}
            {icon_button(Icon::FORWARD, "Next frame (→)", step(Unit::Frame, true))}
            {icon_button(Icon::LAST, "Next step (↓)", step(Unit::Step, true))}
            {select("Speed", SPEEDS.iter().map(|speed| format!("{speed}×")).collect(), speed, |model, index| model.place.speed = SPEEDS[index])}
            <span class="clock"><b>{text::clock(model.place.playhead, 3)}</b><span class="muted">{" / "}{text::clock(model.end(), 1)}</span></span>
            if model.is_growing() {
                {toggle(Some(Icon::DOT), if is_following { "Following" } else { "Back to live" }, "Keep to the live screen (End)", is_following, act(Model::go_live))}
            }
            <span class="grow" />
            {icon_button(Icon::DASH, "Zoom the timeline out (S)", zoom(0.5))}
            {icon_button(Icon::PLUS, "Zoom the timeline in (W)", zoom(2.0))}
            {icon_button(Icon::FIT, "Show the whole recording (F)", act(Model::show_all))}
        </div>
    }
}
