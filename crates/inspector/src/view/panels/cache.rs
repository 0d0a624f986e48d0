//! Why the selected lookup hit or missed, and whether to trust it.

use stillframe_core::cache::{Advice, CacheResult, LookupReport, Measurement, Thresholds, Verdict};
use yew::{Html, html};

use super::{lookup_plot, playground};
use crate::{
    browser::picture::Picture,
    format,
    model::{Model, recording::Recording},
    view::{
        icons::Icon,
        widgets::{Mark, callout, code, facts, note, section},
    },
};

pub fn panel(model: &Model, recording: &Recording) -> Html {
    let introduction = match recording.lookups.is_empty() {
        true => {
            "This recording has no find or assert. Try the cache on its frames in the playground below."
        }
        false => {
            "Choose a find or an assert, in the steps or on the plot. Open an earlier run as well, and it fills the cache for this one."
        }
    };
    let case = match (model.trial(), model.lookup()) {
        (Some(trial), _) => playground::trial(model, trial),
        (_, Some(lookup)) => lookup_case(model, lookup),
        _ => section("", html! { <p class="muted">{introduction}</p> }),
    };
    html! {<>
        {case}
        {lookup_plot::section(model, recording)}
        {recording.advice.as_ref().filter(|_| model.trial().is_none()).map(|it| advice(model, it))}
        {playground::section(model)}
    </>}
}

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
            format::percent(measured.screen_diff * 100.0),
            format::percent(limits.screen * 100.0)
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
        <p class="lead">{&verdict.message}</p>
        {for verdict.risks.iter().map(|risk| callout("bad", Icon::ALERT, &risk.message))}
        if let ((Some(cached), Some(found)), Some(place)) = (&model.stage.crops, &verdict.place) {
            <div class="crops">
                {crop(cached, "Cached".into())}
                {crop(found, format!("{} at {}, {} · {}×", if verdict.hit { "Match" } else { "Best candidate" }, place.rect.x, place.rect.y, place.scale))}
            </div>
        }
        {(!numbers.is_empty()).then(|| facts(&numbers))}
    </>}
}

fn lookup_case(model: &Model, lookup: &LookupReport) -> Html {
    let title = format!("{} {}", lookup.command.name(), lookup.description);
    let limits = model.cache.thresholds(lookup.settings.thresholds);
    let row = |name: &'static str, text: fn(&CacheResult) -> Option<String>| {
        let cell = |result| html! { <td>{text(result).unwrap_or_else(|| "–".into())}</td> };
        html! { <tr><th scope="row"><code>{name}</code></th>{cell(&lookup.modelled)}{lookup.reported.as_ref().map(cell)}</tr> }
    };
    section(
        "",
        html! {<>
            {explanation(model, &title, &model.cache.verdict(lookup), lookup.measurement.as_ref(), limits)}
            {for lookup.notes.iter().map(|text| note(text))}
            if lookup.reported.as_ref().is_some_and(|reported| reported.hit != lookup.modelled.hit) {
                {callout("warn", Icon::INFO, if lookup.modelled.hit { "TestDriver's server reported a miss." } else { "TestDriver's server reported a hit." })}
            }
            <details open={lookup.reported.is_some()}>
                <summary>{"As the SDK reports it"}</summary>
                <div>
                    <table>
                        <tr><td /><th scope="col">{"Our model"}</th>{lookup.reported.as_ref().map(|_| html! { <th scope="col">{"The server"}</th> })}</tr>
                        {row("hit", |it| Some(it.hit.to_string()))}
                        {row("strategy", |it| it.strategy.clone())}
                        {row("diffPercent", |it| it.diff_percent.map(|share| format::trimmed(share, 5)))}
                        {row("createdAt", |it| it.created_at.clone())}
                        {row("imageUrl", |it| it.image_url.clone())}
                    </table>
                    <p class="note">
                        {"Ours is a model of the documented rules; the server's code is not public."}
                        {lookup.settings.key.as_ref().map(|key| html! {<>{" Key: "}<code>{key}</code></>})}
                    </p>
                </div>
            </details>
        </>},
    )
}

fn advice(model: &Model, advice: &Advice) -> Html {
    if advice.client.is_none() && advice.calls.is_empty() {
        return html! {};
    }
    let (before, after) = (&advice.before, &advice.after);
    let effect = format!(
        "Risky hits go from {} to {}, and safe hits from {} to {}.",
        before.risky_hits, after.risky_hits, before.safe_hits, after.safe_hits
    );
    section(
        "Suggested thresholds",
        html! {<>
            <p hidden={advice.client.is_none() && advice.calls.len() == 1}>{effect}</p>
            {advice.client.as_ref().map(|client| html! {<>{note("For the client:")}{code(model, &client.code)}</>})}
            {for advice.calls.iter().map(|call| html! {<>{note(&call.reason)}{code(model, &call.code)}</>})}
        </>},
    )
}
