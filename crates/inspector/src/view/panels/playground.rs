//! Cache lookups of the user's own, on any two frames or on the live screen.

use stillframe_core::{cache::Thresholds, text};
use yew::{Html, html};

use super::lookup_verdict::explanation;
use crate::{
    model::{Model, Trial, stage::Tool},
    store::act,
    view::{
        dialogs::pick,
        icons::Icon,
        widgets::{self, button, callout, note, toggle},
    },
};

fn draw_button(model: &Model, label: &str) -> Html {
    let is_drawing = model.stage.tool == Some(Tool::Element);
    let onclick = act(move |model| model.stage.tool = (!is_drawing).then_some(Tool::Element));
    toggle(Some(Icon::BOX), label, "Then drag on the screen", is_drawing, onclick)
}

pub fn trial(model: &Model, trial: &Trial) -> Html {
    let limits = model.place.thresholds.over(Thresholds::default());
    let title = format!("Your trial, cached {}", model.whereabouts(&trial.cached));
    let outcome = match (model.cache_case(), &model.cache.measured) {
        (Some((measured, verdict)), _) => {
            explanation(model, &title, &verdict, Some(measured), limits)
        }
        (_, Some(Err(why))) => callout("bad", Icon::ALERT, why),
        _ => note("Searching the screen…"),
    };
    let advice = match trial.element {
        Some(_) => {
            "Move the playhead, or act on the live screen, to look the element up on other frames."
        }
        None => "This is the screen test alone, as for an assert. Draw a box to try a find.",
    };
    widgets::section(
        "",
        html! {<>
            {outcome}
            {trial.element.map(|element| note(&format!("Your box is {}.", text::place(element))))}
            {score_chart(model, trial, limits.element)}
            {note(advice)}
            <div class="row wrap">
                {draw_button(model, if trial.element.is_some() { "Draw another box" } else { "Draw a box" })}
                {button("small", Icon::CROSS, "End the trial", act(|model| {
                    model.set_trial(None);
                    model.stage.tool = None;
                }))}
            </div>
        </>},
    )
}

/// The score in place keeps up with every frame, while the whole search waits for a still one.
fn score_chart(model: &Model, trial: &Trial, threshold: f64) -> Option<Html> {
    let now = model.stage.facts.score_at_box.filter(|_| trial.element.is_some())?;
    let y = |score: f64| 38.0 - score.clamp(0.0, 1.0) * 36.0;
    let step = 320.0 / (model.cache.scores.len().max(2) - 1) as f64;
    let points: Vec<_> = model
        .cache
        .scores
        .iter()
        .enumerate()
        .map(|(n, &score)| format!("{:.1},{:.1}", n as f64 * step, y(score)))
        .collect();
    Some(html! {<>
        <p class="row"><span class="grow muted">{"Score in place, frame by frame"}</span><output><b>{format!("{now:.3}")}</b></output></p>
        <svg class="plot" viewBox="0 0 320 40" aria-hidden="true">
            <path class="threshold" d={format!("M0 {}h320", y(threshold))} />
            <path class="grid" d="M0 38h320" />
            <polyline class="front" points={points.join(" ")} />
        </svg>
    </>})
}

pub fn section(model: &Model) -> Html {
    let key = model.cache.test_file.as_ref();
    widgets::section(
        "Playground",
        html! {<>
            <div class="row wrap">
                if model.trial().is_none() {
                    {draw_button(model, "Cache an element")}
                }
                {button("small", Icon::FIT, "Cache this frame", act(|model| model.cache_frame(model.place.playhead)))}
                {button("small", Icon::FILE, "Choose files", act(|_| pick("pick-files")))}
            </div>
            {note("Or drop two screenshots, cached and current in the order of their names. Drop a test file to see its cache key.")}
            {key.map(|(file, key)| html! { <p role="status">{"The key of "}{file}{" is "}<code>{key}</code>{". Any edit to it empties its cache."}</p> })}
        </>},
    )
}
