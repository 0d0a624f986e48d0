//! The screen at the playhead, in each of its views.

mod boxes;
mod caption;
mod labels;
mod live;
mod pointer;

use web_sys::{MouseEvent, PointerEvent};
use yew::{Html, classes, html};

use self::boxes::placed;
pub use self::{live::paste, pointer::wheel};
use super::{
    icons::Icon,
    widgets::{empty, icon_button, select, switch, toggle},
};
use crate::{
    browser::{document, picture::Picture, window},
    model::{
        Model,
        session::ShownSession,
        stage::{Against, View},
    },
    store::{act, on},
};

pub fn stage(model: &Model, recording: &ShownSession) -> Html {
    let view = model.view();
    let views = &Vec::from_iter(View::NAMED.into_iter().filter(|it| model.offers_view(it.0)));
    let zoom =
        model.place.camera.map_or("Fit".into(), |camera| format!("{:.0} %", camera.scale * 100.0));
    html! {
        <main class="stage" aria-label="Screen">
            <div class="bar">
                {switch("tabs", "View", views, view, |model, view| model.place.view = view)}
                <span class="grow" />
                <span class="row zooms">
                    {icon_button(Icon::DASH, "Zoom the screen out", act(|model| pointer::zoom_by(model, 0.5)))}
                    <button class="button quiet small zoom" title="Fit the screen (F)" onclick={act(|model| model.place.camera = None)}>{zoom}</button>
                    {icon_button(Icon::PLUS, "Zoom the screen in", act(|model| pointer::zoom_by(model, 2.0)))}
                </span>
            </div>
            <div class="viewports">{viewports(model, recording)}</div>
            <div class="caption">
                {caption::caption(model, recording)}
                if view.compares() && model.trial().is_none() && !model.shows_lookup() {
                    {comparison_choices(model)}
                }
            </div>
        </main>
    }
}

pub fn measure(model: &mut Model) {
    if let Ok(Some(screen)) = document().query_selector(".screen") {
        model.stage.fitted_width =
            (f64::from(screen.client_width()) * window().device_pixel_ratio()) as u32;
    }
}

fn comparison_choices(model: &Model) -> Html {
    let choices = &Against::NAMED[..if model.step().is_some() { 3 } else { 1 }];
    let chosen =
        choices.iter().position(|(against, _)| *against == model.place.against).unwrap_or(0);
    let mut names: Vec<String> = choices.iter().map(|(_, name)| name.to_string()).collect();
    if model.place.poll.is_some() {
        names[0] = "What the poll compared".into();
    }
    let meaning = "Shrink both frames first, to the size that the Diff track measures at";
    html! {<>
        {select("Compare with", names, chosen, |model, index| model.place.against = Against::NAMED[index].0)}
        {toggle(None, "Shrunk", meaning, model.place.shrunk, act(|model| model.place.shrunk ^= true))}
    </>}
}

fn layer(picture: Option<&Picture>, class: &'static str, style: String) -> Html {
    html! { <div class={classes!("layer", class)} {style}>{picture.map(Picture::html)}</div> }
}

fn viewports(model: &Model, recording: &ShownSession) -> Html {
    let stage = &model.stage;
    if stage.current.is_none() || stage.scene.screen.area() == 0 {
        return match &stage.facts.fault {
            Some(fault) => empty("No picture here", fault, html! {}),
            None if recording.tracks().frames.is_empty() && !model.is_growing() => empty(
                "No frames",
                "This recording holds no pictures. The Why panel says what it lacks.",
                html! {},
            ),
            None => empty("", "", html! {}),
        };
    }
    let blocky = if stage.scene.shrunk { "blocky" } else { "" };
    let (earlier_name, current_name) = caption::names(model, recording);
    let corner = |class: &'static str, name: &str| html! { <span class={classes!("corner", "clip", class)}>{name}</span> };
    let is_heat = matches!(model.view(), View::Motion | View::Scores);
    let current =
        layer(stage.current.as_ref(), if is_heat { "backdrop" } else { blocky }, String::new());
    let earlier = |style| {
        layer(
            stage.earlier.as_ref(),
            if model.view() == View::Runs { "whole" } else { blocky },
            style,
        )
    };
    let split = (0.5 + model.place.divider_offset) * 100.0;
    // The current picture keeps its place in the tree, as its canvas can be in only one.
    let (beside, above, corners) = match model.view() {
        View::SideBySide | View::Runs if stage.earlier.is_some() => {
            let screen = html! {<>{earlier(String::new())}{boxes::on_earlier(model)}</>};
            (
                viewport(model, screen, corner("", &earlier_name), false),
                html! {},
                corner("", &current_name),
            )
        }
        View::Slider if stage.earlier.is_some() => {
            let above = html! {<>
                {earlier(format!("clip-path:inset(0 {}% 0 0)", 100.0 - split))}
                <div class="divider" style={format!("left:{split}%")} onpointerdown={on(pointer::drag_divider)} />
            </>};
            (
                html! {},
                above,
                html! {<>{corner("", &earlier_name)}{corner("right", &current_name)}</>},
            )
        }
        _ => (html! {}, html! {}, html! {}),
    };
    let overlay_class = if model.view() == View::Motion { "blocky" } else { blocky };
    let overlay =
        layer(stage.overlay.as_ref(), overlay_class, placed(model, stage.facts.overlay_area));
    let screen = html! {<>{current}<div class="layer clipped">{overlay}</div>{above}{boxes::on_current(model)}</>};
    html! {<>{beside}{viewport(model, screen, corners, true)}</>}
}

fn viewport(model: &Model, screen: Html, corners: Html, is_current: bool) -> Html {
    let (stage, size) = (&model.stage, model.stage.scene.screen);
    let aspect = f64::from(size.width) / f64::from(size.height);
    let (width, (x, y)) = match model.place.camera {
        Some(camera) => (format!("{}px", camera.scale * f64::from(size.width)), camera.centre),
        None => (
            format!("min(100cqw - 24px, (100cqh - 24px) * {aspect}, {}px)", size.width * 2),
            (0.5, 0.5),
        ),
    };
    let style =
        format!("width:{width};aspect-ratio:{aspect};translate:{}% {}%", -100.0 * x, -100.0 * y);
    let controls = is_current && model.is_in_control() && stage.tool.is_none();
    let mode = match (stage.tool, model.place.camera) {
        _ if controls => "control",
        (Some(_), _) => "draw",
        (_, Some(_)) => "pan",
        _ => "",
    };
    let is_magnified = model.place.camera.is_some_and(|camera| camera.scale >= 2.0);
    let label = if controls {
        "The live screen. Clicks, keys and the wheel go to the sandbox"
    } else {
        "The recorded screen"
    };
    html! {
        <div class={classes!("viewport", mode)} role={if controls { "application" } else { "img" }} aria-label={label}
            tabindex={controls.then_some("0")}
            onpointerdown={on(move |model, event: PointerEvent| pointer::press(model, &event, is_current))}
            onkeydown={controls.then(|| on(live::forward_key))}
            oncontextmenu={controls.then(|| on(|_, event: MouseEvent| event.prevent_default()))}>
            <div class={classes!("screen", is_magnified.then_some("magnified"))} {style}>{screen}</div>
            {corners}
        </div>
    }
}
