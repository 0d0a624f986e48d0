//! The edges by which the side panel and the timeline are resized. The browser keeps their sizes.

use web_sys::{Element, KeyboardEvent, PointerEvent};
use yew::{Html, TargetCast, html};

use crate::{
    browser::{storage, window},
    store::{drag, on},
};

const KEY_STEP: f64 = 24.0;

/// Each lies at the window's right or bottom edge. Its style sets the limits.
#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Panel,
    Timeline,
}

impl Pane {
    fn name(self) -> &'static str {
        if self == Self::Panel { "panel" } else { "timeline" }
    }

    fn key(self) -> String {
        format!("stillframe-{}", self.name())
    }

    fn size(self) -> Option<f64> {
        storage()?.get_item(&self.key()).ok()??.parse().ok()
    }

    fn resize(self, size: f64) {
        storage().map(|storage| storage.set_item(&self.key(), &size.round().to_string()));
    }

    fn along<T>(self, across: T, down: T) -> T {
        if self == Self::Panel { across } else { down }
    }

    fn shown_size(self, splitter: &Element) -> f64 {
        let pane = splitter.parent_element().map(|pane| pane.get_bounding_client_rect());
        pane.map_or(0.0, |pane| self.along(pane.width(), pane.height()))
    }

    pub fn splitter(self) -> Html {
        let onpointerdown = on(move |_, press: PointerEvent| {
            let at = move |event: &PointerEvent| {
                f64::from(self.along(event.client_x(), event.client_y()))
            };
            let edge = at(&press) + self.shown_size(&press.target_unchecked_into());
            drag(move |_, event, _| self.resize(edge - at(event)));
        });
        let onkeydown = on(move |_, event: KeyboardEvent| {
            let keys = self.along(["ArrowLeft", "ArrowRight"], ["ArrowUp", "ArrowDown"]);
            if let Some(key) = keys.iter().position(|key| *key == event.key()) {
                event.prevent_default();
                self.resize(
                    self.shown_size(&event.target_unchecked_into()) + [KEY_STEP, -KEY_STEP][key],
                );
            }
        });
        let whole = self.along(window().inner_width(), window().inner_height());
        let share = self
            .size()
            .zip(whole.ok().and_then(|it| it.as_f64()))
            .map_or(0.3, |(size, whole)| size / whole);
        html! {
            <div class="splitter" role="separator" tabindex="0" title="Drag to resize"
                aria-label={format!("Resize the {}", self.name())} aria-orientation={self.along("vertical", "horizontal")}
                aria-valuenow={(share.clamp(0.0, 1.0) * 100.0).round().to_string()} {onpointerdown} {onkeydown} />
        }
    }
}

/// As variables for the page's style.
pub fn sizes() -> String {
    let variable = |pane: Pane| Some(format!("--{}:{}px;", pane.name(), pane.size()?));
    [Pane::Panel, Pane::Timeline].into_iter().filter_map(variable).collect()
}
