//! What several sections of the page are made of.

use maud::{Markup, html};
use stillframe_core::{
    geometry::{Rect, Size},
    text::whole,
};

use crate::report::{Report, results::KeyFrame};

/// A count in a table, which stands out unless it is zero.
pub fn cell(count: usize, tone: &str) -> Markup {
    html! {
        @if count == 0 { td.number.muted { "0" } }
        @else { td class={ "number toned " (tone) } { (whole(count as f64)) } }
    }
}

pub fn table(texts: &[&str], numbers: &[&str], rows: impl Iterator<Item = Markup>) -> Markup {
    html! {
        div.card.scroll tabindex="0" { table {
            thead { tr {
                @for name in texts { th { (name) } }
                @for name in numbers { th.number { (name) } }
            } }
            tbody { @for row in rows { (row) } }
        } }
    }
}

pub fn frames(report: &Report, frames: &[KeyFrame]) -> Markup {
    let images = &report.results.images;
    let drawn = frames.iter().filter_map(|frame| Some((frame, images.get(frame.image.as_ref()?)?)));
    html! {
        div.frames {
            @for (frame, image) in drawn {
                figure {
                    div {
                        img alt={ "Screen: " (frame.caption) } src={ "data:image/jpeg;base64," (image) };
                        @for &region in &frame.regions { i style=(placed(region, frame.screen)) {} }
                    }
                    figcaption { (frame.caption) }
                }
            }
        }
    }
}

pub fn command(purpose: &str, command: &str) -> Markup {
    html! { p.open { (purpose) " " code { (command) } } }
}

pub fn evidence(report: &Report, key_frames: &[KeyFrame], open: &str) -> Markup {
    html! { (frames(report, key_frames)) (command("Open in the inspector", open)) }
}

fn placed(region: Rect, screen: Size) -> String {
    let percent = |part: u32, whole: u32| 100.0 * f64::from(part) / f64::from(whole.max(1));
    let [left, width] = [region.x, region.width].map(|x| percent(x, screen.width));
    let [top, height] = [region.y, region.height].map(|y| percent(y, screen.height));
    format!("left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%")
}
