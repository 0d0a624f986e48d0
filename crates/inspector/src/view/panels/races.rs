//! Why the run failed, or what could have failed it.

use stillframe_core::{races::Race, runs::Moment};
use yew::{Html, html};

use crate::{
    model::{Model, Panel, session::ShownSession},
    store::act,
    view::{
        icons::Icon,
        widgets::{self, button, quoted},
    },
};

/// The failure stands above every step. A latent race stands above its own.
pub fn section(model: &Model, recording: &ShownSession) -> Html {
    let findings = &recording.findings;
    let failure =
        findings.failure.iter().map(|it| ("Why the run failed", it.to_string(), it.cause()));
    let latent = findings.latent.iter().filter(|race| race.action.action == model.step());
    let all = failure.chain(latent.map(|race| ("A latent race", race.as_latent(), Some(race))));
    let sections = all.map(|(heading, text, race)| {
        widgets::section(
            heading,
            html! {<>
                <p class="told">{quoted(&text)}</p>
                <div class="row wrap">{race.map(buttons)}{beside_passing_run(model)}</div>
            </>},
        )
    });
    html! {<>{for sections}</>}
}

fn buttons(race: &Race) -> Html {
    let Moment { step, t, .. } = Moment::of_race(0, race);
    let go_there = act(move |model| {
        model.key().cloned().into_iter().for_each(|key| model.show_moment(key, step, t))
    });
    html! {<>
        {button("small", Icon::POINTER, "Go to the moment", go_there)}
        {button("small", Icon::COPY, "Show the fix", act(|model| (model.place.panel, model.reveals_code) = (Panel::Tune, true)))}
    </>}
}

fn beside_passing_run(model: &Model) -> Option<Html> {
    let failed = model.listing().filter(|listing| listing.passed == Some(false))?;
    let twin = model.suite.passing_twin(failed)?.clone();
    Some(button(
        "small",
        Icon::PAIR,
        "Beside a passing run",
        act(move |model| model.compare_with(Some(twin.clone()))),
    ))
}
