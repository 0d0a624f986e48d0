//! The transport, and the tracks on their one time axis.

mod charts;
mod layout;
mod pen;
mod pointer;
mod waits;

use std::cell::RefCell;

use stillframe_core::{settings::Rule, text, text::count};
use stillframe_messages::FrameRow;
use wasm_bindgen::JsCast;
use web_sys::{HtmlCanvasElement, PointerEvent};
use yew::{Html, html};

pub use self::pointer::wheel;
use self::{
    layout::{Track, y_from_percent},
    pen::Pen,
};
use super::{
    icons::Icon,
    widgets::{icon_button, select, toggle},
};
use crate::{
    browser::{element, window},
    model::{Model, Motion, SPEEDS, Unit, session::ShownSession},
    store::{act, on},
};

pub fn timeline(model: &Model, recording: &ShownSession) -> Html {
    let axis = model.axis();
    let percent = |t: f64| text::trimmed(axis.x_from_time(t).clamp(-1.0, 2.0) * 100.0, 3);
    let names = Track::all().skip(1).map(|track| {
        let (name, unit, meaning) = track.legend();
        let style = format!("top:{}%;height:{}%", track.top() * 100.0, track.height() * 100.0);
        html! { <div class="track-name" {style} title={meaning}>{name}<small>{unit}</small></div> }
    });
    html! {
        <section class="timeline" aria-label="Timeline">
            <div class="splitter" title="Drag to resize" onpointerdown={on(pointer::resize)} />
            {transport(model)}
            <div class="tracks">
                <div class="track-names">{for names}</div>
                <div class="track-area" onpointerdown={on(pointer::press)} onmousemove={on(pointer::hover)}
                    onmouseleave={on(|model, _| model.hover = None)}>
                    <canvas id="tracks" role="img" aria-label="Frames, waits, diffs, z-scores and traffic over time" />
                    if let Some((from, to)) = model.range {
                        <div class="range" style={format!("left:{}%;right:calc(100% - {}%)", percent(from), percent(to))} />
                    }
                    {thresholds(model)}
                    <div class="playhead" style={format!("translate:{}cqw", percent(model.playhead))} />
                    {model.hover.map(|x| hover_values(model, recording, x))}
                </div>
            </div>
        </section>
    }
}

fn transport(model: &Model) -> Html {
    let step = |unit, forward| act(move |model| model.step_by(unit, forward));
    let zoom = |factor| {
        act(move |model| {
            model.zoom_by(factor, model.playhead.clamp(model.axis().from, model.axis().to))
        })
    };
    let is_following = model.motion == Motion::Following;
    let speed = SPEEDS.iter().position(|&speed| speed == model.speed).unwrap_or(0);
    html! {
        <div class="bar">
            {icon_button(Icon::FIRST, "Previous step (↑)", step(Unit::Step, false))}
            {icon_button(Icon::BACK, "Previous frame (←)", step(Unit::Frame, false))}
            {match model.motion {
                Motion::Playing(_) | Motion::Following => icon_button(Icon::PAUSE, "Pause (Space)", act(Model::toggle_play)),
                _ => icon_button(Icon::PLAY, "Play (Space)", act(Model::toggle_play)),
            }}
            {icon_button(Icon::FORWARD, "Next frame (→)", step(Unit::Frame, true))}
            {icon_button(Icon::LAST, "Next step (↓)", step(Unit::Step, true))}
            {select("Speed", SPEEDS.iter().map(|speed| format!("{speed}×")).collect(), speed, |model, index| model.speed = SPEEDS[index])}
            <span class="clock"><b>{text::clock(model.playhead, 3)}</b><span class="muted">{" / "}{text::clock(model.end(), 1)}</span></span>
            if model.is_growing() {
                {toggle(Some(Icon::DOT), if is_following { "Following" } else { "Back to live" }, "Keep to the live screen (End)", is_following, act(Model::go_live))}
            }
            <span class="grow" />
            {icon_button(Icon::DASH, "Zoom the timeline out (S)", zoom(0.5))}
            {icon_button(Icon::PLUS, "Zoom the timeline in (W)", zoom(2.0))}
            {icon_button(Icon::FIT, "Show the whole recording (F)", act(|model| model.zoom = None))}
        </div>
    }
}

fn thresholds(model: &Model) -> Html {
    let settings = &model.tuning.settings;
    let line = |name: &str, percent: f64, change, stable| {
        let style = format!("top:{}%", y_from_percent(percent) * 100.0);
        html! {
            <div class="threshold-line" {style} title="Drag to try another threshold"
                onpointerdown={on(move |_, event: PointerEvent| pointer::drag_threshold(&event, change, stable))}>
                <span>{name}{text::percent(percent)}</span>
            </div>
        }
    };
    match (settings.rule, settings.testdriver.change_percent, settings.testdriver.stable_percent) {
        (Rule::Steady, ..) => html! {},
        _ if !model.shows_rule() => html! {},
        (_, change, stable) if change == stable => line("", change, true, true),
        (_, change, stable) => {
            html! {<>{line("changed ", change, true, false)}{line("stable ", stable, false, true)}</>}
        }
    }
}

