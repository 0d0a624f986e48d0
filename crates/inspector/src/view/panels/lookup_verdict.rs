//! One lookup's verdict, whether it is the test's or the user's own.

use stillframe_core::{
    cache::{Measurement, Thresholds, Verdict},
    text,
};
use yew::{Html, html};

use crate::{
    browser::picture::Picture,
    model::Model,
    view::{
        icons::Icon,
        marks::Mark,
        widgets::{callout, facts},
    },
};

/// The verdict, its risks, the crops and the numbers.
pub fn explanation(
    model: &Model,
    title: &str,
    verdict: &Verdict,
    measured: Option<&Measurement>,
    limits: Thresholds,
) -> Html {
    let mut numbers = Vec::new();
    if let Some(measured) = measured {
        let diff = format!(
            "{} of {}",
            text::percent(measured.screen_diff * 100.0),
            text::percent(limits.screen * 100.0)
        );
        numbers.push((
            "Screen diff",
            "The share of pixels that differ from the cached screen, and the most allowed",
            diff,
        ));
        if let Some(element) = &measured.element {
            numbers.push((
                "In place",
                "How well the cached element matches where it was, from −1 to 1",
                format!("{:.3}", element.at_box.score),
            ));
            numbers.push((
                "Best score",
                "Its best match anywhere, at any scale",
                format!("{:.3}", element.best.score),
            ));
        }
    }
    let crop = |picture: &Picture, caption: String| html! { <figure>{picture.html()}<figcaption>{caption}</figcaption></figure> };
    html! {<>
        <div class="row">{Mark::of_lookup(verdict).badge()}<span class="grow clip muted">{title}</span></div>
        <p class="lead">{verdict.to_string()}</p>
        {for verdict.risks.iter().map(|risk| callout("bad", Icon::ALERT, &risk.to_string()))}
        if let ((Some(cached), Some(found)), Some(place)) = (&model.stage.crops, &verdict.place) {
            <div class="crops">
                {crop(cached, "Cached".into())}
                {crop(found, format!("{} at {}, {} · {}×", if verdict.hit { "Match" } else { "Best candidate" }, place.rect.x, place.rect.y, place.scale))}
            </div>
        }
        {(!numbers.is_empty()).then(|| facts(&numbers))}
    </>}
}
