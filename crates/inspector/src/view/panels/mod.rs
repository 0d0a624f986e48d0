//! The panel beside the screen.

mod autotune;
mod cache;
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

use yew::{Html, html};

pub use self::code::reveal_code;
use super::widgets::switch;
use crate::model::{Model, Panel, session::ShownSession};

pub fn panel(model: &Model, recording: &ShownSession) -> Html {
    let body = match model.panel {
        Panel::Why => why::panel(model, recording),
        Panel::Tune => tune::panel(model, recording),
        Panel::Cache => cache::panel(model, recording),
        Panel::Runs => runs::panel(model, recording),
    };
    html! {
        <aside class="panel" aria-label="Details">
            <div class="bar">{switch("tabs", "Panel", &Panel::NAMED, model.panel, |model, panel| model.panel = panel)}</div>
            // The key gives each panel a scroll position of its own.
            <div key={model.panel as u8} class="panel-body" tabindex="0">{body}</div>
        </aside>
    }
}
