//! A grid of buttons is one Tab stop, and the arrows move within it.

use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};
use yew::Callback;

use crate::browser::around;

/// For the `onkeydown` of an element of the class `roving`, whose buttons fill its rows.
pub fn arrows(columns: usize) -> Callback<KeyboardEvent> {
    Callback::from(move |event: KeyboardEvent| _ = follow(&event, columns as i32))
}

fn follow(event: &KeyboardEvent, columns: i32) -> Option<()> {
    let by = match &*event.key() {
        "ArrowLeft" => -1,
        "ArrowRight" => 1,
        "ArrowUp" => -columns,
        "ArrowDown" => columns,
        _ => return None,
    };
    event.prevent_default();
    let cells = around(event, ".roving")?.query_selector_all("button").ok()?;
    let own = around(event, "button")?.into();
    let from = (0..cells.length()).find(|&index| cells.get(index).as_ref() == Some(&own))?;
    let to: HtmlElement = cells.get(from.checked_add_signed(by)?)?.unchecked_into();
    for cell in (0..cells.length()).filter_map(|index| cells.get(index)) {
        cell.unchecked_ref::<HtmlElement>().set_tab_index(-1);
    }
    to.set_tab_index(0);
    to.focus().ok()
}

pub fn tab_index(is_stop: bool) -> &'static str {
    if is_stop { "0" } else { "-1" }
}