fn hover_values(model: &Model, recording: &ShownSession, x: f64) -> Html {
    let t = model.axis().time_from_x(x);
    let score = |z: f32| if z.is_nan() { String::new() } else { format!(" · z {z:.2}") };
    let mut values = vec![("Time", text::clock(t, 3))];
    if let Some(frame) = recording.frames_until(t).last() {
        values.push(("Frame from", text::clock(frame.t, 3)));
        values.push((
            "Its diff",
            match frame.percent {
                _ if frame.is(FrameRow::BROKEN) => "missing or broken".into(),
                _ if frame.is(FrameRow::RESIZED) => "the size changed".into(),
                percent if percent.is_nan() => "not measured".into(),
                percent => text::percent(percent.into()) + &score(frame.z),
            },
        ));
    }
    let (earlier, later) = recording
        .tracks
        .traffic
        .split_at(recording.tracks.traffic.partition_point(|row| row.t < t));
    if let Some(row) = later.first().filter(|row| row.from <= t + model.axis().span() / 400.0) {
        let rate = |rate: f32, z| {
            if rate.is_nan() {
                "unknown".into()
            } else {
                text::bytes_a_second(rate.into()) + &score(z)
            }
        };
        values.extend([("RX", rate(row.rx, row.rx_z)), ("TX", rate(row.tx, row.tx_z))]);
    } else if !earlier.is_empty() {
        values.push(("Traffic", "none".into()));
    }
    values.extend(
        earlier
            .last()
            .filter(|row| row.pending > 0.0)
            .map(|row| ("In flight", count(row.pending as usize, "request"))),
    );
    let side = if x < 0.75 {
        format!("left:calc({}% + 14px)", x * 100.0)
    } else {
        format!("right:calc({}% + 14px)", (1.0 - x) * 100.0)
    };
    html! {<>
        <div class="hover-line" style={format!("translate:{}cqw", x * 100.0)} />
        <dl class="hover-values" style={side}>{for values.into_iter().map(|(name, value)| html! {<><dt>{name}</dt><dd>{value}</dd></>})}</dl>
    </>}
}

thread_local! {
    /// The canvas, and all that its last drawing depended on. The playhead is not part of it.
    static DRAWN: RefCell<Option<(HtmlCanvasElement, String)>> = const { RefCell::new(None) };
}

pub fn forget_drawing() {
    DRAWN.take();
}

pub fn draw(model: &mut Model) {
    let (Some(canvas), Some(recording)) =
        (element::<HtmlCanvasElement>("tracks"), &model.recording)
    else {
        return;
    };
    let (width, height, pixel_ratio) =
        (canvas.client_width(), canvas.client_height(), window().device_pixel_ratio());
    let (rule, cache) = (&model.tuning.settings.testdriver, &model.cache);
    let state = format!(
        "{:?}",
        (
            (width, height, pixel_ratio, model.axis()),
            (
                &recording.key,
                recording.revision,
                model.selection,
                model.poll,
                model.connection.is_waiting
            ),
            (rule.stable_z, rule.network_z, cache.screen_threshold, cache.element_threshold),
        )
    );
    let drawn = Some((canvas.clone(), state));
    if DRAWN.replace(drawn.clone()) == drawn {
        return;
    }
    let (Ok(Some(context)), Ok(Some(theme))) =
        (canvas.get_context("2d"), window().get_computed_style(&canvas))
    else {
        return;
    };
    let (width, height) = (f64::from(width), f64::from(height));
    let pen = Pen {
        context: context.unchecked_into(),
        theme,
        axis: model.axis(),
        width,
        height,
        pixel_ratio,
    };
    let size = ((width * pixel_ratio) as u32, (height * pixel_ratio) as u32);
    if (canvas.width(), canvas.height()) != size {
        canvas.set_width(size.0);
        canvas.set_height(size.1);
        pen.context.scale(pixel_ratio, pixel_ratio).ok();
        pen.context.set_font(&format!(
            "500 10.5px {}",
            pen.theme.get_property_value("--sans").unwrap_or_default()
        ));
        pen.context.set_text_baseline("middle");
    }
    pen.context.clear_rect(0.0, 0.0, width, height);
    waits::selection(&pen, model, recording);
    charts::grid(&pen, model);
    let filmstrip = charts::filmstrip(&pen, recording);
    charts::flaws(&pen, recording);
    recording
        .comparison
        .iter()
        .for_each(|comparison| charts::measurements(&pen, &comparison.overlay, true));
    charts::measurements(&pen, &recording.tracks, false);
    waits::draw(&pen, model, recording);
    if let Some(recording) = &mut model.recording {
        recording.filmstrip = filmstrip;
    }
}
