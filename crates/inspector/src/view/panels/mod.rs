//! The panel beside the screen.

mod autotune;
mod cache;
mod call;
mod code;
mod fragility;
mod lookup_plot;
mod lookup_verdict;
mod playground;
mod plot;
mod races;
mod runs;
mod tune;
mod why;

use web_sys::{Element, PointerEvent};
use yew::{Callback, Html, html};

pub use self::code::reveal_code;
use super::{splitter::Pane, widgets::switch};
use crate::{
    browser::{around, document},
    model::{Model, Panel, session::ShownSession},
};

pub fn panel(model: &Model, recording: &ShownSession) -> Html {
    let body = match model.place.panel {
        Panel::Why => why::panel(model, recording),
        Panel::Tune => tune::panel(model, recording),
        Panel::Cache => cache::panel(model, recording),
        Panel::Runs => runs::panel(model, recording),
    };
    html! {
        <aside class="panel" aria-label="Details">
            {Pane::Panel.splitter()}
            <div class="bar">{switch("tabs", "Panel", &Panel::NAMED, model.place.panel, |model, panel| model.place.panel = panel)}</div>
            // The key gives each panel a scroll position of its own.
            <div key={model.place.panel as u8} class="panel-body" tabindex="0" onpointerdown={Callback::from(hold_still)}>{body}</div>
        </aside>
    }
}

/// What a drag changes above its control must not move that control from under the pointer.
fn hold_still(event: PointerEvent) {
    let pressed = around(&event, ".section").and_then(|it| it.previous_element_sibling());
    for above in std::iter::successors(pressed, Element::previous_element_sibling) {
        let height = above.get_bounding_client_rect().height();
        above.set_attribute("style", &format!("height:{height}px;overflow:hidden")).ok();
    }
}

pub fn let_go() {
    while let Ok(Some(held)) = document().query_selector(".section[style], #code[style]") {
        held.remove_attribute("style").ok();
    }
}
