//! The frame of a scatter plot. Positions are fractions of its area, from the bottom left.

use web_sys::{DomRect, PointerEvent};
use yew::{Html, classes, html};

use crate::{browser::fractions, view::widgets::Click};

const SIZE: (f64, f64) = (320.0, 190.0);
/// Left, top, right and bottom edges of the area within [`SIZE`].
const AREA: (f64, f64, f64, f64) = (38.0, 18.0, 310.0, 158.0);

pub fn x(fraction: f64) -> String {
    format!("{:.1}", AREA.0 + fraction.clamp(0.0, 1.0) * (AREA.2 - AREA.0))
}

pub fn y(fraction: f64) -> String {
    format!("{:.1}", AREA.3 - fraction.clamp(0.0, 1.0) * (AREA.3 - AREA.1))
}

/// `plot` is the box of the whole drawing.
pub fn pointed_at(event: &PointerEvent, plot: &DomRect) -> (f64, f64) {
    let (x, y) = fractions(event, plot);
    let (x, y) =
        ((x * SIZE.0 - AREA.0) / (AREA.2 - AREA.0), (AREA.3 - y * SIZE.1) / (AREA.3 - AREA.1));
    (x.clamp(0.0, 1.0), y.clamp(0.0, 1.0))
}

pub struct Scale {
    pub name: &'static str,
    pub ticks: Vec<(f64, String)>,
}

pub fn plot(across: Scale, up: Scale, content: Html) -> Html {
    let columns = across.ticks.iter().map(|(at, label)| {
        html! {<>
            <line class="grid" x1={x(*at)} x2={x(*at)} y1={y(0.0)} y2={y(1.0)} />
            <text x={x(*at)} y={(AREA.3 + 14.0).to_string()} text-anchor="middle">{label}</text>
        </>}
    });
    let rows = up.ticks.iter().map(|(at, label)| {
        html! {<>
            <line class="grid" x1={x(0.0)} x2={x(1.0)} y1={y(*at)} y2={y(*at)} />
            <text x={(AREA.0 - 8.0).to_string()} y={y(*at)} dy="3" text-anchor="end">{label}</text>
        </>}
    });
    html! {
        <svg class="plot" viewBox={format!("0 0 {} {}", SIZE.0, SIZE.1)} role="img" aria-label={format!("{} against {}", up.name, across.name)}>
            {for columns}{for rows}
            <text x="0" y="8">{up.name}</text>
            <text x={x(1.0)} y={(SIZE.1 - 3.0).to_string()} text-anchor="end">{across.name}</text>
            {content}
        </svg>
    }
}

/// Its shape tells its tone too: a circle is good, a triangle bad, and a square neither.
pub fn point(
    at: (f64, f64),
    tone: &'static str,
    class: &'static str,
    title: String,
    onclick: Click,
) -> Html {
    let shape = match tone {
        "bad" => "m0-5.5l5.5 9.5h-11z",
        "good" | "info" => "m-4.5 0a4.5 4.5 0 109 0a4.5 4.5 0 10-9 0",
        _ => "m-4-4h8v8h-8z",
    };
    html! { <path class={classes!("point", tone, class)} d={format!("M{} {}{shape}", x(at.0), y(at.1))} {onclick}><title>{title}</title></path> }
}

pub fn legend(entries: &[(&'static str, &'static str)]) -> Html {
    let entries = entries.iter().map(|&(tone, name)| {
        let shape = match tone {
            "bad" => "▲",
            "good" | "info" => "●",
            _ => "■",
        };
        html! { <span><span class={classes!("toned", tone)}>{shape}</span>{" "}{name}</span> }
    });
    html! { <p class="note legend">{for entries}</p> }
}
