//! Holds the model. Every change to it goes through [`update`].

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
};

use web_sys::{MouseEvent, PointerEvent};
use yew::Callback;

use crate::model::Model;

type Drag = Rc<dyn Fn(&mut Model, &PointerEvent, bool)>;

struct Store {
    model: RefCell<Model>,
    on_change: fn(),
}

thread_local! {
    static STORE: OnceCell<Store> = const { OnceCell::new() };
    static DRAG: RefCell<Option<Drag>> = const { RefCell::new(None) };
}

pub fn start(model: Model, on_change: fn()) {
    STORE.with(|store| _ = store.set(Store { model: RefCell::new(model), on_change }));
}

fn with_store<T>(work: impl FnOnce(&Store) -> T) -> T {
    STORE.with(|store| work(store.get().expect("the app is mounted")))
}

/// For drawing, which must not ask to be drawn again.
pub fn with_model<T>(work: impl FnOnce(&mut Model) -> T) -> T {
    with_store(|store| work(&mut store.model.borrow_mut()))
}

pub fn update<T>(change: impl FnOnce(&mut Model) -> T) -> T {
    let result = with_model(change);
    with_store(|store| (store.on_change)());
    result
}

pub fn on<E: 'static>(handle: impl Fn(&mut Model, E) + 'static) -> Callback<E> {
    Callback::from(move |event| update(|model| handle(model, event)))
}

pub fn act(action: impl Fn(&mut Model) + 'static) -> Callback<MouseEvent> {
    on(move |model, _| action(model))
}

/// `follow` gets every move of the pointer, and `true` with the last.
pub fn drag(follow: impl Fn(&mut Model, &PointerEvent, bool) + 'static) {
    DRAG.set(Some(Rc::new(follow)));
}

pub fn continue_drag(event: &PointerEvent, is_last: bool) {
    let drag = if is_last { DRAG.take() } else { DRAG.with_borrow(Clone::clone) };
    if let Some(follow) = drag {
        update(|model| {
            model.is_dragging = !is_last;
            follow(model, event, is_last);
        });
    }
}
