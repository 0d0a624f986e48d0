//! Draws the model at most once in each of the display's frames.

use std::cell::{Cell, OnceCell};

use gloo_timers::callback::Timeout;
use wasm_bindgen::{JsCast, prelude::Closure};
use yew::{Component, Context, Html, html::Scope};

use crate::{
    browser::{launch::page_address, tabs, window},
    model::Model,
    store::{self, update, with_model},
    view,
};

/// Browsers refuse a page that rewrites its address too often.
const ADDRESS_MS: u32 = 300;

thread_local! {
    static SCOPE: OnceCell<Scope<App>> = const { OnceCell::new() };
    static IS_FRAME_REQUESTED: Cell<bool> = const { Cell::new(false) };
    static IS_ADDRESS_DUE: Cell<bool> = const { Cell::new(false) };
}

fn after_change() {
    with_model(|model| {
        model.note_place();
        model.send_focus();
    });
    if !IS_FRAME_REQUESTED.replace(true) {
        window().request_animation_frame(Closure::once_into_js(draw).unchecked_ref()).ok();
    }
    if !IS_ADDRESS_DUE.replace(true) {
        let write = || {
            IS_ADDRESS_DUE.set(false);
            with_model(|model| model.write_address());
        };
        Timeout::new(ADDRESS_MS, write).forget();
    }
}

fn draw(now: f64) {
    IS_FRAME_REQUESTED.set(false);
    if with_model(|model| model.advance(now)) {
        after_change();
    }
    SCOPE.with(|scope| scope.get().map(|scope| scope.send_message(())));
}

pub struct App;

impl Component for App {
    type Message = ();
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        SCOPE.with(|scope| _ = scope.set(context.link().clone()));
        let mut model = Model::new(|event| update(|model| model.receive(event)));
        model.read_address(&page_address());
        store::start(model, after_change);
        tabs::listen(|message| update(|model| model.hear_tab(message)));
        view::listen();
        Self
    }

    fn view(&self, _: &Context<Self>) -> Html {
        with_model(|model| view::page(model))
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        with_model(|model| {
            view::after_render(model);
            model.send_focus();
        });
    }
}
