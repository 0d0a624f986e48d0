//! Every lookup by its screen diff and its score, with both thresholds to drag.

use std::rc::Rc;

use stillframe_core::{
    cache::{Chosen, Measurement, Thresholds},
    text,
    text::code::{for_cached_call, for_cached_client},
};
use web_sys::PointerEvent;
use yew::{Html, classes, html};

use super::plot::{self, Scale};
use crate::{
    browser::box_around,
    model::{Model, Selection, session::ShownSession},
    store::{act, drag, on},
    view::{
        icons::Icon,
        marks::Mark,
        widgets::{self, Slider, button, code, facts, note},
    },
};

/// The diff's axis is logarithmic from this share to 1. Smaller ones lie on its left edge.
const LEAST_SHARE: f64 = 1e-5;

/// The least by which two significant digits always differ.
const SLIDER_STEP: f64 = 0.01;

fn x_from_share(share: f64) -> f64 {
    1.0 - share.max(LEAST_SHARE).log10() / LEAST_SHARE.log10()
}

/// To two significant digits.
fn share_from_x(x: f64) -> f64 {
    let share = LEAST_SHARE.powf(1.0 - x);
    let per_unit = 10_f64.powf(1.0 - share.log10().floor());
    if x <= 0.0 { 0.0 } else { (share * per_unit).round() / per_unit }
}

/// Stretched near 1, where the scores that matter lie.
fn y_from_score(score: f64) -> f64 {
    1.0 - (1.0 - score.clamp(0.0, 1.0)).sqrt()
}

fn score_from_y(y: f64) -> f64 {
    ((1.0 - (1.0 - y).powi(2)) * 1000.0).round() / 1000.0
}

/// A lookup with no element has nothing to fail the score by.
fn place(measured: &Measurement) -> (f64, f64) {
    (
        x_from_share(measured.screen_diff),
        y_from_score(measured.element.as_ref().map_or(1.0, |element| element.best.score)),
    )
}

