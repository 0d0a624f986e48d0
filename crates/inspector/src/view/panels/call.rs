//! The selected read, assertion or sleep.

use stillframe_core::{races::Step, text};
use yew::{Html, html};

use crate::{
    model::session::ShownSession,
    view::{
        icons::Icon,
        marks::Mark,
        widgets::{self, callout, facts},
    },
};

pub fn section(recording: &ShownSession, call: &Step) -> Html {
    let mark = Mark::of_call(call, &recording.findings);
    let numbers = [
        ("Began", "In the recording", Some(text::clock(call.start, 3))),
        ("Took", "From its call until it returned", Some(text::duration(call.end - call.start))),
        (
            "Limit",
            "How long it was allowed to try",
            call.limit_ms.filter(|_| call.retries).map(text::duration),
        ),
        (
            "Gave",
            "What it counted, or 1 for yes and 0 for no",
            call.found.map(|found| found.to_string()),
        ),
    ];
    let numbers =
        numbers.into_iter().filter_map(|(name, meaning, value)| Some((name, meaning, value?)));
    let idle = recording.findings.sleeps.iter().find(|sleep| sleep.step.is(call)).map(|sleep| {
        let advice = sleep.advice(recording.outline.is_playwright);
        format!("The page was at rest for {} of it. {advice}", text::duration(sleep.idle_ms))
    });
    widgets::section(
        "",
        html! {<>
            <div class="row top">{mark.badge()}<span class="grow muted">{call.id.title()}</span></div>
            <p class="headline">{mark.meaning}{"."}</p>
            {facts(&Vec::from_iter(numbers))}
            {idle.map(|idle| callout("warn", Icon::CLOCK, &idle))}
            {call.id.location.as_ref().map(|at| html! { <p class="note"><code>{at}</code></p> })}
        </>},
    )
}
