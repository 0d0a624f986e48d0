//! Why the run failed, or what could have failed it.

use stillframe_core::races::Race;
use yew::{Html, html};

use crate::{
    model::{Model, Panel, Selection, session::ShownSession},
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
            html! {<><p class="told">{quoted(&text)}</p>{race.map(buttons)}</>},
        )
    });
    html! {<>{for sections}</>}
}

fn buttons(race: &Race) -> Html {
    let (step, moment) = (race.action.action, race.reader.moment);
    let go_there = act(move |model| {
        step.into_iter().for_each(|step| model.choose(Selection::Step(step)));
        moment.into_iter().for_each(|t| model.seek(t));
    });
    html! {
        <div class="row wrap">
            {button("small", Icon::POINTER, "Go to the moment", go_there)}
            {button("small", Icon::COPY, "Show the fix", act(|model| (model.panel, model.reveals_code) = (Panel::Tune, true)))}
        </div>
    }
}
