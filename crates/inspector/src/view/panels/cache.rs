//! Why the selected lookup hit or missed, and whether to trust it.

use stillframe_core::{
    cache::{Advice, CacheResult, LookupReport},
    text,
    text::{
        code::{for_cached_call, for_cached_client},
        tally_change,
    },
};
use yew::{Html, html};

use super::{lookup_plot, lookup_verdict::explanation, playground};
use crate::{
    model::{Model, session::ShownSession},
    view::{
        icons::Icon,
        widgets::{callout, code, note, section},
    },
};

pub fn panel(model: &Model, recording: &ShownSession) -> Html {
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

fn lookup_case(model: &Model, lookup: &LookupReport) -> Html {
    let title = format!("{} {}", lookup.command.name(), lookup.description);
    let limits = model.place.thresholds.over(lookup.settings.thresholds);
    let row = |name: &'static str, text: fn(&CacheResult) -> Option<String>| {
        let cell = |result| html! { <td>{text(result).unwrap_or_else(|| "–".into())}</td> };
        html! { <tr><th scope="row"><code>{name}</code></th>{cell(&lookup.modelled)}{lookup.reported.as_ref().map(cell)}</tr> }
    };
    section(
        "",
        html! {<>
            {explanation(model, &title, &model.lookup_verdict(lookup), lookup.measurement.as_ref(), limits)}
            {for lookup.assumptions.iter().map(|it| note(&it.to_string()))}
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
                        {row("diffPercent", |it| it.diff_percent.map(|share| text::trimmed(share, 5)))}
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
    let effect = tally_change(advice.before, advice.after);
    section(
        "Suggested thresholds",
        html! {<>
            <p hidden={advice.client.is_none() && advice.calls.len() == 1}>{effect}</p>
            {advice.client.as_ref().map(|client| html! {<>{note("For the client:")}{code(model, &for_cached_client(client))}</>})}
            {for (1..).zip(&advice.calls).map(|(number, call)| html! {<>{note(&call.to_string())}{code(model, &for_cached_call(call, number))}</>})}
        </>},
    )
}