pub fn section(model: &Model, recording: &ShownSession) -> Html {
    let lookups = recording.lookups.iter().filter_map(|lookup| {
        Some((lookup, lookup.measurement.as_ref()?, model.lookup_verdict(lookup)))
    });
    let lookups: Vec<_> = lookups.collect();
    let trial = model.cache_case().filter(|_| model.trial().is_some());
    if lookups.is_empty() && trial.is_none() {
        return html! {};
    }
    let own = model
        .lookup()
        .map(|lookup| lookup.settings.thresholds)
        .filter(|thresholds| !thresholds.is_off());
    let Thresholds { screen, element } = model.place.thresholds.over(own.unwrap_or_default());
    let points = lookups.iter().map(|(lookup, measured, verdict)| {
        let (selection, mark) = (Selection::Lookup(lookup.index), Mark::of_lookup(verdict));
        let class = if model.place.selection == Some(selection) { "chosen" } else { "" };
        plot::point(
            place(measured),
            mark.tone,
            class,
            format!("{}: {}", lookup.description, mark.word),
            act(move |model| model.choose(selection)),
        )
    });
    let (x, y) = (x_from_share(screen), y_from_score(element));
    let content = html! {<>
        <path class="zone" d={format!("M{} {}H{}V{}H{}z", plot::x(0.0), plot::y(1.0), plot::x(x), plot::y(y), plot::x(0.0))} />
        {line("x", (x, 0.0), (x, 1.0), |model, (x, _)| model.place.thresholds.screen = Some(share_from_x(x)))}
        {line("y", (0.0, y), (1.0, y), |model, (_, y)| model.place.thresholds.element = Some(score_from_y(y)))}
        {for points}
        {trial.map(|(measured, verdict)| plot::point(place(measured), Mark::of_lookup(&verdict).tone, "chosen", "Your trial".into(), act(|_| ())))}
    </>};
    let shares = [1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0]
        .map(|share| (x_from_share(share), text::trimmed(share * 100.0, 3)));
    let scores = [0.0, 0.5, 0.8, 0.95, 1.0].map(|score| (y_from_score(score), score.to_string()));
    let (hits, risky) = (
        lookups.iter().filter(|it| it.2.hit).count(),
        lookups.iter().filter(|it| it.2.is_risky()).count(),
    );
    let total = recording.lookups.len();
    let screen_slider = Slider {
        label: "Screen threshold",
        meaning: "The largest share of pixels that may differ",
        range: (0.0, 1.0),
        step: SLIDER_STEP,
        value: x,
        text: text::percent(screen * 100.0),
        is_changed: model.place.thresholds.screen.is_some(),
    };
    let element_slider = Slider {
        label: "Element threshold",
        meaning: "The least score of the element",
        range: (0.0, 1.0),
        step: 0.001,
        value: element,
        text: text::trimmed(element, 3),
        is_changed: model.place.thresholds.element.is_some(),
    };
    widgets::section(
        "Thresholds",
        html! {<>
            if !lookups.is_empty() {
                {facts(&[
                    ("Hit rate", "Lookups that the cache answers", format!("{hits} of {total} ({:.0} %)", hits as f64 * 100.0 / total as f64)),
                    ("Risky hits", "Hits with a reason not to trust them", risky.to_string()),
                ])}
            }
            {plot::plot(Scale { name: "Screen diff, %", ticks: shares.into() }, Scale { name: "Element score", ticks: scores.into() }, content)}
            {plot::legend(&[("good", "hit"), ("bad", "risky hit"), ("warn", "miss")])}
            {note("Drag either line. Lookups in the shaded corner hit; assert and findAll have no score and lie at the top.")}
            {screen_slider.html(Rc::new(|model, x| model.place.thresholds.screen = Some(share_from_x(x))))}
            {element_slider.html(Rc::new(|model, score| model.place.thresholds.element = Some(score)))}
            if model.has_chosen_thresholds() {
                {as_code(model, recording)}
                <div>{button("small", Icon::UNDO, "Back to the test's own", act(|model| {
                    model.place.thresholds = Chosen::default();
                    model.commit();
                }))}</div>
            }
        </>},
    )
}

fn as_code(model: &Model, recording: &ShownSession) -> Html {
    const MOST_CALLS: usize = 20;
    let advice = model.place.thresholds.advice(&recording.lookups);
    let calls = (1..)
        .zip(&advice.calls)
        .take(MOST_CALLS)
        .map(|(number, call)| code(model, &for_cached_call(call, number)));
    html! {<>
        {advice.client.as_ref().map(|client| code(model, &for_cached_client(client)))}
        if !advice.calls.is_empty() {
            {note(&format!("A call's own threshold overrides the client's, as in {} here:", text::count(advice.calls.len(), "call")))}
            {for calls}
        }
    </>}
}

fn line(
    axis: &'static str,
    from: (f64, f64),
    to: (f64, f64),
    set: fn(&mut Model, (f64, f64)),
) -> Html {
    let d = format!("M{} {}L{} {}", plot::x(from.0), plot::y(from.1), plot::x(to.0), plot::y(to.1));
    let onpointerdown = on(move |_, event: PointerEvent| {
        if let Some(area) = box_around(&event, ".plot") {
            drag(move |model, event, is_last| {
                set(model, plot::pointed_at(event, &area));
                if is_last {
                    model.commit();
                }
            });
        }
    });
    html! {<><path class="threshold" d={d.clone()} /><path class={classes!("handle", axis)} {d} {onpointerdown} /></>}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_notch_of_the_slider_has_a_threshold_that_leads_back_to_it() {
        for notch in (0..=100).map(f64::from) {
            let x = x_from_share(share_from_x(notch * SLIDER_STEP));
            assert_eq!((x / SLIDER_STEP).round(), notch);
        }
    }
}
