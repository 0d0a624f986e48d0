//! What is boxed on the screen.

use stillframe_core::{geometry::Rect, text};
use web_sys::PointerEvent;
use yew::{Callback, Html, classes, html};

use super::{labels::Labels, pointer};
use crate::{
    browser::window,
    model::{Model, Motion, Panel, stage::View},
    store::on,
};

const MOST_RIVALS: usize = 12;

struct Boxed {
    kind: &'static str,
    rect: Rect,
    label: String,
    grab: Option<Callback<PointerEvent>>,
}

impl Boxed {
    fn new(kind: &'static str, rect: Rect, label: &str) -> Self {
        Self { kind, rect, label: label.into(), grab: None }
    }
}

/// The last matters most, and has the first pick of a place for its label.
fn draw(model: &Model, boxes: Vec<Boxed>) -> Html {
    let screen = model.stage.scene.screen;
    let fitted = f64::from(model.stage.fitted_width) / window().device_pixel_ratio();
    let scale = model.place.camera.map_or(fitted / f64::from(screen.width), |it| it.scale);
    let mut labels = Labels::new(screen, scale);
    let drawn = boxes.into_iter().rev().filter_map(|Boxed { kind, rect, label, grab }| {
        let rect = rect.intersection(screen.bounds())?;
        let side = labels.place(rect, &label);
        let class = classes!("box", kind, side, grab.is_some().then_some("movable"));
        Some(html! { <div {class} style={placed(model, rect)} onpointerdown={grab}><span hidden={side.is_none()}>{label}</span></div> })
    });
    html! {<>{for Vec::from_iter(drawn).into_iter().rev()}</>}
}

fn sketch(model: &Model, is_earlier: bool) -> Option<Boxed> {
    let sketch = model.stage.sketch.filter(|_| model.stage.is_sketch_on_earlier == is_earlier)?;
    Some(Boxed::new("cached", sketch, &format!("{} × {} px", sketch.width, sketch.height)))
}

pub fn on_earlier(model: &Model) -> Html {
    let cached =
        model.stage.scene.element.map(|(cached, _)| Boxed::new("cached", cached, "cached"));
    draw(model, cached.into_iter().chain(sketch(model, true)).collect())
}

pub fn on_current(model: &Model) -> Html {
    let mut boxes = Vec::new();
    let mut add = |kind, rect, label: &str| boxes.push(Boxed::new(kind, rect, label));
    if model.trial().is_some() || model.shows_lookup() {
        lookup(model, &mut add);
    } else {
        wait(model, &mut add);
    }
    for (index, &region) in model.settings().ignore.iter().enumerate() {
        let grab = on(move |model, event: PointerEvent| pointer::drag_region(model, &event, index));
        let grab = (model.place.panel == Panel::Tune).then_some(grab);
        boxes.push(Boxed { grab, ..Boxed::new("ignored", region, "ignored") });
    }
    boxes.extend(sketch(model, false));
    draw(model, boxes)
}

fn wait(model: &Model, add: &mut dyn FnMut(&'static str, Rect, &str)) {
    if model.place.motion == Motion::Following {
        return;
    }
    if matches!(model.view(), View::Frame | View::SideBySide) && !model.is_at_wait_end() {
        model.stage.facts.changed.iter().for_each(|&changed| add("changed", changed, ""));
    }
    let stretch = model.step().and_then(|step| model.recording.as_ref()?.stretch(step));
    let is_within = stretch.is_some_and(|(from, to)| (from..=to).contains(&model.place.playhead));
    let Some(report) = model.report().filter(|_| is_within) else { return };
    for ambient in &report.ambient {
        add("ambient", ambient.region, &format!("ambient: {}", ambient.kind));
    }
    for incidental in &report.incidental {
        add("ambient", incidental.region, &format!("incidental: {}", incidental.kind));
    }
    let unready =
        model.shown_poll().and_then(|poll| poll.learned.as_ref()).map_or(&[][..], |it| &it.unready);
    let largest = unready.iter().max_by_key(|region| region.area());
    for region in unready {
        add("rival", *region, if Some(region) == largest { "not as learned yet" } else { "" });
    }
    if let Some(region) = model.shown_wait().and_then(|wait| wait.cause.as_ref()?.region) {
        add("guilty", region, "cause");
    }
}

fn lookup(model: &Model, add: &mut dyn FnMut(&'static str, Rect, &str)) {
    let Some((measured, verdict)) = model.cache_case().filter(|_| model.boxing_on().is_none())
    else {
        return model
            .trial()
            .and_then(|trial| trial.element)
            .into_iter()
            .for_each(|rect| add("cached", rect, "cached"));
    };
    let mut add = |kind, rect: Rect, label: &str| {
        add(kind, rect.rescaled(measured.size, model.stage.scene.screen), label)
    };
    let place = verdict.place.as_ref().map(|place| place.rect);
    match &measured.element {
        Some(element) => {
            let shown = |rival: &&_| {
                model.view() == View::Scores
                    || verdict.risks.iter().any(|risk| risk.regions.contains(rival))
            };
            for rival in element
                .rivals
                .iter()
                .filter(|rival| Some(rival.rect) != place && shown(&&rival.rect))
                .take(MOST_RIVALS)
            {
                add(
                    "rival",
                    rival.rect,
                    &if model.view() == View::Scores {
                        format!("{:.2}", rival.score)
                    } else {
                        String::new()
                    },
                );
            }
            if Some(element.at_box.rect) != place {
                add("ambient", element.at_box.rect, "");
            }
        }
        None => measured.changed.iter().for_each(|changed| add("changed", changed.bounds, "")),
    }
    let is_rival = |rect: &Rect| {
        measured.element.iter().flat_map(|it| &it.rivals).any(|rival| rival.rect == *rect)
    };
    for &region in verdict
        .risks
        .iter()
        .flat_map(|risk| &risk.regions)
        .filter(|rect| !is_rival(rect) && Some(**rect) != place)
    {
        add("guilty", region, if place.is_none() { "changed" } else { "" });
    }
    if let Some(found) = &verdict.place {
        let (kind, word) = match (verdict.hit, verdict.is_risky()) {
            (_, true) => ("guilty", "risky hit"),
            (true, _) => ("found", "hit"),
            _ => ("rival", "best candidate"),
        };
        add(kind, found.rect, &format!("{word} {:.3}", found.score));
    }
}

/// The CSS that puts an element on a box of the screen.
pub fn placed(model: &Model, rect: Rect) -> String {
    let screen = model.stage.scene.screen;
    let share =
        |length: u32, whole: u32| text::trimmed(f64::from(length) * 100.0 / f64::from(whole), 4);
    let (left, width) = (share(rect.x, screen.width), share(rect.width, screen.width));
    let (top, height) = (share(rect.y, screen.height), share(rect.height, screen.height));
    format!("left:{left}%;top:{top}%;width:{width}%;height:{height}%")
}
