//! The suite's page: every test with why it failed, beside the steps of the one that is picked.

mod card;
mod grid;

use stillframe_core::{runs::Trouble, text::count};
use yew::{Html, html};

use super::{
    icons::Icon,
    marks::Mark,
    widgets::{empty, note},
};
use crate::model::{Model, suite::Test};

const MOST_TESTS: usize = 500;

/// How a test stands, in the order of the list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Flaky,
    Failed,
    Latent,
    BadWait,
    Passed,
    NoOutcome,
}

impl Standing {
    fn of(model: &Model, test: &Test) -> Self {
        let [passed, failed] = [true, false].map(|passed| test.runs_that(passed).next().is_some());
        let trouble = model.suite.overview(test).and_then(|(_, it)| it.troubles.first());
        match trouble.map(|it| &it.trouble) {
            _ if failed && passed => Self::Flaky,
            _ if failed => Self::Failed,
            Some(Trouble::Failure(_)) => Self::Failed,
            Some(Trouble::Latent(_)) => Self::Latent,
            _ if passed => Self::Passed,
            Some(Trouble::Wait(..)) => Self::BadWait,
            None => Self::NoOutcome,
        }
    }

    fn mark(self) -> Mark {
        let (tone, icon, word, meaning) = match self {
            Self::Failed => ("bad", Icon::CROSS, "failed", "No run of it passed"),
            Self::Flaky => {
                ("warn", Icon::ALERT, "flaky", "It failed in some runs, and passed in others")
            }
            Self::Latent => {
                ("warn", Icon::CLOCK, "latent race", "It passed, with a step that ran too soon")
            }
            Self::BadWait => {
                ("warn", Icon::CLOCK, "bad wait", "A wait was early, slow or timed out")
            }
            Self::Passed => ("good", Icon::CHECK, "passed", "No run of it failed"),
            Self::NoOutcome => {
                ("neutral", Icon::DASH, "no outcome", "Its recordings do not say how it ended")
            }
        };
        Mark { tone, icon, word, meaning }
    }
}

pub fn page(model: &Model) -> Html {
    let mut tests: Vec<_> =
        model.suite.tests.iter().map(|it| (Standing::of(model, it), it)).collect();
    tests.sort_by_key(|(standing, _)| *standing);
    let picked = model.key().and_then(|key| model.suite.test_of(key));
    let Some(picked) = picked.or(tests.first().map(|it| it.1)) else {
        return html! { <main class="welcome empty">{empty("No runs are open", "A run is a recording that has steps.", html! {})}</main> };
    };
    let tally = tests.chunk_by(|a, b| a.0 == b.0).map(|alike| {
        html! { <span class="row"><b>{alike.len()}</b>{alike[0].0.mark().badge()}</span> }
    });
    let done = tests.iter().filter(|(_, test)| model.suite.overview(test).is_some()).count();
    let cards = tests
        .iter()
        .take(MOST_TESTS)
        .map(|&(standing, test)| card::card(model, test, standing, test.name == picked.name));
    html! {
        <main class="suite" aria-label="Suite">
            <section class="tests" aria-label="Tests">
                <div class="bar">
                    <h2>{count(tests.len(), "test")}{" in "}{count(model.suite.runs(), "run")}</h2>
                    <span class="grow" />
                    if done < tests.len() {
                        <progress aria-label="Analysing" value={(done as f64 / tests.len() as f64).to_string()} />
                    }
                    <span class="row wrap tally">{for tally}</span>
                </div>
                <div class="scrolls" tabindex="0">
                    <ul>{for cards}</ul>
                    {(tests.len() > MOST_TESTS).then(|| note(&format!("{} more are left out.", tests.len() - MOST_TESTS)))}
                </div>
            </section>
            {grid::grid(model, picked)}
        </main>
    }
}
