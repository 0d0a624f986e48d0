//! Holds the model, and draws it at most once in each of the display's frames.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use gloo_timers::callback::Timeout;
use wasm_bindgen::{JsCast, prelude::Closure};
use web_sys::{MouseEvent, PointerEvent};
use yew::{Callback, Component, Context, Html, html::Scope};

use crate::{browser::window, model::Model, view};

/// Browsers refuse a page that rewrites its address too often.
const ADDRESS_MS: u32 = 300;

type Drag = Rc<dyn Fn(&mut Model, &PointerEvent, bool)>;

struct Shared {
    model: RefCell<Model>,
    scope: Scope<App>,
    is_frame_requested: Cell<bool>,
    is_address_due: Cell<bool>,
    drag: RefCell<Option<Drag>>,
}

/// The one way to change the model.
#[derive(Clone)]
pub struct Ui(Rc<Shared>);

thread_local! {
    static UI: RefCell<Option<Ui>> = const { RefCell::new(None) };
}

fn ui() -> Ui {
    UI.with_borrow(|ui| ui.clone()).expect("the app is mounted")
}

pub fn update<T>(change: impl FnOnce(&mut Model) -> T) -> T {
    let Ui(shared) = ui();
    let result = change(&mut shared.model.borrow_mut());
    request_frame(&shared);
    result
}

fn request_frame(shared: &Shared) {
    shared.model.borrow_mut().send_focus();
    if !shared.is_frame_requested.replace(true) {
        let frame = Closure::once_into_js(|now: f64| {
            let Ui(shared) = ui();
            shared.is_frame_requested.set(false);
            if shared.model.borrow_mut().advance(now) {
                request_frame(&shared);
            }
            shared.scope.send_message(());
        });
        window().request_animation_frame(frame.unchecked_ref()).ok();
    }
    if !shared.is_address_due.replace(true) {
        let write = || {
            let Ui(shared) = ui();
            shared.is_address_due.set(false);
            shared.model.borrow().write_address();
        };
        Timeout::new(ADDRESS_MS, write).forget();
    }
}

pub fn on<E: 'static>(handle: impl Fn(&mut Model, E) + 'static) -> Callback<E> {
    boxed(Box::new(handle))
}

/// Not generic over the handler, which keeps the download small.
#[inline(never)]
fn boxed<E: 'static>(handle: Handler<E>) -> Callback<E> {
    Callback::from(move |event| update(|model| handle(model, event)))
}

type Handler<E> = Box<dyn Fn(&mut Model, E)>;

pub fn act(action: impl Fn(&mut Model) + 'static) -> Callback<MouseEvent> {
    on(move |model, _| action(model))
}

/// `follow` gets every move of the pointer, and `true` with the last.
pub fn drag(follow: impl Fn(&mut Model, &PointerEvent, bool) + 'static) {
    ui().0.drag.replace(Some(Rc::new(follow)));
}

pub fn continue_drag(event: &PointerEvent, is_last: bool) {
    let Ui(shared) = ui();
    let drag = if is_last { shared.drag.take() } else { shared.drag.borrow().clone() };
    if let Some(follow) = drag {
        update(|model| {
            model.is_dragging = !is_last;
            follow(model, event, is_last);
        });
    }
}

pub struct App(Ui);

impl Component for App {
    type Message = ();
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let ui = Ui(Rc::new(Shared {
            model: RefCell::new(Model::new()),
            scope: context.link().clone(),
            is_frame_requested: Cell::new(false),
            is_address_due: Cell::new(false),
            drag: RefCell::new(None),
        }));
        UI.set(Some(ui.clone()));
        view::listen();
        Self(ui)
    }

    fn view(&self, _: &Context<Self>) -> Html {
        view::page(&self.0.0.model.borrow())
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let mut model = self.0.0.model.borrow_mut();
        view::after_render(&mut model);
        model.send_focus();
    }
}
