//! The keyboard. One table both binds the keys and lists them.

use std::cell::RefCell;

use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, KeyboardEvent};
use yew::{Html, html};

use crate::{
    browser::around,
    model::{Dialog, Model, Panel, Unit, stage::View},
    store::{update, with_model},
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
        model.zoom_by([1.5, 1.0 / 1.5][key], model.place.playhead)
    }),
    (&["A", "D"], "Pan the timeline", |model, key| {
        model.pan_to(model.axis().shifted(model.axis().span() * [-0.15, 0.15][key]));
    }),
    (&["F"], "Fit the timeline and the screen", |model, _| {
        model.show_all();
        model.place.camera = None;
    }),
    (&["1", "2", "3", "4", "5"], "Frame, Diff, Slider, Side by side, Motion", |model, key| {
        model.place.view = View::NAMED[key].0;
    }),
    (&["Y", "T", "C", "R"], "Why, Tune, Cache, Runs", |model, key| {
        model.place.panel = Panel::NAMED[key].0
    }),
    (&["M"], "Mark an action at the playhead", |model, _| model.mark_step(None)),
    (
        &["Ctrl Z", "Ctrl Shift Z"],
        "Undo or redo a setting, or in Cache a threshold",
        |model, key| model.undo(key == 1),
    ),
    (&["Escape"], "Leave the poll, the range or the drawing tool", |model, _| {
        if model.place.poll.is_some() {
            model.seek(model.place.playhead);
        }
        (model.place.range, model.stage.tool) = (None, None);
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

const CONTROLS: &str = "input, select, button, summary, pre";

thread_local! {
    /// The control that has the focus only because it was clicked.
    static CLICKED: RefCell<Option<Element>> = const { RefCell::new(None) };
}

pub fn note_pointer(event: &Event) {
    CLICKED.set(around(event, CONTROLS));
}

pub fn handle(event: &KeyboardEvent) {
    let name = name(event);
    if name == "Tab" {
        CLICKED.take();
    }
    let control = around(event, CONTROLS);
    let was_clicked = control.is_some() && CLICKED.with_borrow(|clicked| *clicked == control);
    // A control that the keyboard went to keeps the keys that work it.
    let owners = match (&*name, was_clicked) {
        ("Space", false) => "dialog, [type=checkbox], select, button, summary",
        ("←" | "→" | "↑" | "↓" | "Home" | "End", false) => {
            "dialog, [type=range], select, pre"
        }
        ("←" | "→" | "↑" | "↓" | "Home" | "End", true) => "dialog, [type=range]",
        _ => "dialog",
    };
    let is_on_suite = with_model(|model| model.place.is_on_suite);
    if event.default_prevented() || around(event, owners).is_some() || is_on_suite && name != "?" {
        return;
    }
    for (keys, _, action) in BINDINGS {
        if let Some(index) = keys.iter().position(|key| *key == name) {
            event.prevent_default();
            // A button that keeps the focus may still be pressed as the key comes up.
            let clicked = control.as_ref().filter(|_| was_clicked && name == "Space");
            clicked.map(|it| it.unchecked_ref::<HtmlElement>().blur());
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
