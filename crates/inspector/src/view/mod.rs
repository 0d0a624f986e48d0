//! The page, as a function of the model.

mod dialogs;
mod header;
mod icons;
mod keys;
mod marks;
mod panels;
mod roving;
mod splitter;
mod stage;
mod steps;
mod suite;
mod timeline;
mod widgets;

use gloo_events::{EventListener, EventListenerOptions};
use stillframe_messages::{ConnectionState, Severity, js_error_text};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DragEvent, Event, HashChangeEvent, Url};
use yew::{Html, classes, html};

use self::{
    icons::Icon,
    widgets::{button, empty, icon_button},
};
use crate::{
    browser::{drop::dropped, window},
    model::{Dialog, Model},
    store::{act, continue_drag, update, with_model},
};

pub fn page(model: &Model) -> Html {
    let recording = model.recording.as_ref().filter(|recording| recording.is_loaded());
    let body = match recording {
        _ if model.place.is_on_suite => suite::page(model),
        Some(recording) => html! {<>
            {steps::list(model, recording)}
            {stage::stage(model, recording)}
            {panels::panel(model, recording)}
            {timeline::timeline(model, recording)}
        </>},
        None => welcome(model),
    };
    let tracks = recording.map_or(0.0, |recording| timeline::natural_height(model, recording));
    html! {
        <div class="app" style={format!("--tracks:{tracks}px;{}", splitter::sizes())}>
            {header::header(model)}
            {body}
            {notices(model)}
            {dialogs::dialog(model)}
            if model.is_drop_hovering {
                <div class="drop-target empty">
                    <strong>{"Drop to open"}</strong>
                    <p>{"Nothing is uploaded. Everything is read in this browser."}</p>
                </div>
            }
        </div>
    }
}

fn welcome(model: &Model) -> Html {
    let content = if model.connection.state == ConnectionState::Connecting {
        empty("Connecting…", &model.connection.progress, html! {})
    } else if model.is_opening() {
        empty("Opening…", "", html! {})
    } else {
        let choices = html! {<>
            {button("primary", Icon::FOLDER, "Open a recording", act(|model| model.dialog = Some(Dialog::Open)))}
            {button("", Icon::PLUG, "Watch a live screen", act(|model| model.dialog = Some(Dialog::Connect)))}
            {button("", Icon::PLAY, "Try the sample", act(Model::open_sample))}
        </>};
        let advice = "Drop a session, a Playwright or Chrome trace, a video or some screenshots anywhere here.";
        empty("See why a wait flaked", advice, choices)
    };
    html! { <main class="welcome empty">{content}</main> }
}

fn notices(model: &Model) -> Html {
    let notices = model.notices.iter().enumerate().map(|(index, notice)| {
        let (tone, icon) = match notice.severity {
            Severity::Warning => ("warn", Icon::ALERT),
            Severity::Error => ("bad", Icon::ALERT),
        };
        let dismiss =
            act(move |model| _ = model.notices.drain(index..(index + 1).min(model.notices.len())));
        html! {
            <div class={classes!("notice", tone)} role="alert">
                {icon.html()}
                <p class="grow">{&notice.message}</p>
                {icon_button(Icon::CROSS, "Dismiss", dismiss)}
            </div>
        }
    });
    // The Connect dialog shows its own errors.
    html! { <div class="notices" hidden={model.dialog == Some(Dialog::Connect)}>{for notices}</div> }
}

/// What only the real page can do: measure, scroll and draw.
pub fn after_render(model: &mut Model) {
    dialogs::open_modally();
    steps::reveal_selection(model);
    panels::reveal_code(model);
    stage::measure(model);
    timeline::draw(model);
}

/// Events that belong to no one element.
pub fn listen() {
    let listen = |name: &'static str, handle: fn(&Event)| {
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&window(), name, options, handle).forget();
    };
    listen("keydown", |event| keys::handle(event.unchecked_ref()));
    listen("pointerdown", keys::note_pointer);
    listen("paste", |event| stage::paste(event.unchecked_ref()));
    listen("pointermove", |event| continue_drag(event.unchecked_ref(), false));
    for name in ["pointerup", "pointercancel"] {
        listen(name, |event| {
            continue_drag(event.unchecked_ref(), true);
            panels::let_go();
        });
    }
    // Yew's own wheel listeners are passive, so they could not keep the page from zooming.
    listen("wheel", |event| {
        stage::wheel(event.unchecked_ref());
        timeline::wheel(event.unchecked_ref());
    });
    listen("beforeunload", |event| {
        if with_model(|model| model.has_work_in_memory()) {
            event.prevent_default();
        }
    });
    listen("resize", |_| update(|_| ()));
    // By the time this event comes, the page may have written its own address over the new one.
    listen("hashchange", |event| {
        if let Ok(address) = Url::new(&event.unchecked_ref::<HashChangeEvent>().new_url()) {
            update(|model| model.read_address(&address));
        }
    });
    listen("dragover", |event| {
        event.prevent_default();
        update(|model| model.is_drop_hovering = true);
    });
    listen("dragleave", |_| update(|model| model.is_drop_hovering = false));
    listen("drop", |event| {
        event.prevent_default();
        update(|model| model.is_drop_hovering = false);
        let Some(files) = event.unchecked_ref::<DragEvent>().data_transfer().map(|it| dropped(&it))
        else {
            return;
        };
        spawn_local(async {
            match files.await {
                Ok(files) => update(|model| model.open_chosen(files)),
                Err(error) => update(|model| {
                    model.notify(
                        Severity::Error,
                        format!("That could not be read: {}", js_error_text(&error)),
                    );
                }),
            }
        });
    });
    if let Ok(Some(scheme)) = window().match_media("(prefers-color-scheme: dark)") {
        EventListener::new(&scheme, "change", |_| update(|_| timeline::forget_drawing())).forget();
    }
}
