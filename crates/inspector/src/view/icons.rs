//! Line icons on a 16 by 16 grid.

use yew::{Html, html};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Icon(&'static str);

impl Icon {
    pub const CHECK: Self = Self("M3 8.5l3.2 3.2L13 4.5");
    pub const CROSS: Self = Self("M4 4l8 8M12 4l-8 8");
    pub const ALERT: Self = Self("M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1");
    pub const CLOCK: Self = Self("M8 2a6 6 0 100 12A6 6 0 008 2zM8 5v3.2l2 1.3");
    pub const HOURGLASS: Self = Self("M4 2h8M4 14h8M5 2v2.5l6 7V14M11 2v2.5l-6 7V14");
    pub const QUESTION: Self = Self("M5.3 5.5a2.7 2.7 0 114 2.4C8.4 8.4 8 9 8 10M8 13v.1");
    pub const INFO: Self = Self("M8 2a6 6 0 100 12A6 6 0 008 2zM8 7.5V11M8 5.2v.1");
    pub const DASH: Self = Self("M4 8h8");
    pub const PLUS: Self = Self("M3.5 8h9M8 3.5v9");
    pub const DOT: Self = Self("M8 5a3 3 0 100 6 3 3 0 000-6zM8 7a1 1 0 100 2 1 1 0 000-2z");
    pub const PLAY: Self = Self("M5 3l8 5-8 5z");
    pub const PAUSE: Self = Self("M5.5 3.5v9M10.5 3.5v9");
    pub const BACK: Self = Self("M10 3.5L5.5 8l4.5 4.5");
    pub const FORWARD: Self = Self("M6 3.5L10.5 8 6 12.5");
    pub const FIRST: Self = Self("M4 3.5v9M12 3.5L7.5 8l4.5 4.5");
    pub const LAST: Self = Self("M12 3.5v9M4 3.5L8.5 8 4 12.5");
    pub const FIT: Self = Self("M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10");
    pub const FOLDER: Self = Self("M2 3.5h4L7.5 5H14v7.5H2z");
    pub const FILE: Self = Self("M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5");
    pub const PLUG: Self = Self("M6 2v3M10 2v3M4 5h8v2a4 4 0 01-8 0zM8 11v3");
    pub const SAVE: Self = Self("M8 2.5V10M5 7.5l3 3 3-3M3 13.5h10");
    pub const COPY: Self = Self("M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1");
    pub const UNDO: Self = Self("M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 010 7H7");
    pub const BOX: Self =
        Self("M2.5 5V2.5H5M7.5 2.5h1M11 2.5h2.5V5M2.5 7.5v1M2.5 11v2.5H5M11.5 9v5M9 11.5h5");
    pub const EYE: Self = Self(
        "M1.5 8C3 5.3 5.2 4 8 4s5 1.3 6.5 4C13 10.7 10.8 12 8 12s-5-1.3-6.5-4zM8 7a1 1 0 100 2 1 1 0 000-2z",
    );
    pub const GRID: Self = Self("M2.5 2.5h11v11h-11zM2.5 8h11M8 2.5v11");
    pub const PAIR: Self = Self("M1.5 4h5.5v8H1.5zM9 4h5.5v8H9z");
    pub const POINTER: Self = Self("M3.5 2.5l9 4.8-4 1.2-1.7 4.5z");

    pub fn html(self) -> Html {
        html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={self.0} /></svg> }
    }
}
