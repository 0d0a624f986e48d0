//! The keyboard. One table both binds the keys and lists them.

use stillframe_messages::Edit;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};
use yew::{Html, html};

use crate::{
    model::{Dialog, Model, Panel, Unit, stage::View},
    store::update,
};

/// The keys as they are shown, and what they do; the action gets the index of the one pressed.
type Binding = (&'static [&'static str], &'static str, fn(&mut Model, usize));

const BINDINGS: &[Binding] = &[
    (&["Space"], "Play or pause", |model, _| model.toggle_play()),
    (&["←", "→"], "Previous or next frame", |model, key| model.step_by(Unit::Frame, key == 1)),
    (&[",", "."], "Previous or next poll", |model, key| model.step_by(Unit::Poll, key == 1)),
    (&["↑", "↓"], "Previous or next step", |model, key| model.step_by(Unit::Step, key == 1)),
    (&["Home", "End"], "To the start, or to the end or the live screen", |model, key| match key {
        1 if model.is_growing() => model.go_live(),
        _ => model.seek(key as f64 * model.end()),
    }),
    (&["[", "]"], "Play slower or faster", |model, key| model.change_speed(key as isize * 2 - 1)),
    (&["W", "S"], "Zoom the timeline in or out", |model, key| {
        model.zoom_by([1.5, 1.0 / 1.5][key], model.playhead)
    }),
    (&["A", "D"], "Pan the timeline", |model, key| {
        model.pan_to(model.axis().shifted(model.axis().span() * [-0.15, 0.15][key]));
    }),
    (&["F"], "Fit the timeline and the screen", |model, _| {
        (model.zoom, model.stage.camera) = (None, None)
    }),
    (&["1", "2", "3", "4", "5"], "Frame, Diff, Slider, Side by side, Motion", |model, key| {
        model.stage.view = View::NAMED[key].0;
    }),
    (&["Y", "T", "C", "R"], "Why, Tune, Cache, Runs", |model, key| {
        model.panel = Panel::NAMED[key].0
    }),
    (&["M"], "Mark an action at the playhead", |model, _| {
        model.edit(Edit::AddSteps(vec![model.playhead]))
    }),
    (&["Ctrl Z", "Ctrl Shift Z"], "Undo or redo a setting", |model, key| {
        if key == 0 { model.tuning.undo() } else { model.tuning.redo() }
    }),
    (&["Escape"], "Leave the poll, the range or the drawing tool", |model, _| {
        (model.poll, model.range, model.stage.tool) = (None, None, None);
        model.notices.clear();
    }),
    (&["?"], "This list", |model, _| model.dialog = Some(Dialog::Keys)),
];

const GESTURES: [(&str, &str); 3] = [
    ("Wheel", "Zoom the timeline or the screen; on a live screen, hold Ctrl"),
    ("Drag", "Move the playhead; on the time ruler or the screen, pan"),
    ("Shift Drag", "Mark a range for the Motion view"),
];

fn name(event: &KeyboardEvent) -> String {
    let key = event.key();
    let key = match &*key {
        " " => "Space".into(),
        "ArrowLeft" => "←".into(),
        "ArrowRight" => "→".into(),
        "ArrowUp" => "↑".into(),
        "ArrowDown" => "↓".into(),
        letter if letter.len() == 1 => letter.to_ascii_uppercase(),
        _ => key,
    };
    match (event.ctrl_key() || event.meta_key(), event.alt_key(), event.shift_key()) {
        (true, _, true) => format!("Ctrl Shift {key}"),
        (true, ..) => format!("Ctrl {key}"),
        (_, true, _) => format!("Alt {key}"),
        _ => key,
    }
}

pub fn handle(event: &KeyboardEvent) {
    let name = name(event);
    // A control keeps the keys that work it.
    let owners = match &*name {
        "Space" => "dialog, input, select, button, summary",
        "←" | "→" | "↑" | "↓" | "Home" | "End" => "dialog, input, select, pre",
        _ => "dialog, select",
    };
    let owner = event
        .target()
        .and_then(|target| target.dyn_into::<Element>().ok()?.closest(owners).ok()?);
    if event.default_prevented() || owner.is_some() {
        return;
    }
    for (keys, _, action) in BINDINGS {
        if let Some(index) = keys.iter().position(|key| *key == name) {
            event.prevent_default();
            update(|model| action(model, index));
        }
    }
}

pub fn table() -> Html {
    let row = |keys: &[&'static str], meaning: &'static str| {
        html! {<><dt>{for keys.iter().map(|key| html! { <kbd>{*key}</kbd> })}</dt><dd>{meaning}</dd></>}
    };
    html! {
        <dl class="keys">
            {for BINDINGS.iter().map(|(keys, meaning, _)| row(keys, meaning))}
            {for GESTURES.iter().map(|(gesture, meaning)| row(&[gesture], meaning))}
        </dl>
    }
}
