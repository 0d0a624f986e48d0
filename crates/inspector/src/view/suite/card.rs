//! One test in the suite's list.

use stillframe_core::{runs::SharedTrouble, text::count};
use stillframe_messages::Key;
use yew::{Html, html};

use super::Standing;
use crate::{
    model::{Model, suite::Test},
    store::act,
    view::{
        icons::Icon,
        widgets::{button, note, quoted},
    },
};

const MOST_TROUBLES: usize = 3;

pub fn card(model: &Model, test: &Test, standing: Standing, is_picked: bool) -> Html {
    let (runs, failed) = (test.runs.len(), test.runs_that(false).count());
    let how_often = match failed {
        0 => count(runs, "run"),
        _ => format!("failed {failed} of {}", count(runs, "run")),
    };
    let key = test.runs_that(false).next().unwrap_or(&test.runs[0][0]).key.clone();
    let troubles = match model.suite.overview(test) {
        _ if standing == Standing::Passed => html! {},
        Some((keys, overview)) => {
            let shown = overview.troubles.iter().take(MOST_TROUBLES);
            html! {<>{for shown.map(|it| trouble(model, keys, it, overview.troubles.len() > 1))}</>}
        }
        None if failed > 0 => note("Looking for the cause…"),
        None => html! {},
    };
    html! {
        <li key={test.name.clone()} class="test" aria-current={is_picked.to_string()}>
            <button class="row" title="Show its steps" onclick={act(move |model| model.show_suite(key.clone()))}>
                {standing.mark().badge()}<b class="grow">{&test.name}</b><small>{how_often}</small>
            </button>
            {troubles}
        </li>
    }
}

fn trouble(model: &Model, keys: &[Key], shared: &SharedTrouble, is_one_of_several: bool) -> Html {
    let Some(listing) = keys.get(shared.moment.session).and_then(|key| model.listing_of(key))
    else {
        return html! {};
    };
    let go = |beside: Option<&Key>| {
        let (key, moment, beside) = (listing.key.clone(), shared.moment, beside.cloned());
        act(move |model| {
            model.show_moment(key.clone(), moment.step, moment.t);
            model.compare_with(beside.clone());
        })
    };
    let twin = model.suite.passing_twin(listing).filter(|_| listing.passed == Some(false));
    html! {<>
        <p class="told">{quoted(&shared.trouble.to_string())}</p>
        <div class="row wrap">
            {button("small", Icon::POINTER, "Go to the moment", go(None))}
            {twin.map(|twin| button("small", Icon::PAIR, "Beside a passing run", go(Some(twin))))}
            {is_one_of_several.then(|| note(&format!("in {}", count(shared.runs, "run"))))}
        </div>
    </>}
}
