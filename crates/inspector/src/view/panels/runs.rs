//! Several runs at once: two compared, and the steps of all ranked.

use stillframe_core::{
    runs::{RankedStep, StepPair},
    text,
    text::count,
};
use stillframe_messages::{Comparison, Key, Listing, Ranking};
use yew::{Html, classes, html};

use crate::{
    model::{Dialog, Model, Selection, session::ShownSession},
    store::act,
    view::{
        icons::Icon,
        marks::Mark,
        widgets::{button, empty, note, quoted, section, select, step_title},
    },
};

const MOST_ROWS: usize = 200;

pub fn panel(model: &Model, recording: &ShownSession) -> Html {
    if model.suite.runs() < 2 {
        let open =
            button("", Icon::FOLDER, "Open more", act(|model| model.dialog = Some(Dialog::Open)));
        return empty(
            "One run is open",
            "Open another run of this test to see where they part, or a folder of runs to rank their steps.",
            open,
        );
    }
    let others = others(model);
    let chosen = others
        .iter()
        .position(|it| Some(&it.key) == model.place.compared.as_ref())
        .map_or(0, |at| at + 1);
    let names = ["Choose a run".to_owned()]
        .into_iter()
        .chain(others.iter().map(|it| model.suite.title(it)));
    html! {<>
        {section("Compare with", html! {<>
            {select("Run to compare with", names.collect(), chosen, compare_with)}
            {model.comparison().map(|it| comparison(recording, it))}
        </>})}
        {section(&format!("Worst steps of {}", count(model.suite.runs(), "run")), ranking(recording.ranking.as_ref()))}
    </>}
}

fn ranking(ranking: Option<&Ranking>) -> Html {
    let Some(Ranking { sessions, steps, is_finished }) = ranking else {
        return note("Judging every step of every run…");
    };
    html! {<>
        if !is_finished {
            {note(&format!("So far, from {}…", count(sessions.len(), "run")))}
        }
        {for steps.iter().take(MOST_ROWS).map(|step| ranked(sessions, step))}
    </>}
}

/// Those of the same test first.
fn others(model: &Model) -> Vec<&Listing> {
    let test = model.listing().map(|own| &own.test);
    let mut others = Vec::from_iter(
        model.library.iter().filter(|it| it.steps > 0 && Some(&it.key) != model.key()),
    );
    others.sort_by_key(|it| Some(&it.test) != test);
    others
}

fn compare_with(model: &mut Model, choice: usize) {
    let other = choice.checked_sub(1).and_then(|at| Some(others(model).get(at)?.key.clone()));
    model.compare_with(other);
}

fn comparison(recording: &ShownSession, comparison: &Comparison) -> Html {
    let row = |(index, pair): (usize, &StepPair)| {
        let own = pair
            .first
            .and_then(|step| recording.result(step))
            .map(|it| it.before.as_ref().unwrap_or(&it.shown));
        let badge = |wait: Option<&stillframe_messages::WaitRow>| {
            wait.map_or(html! {{"–"}}, |it| Mark::of_wait(it.verdict).badge())
        };
        let (step, t) = (pair.first, pair.t);
        let onclick = act(move |model| match step {
            Some(step) => model.choose(Selection::Step(step)),
            None => t.into_iter().for_each(|t| model.seek(t)),
        });
        html! {
            <button class={classes!("choice", (comparison.runs.parting == Some(index)).then_some("parting"))} {onclick}>
                <span class="row">
                    {step_title(&pair.id.command, pair.id.label.as_deref().unwrap_or_default())}
                    if pair.first.or(pair.second).is_some() {
                        {badge(own)}<span class="note">{"vs"}</span>{badge(pair.second.and_then(|step| comparison.waits.get(step)))}
                    }
                </span>
                if !pair.differences.is_empty() { <span class="note">{quoted(&pair.to_string())}</span> }
            </button>
        }
    };
    let first = comparison.runs.parting.unwrap_or(0).saturating_sub(MOST_ROWS / 2);
    html! {<>
        <p class="told">{quoted(&comparison.runs.to_string())}</p>
        {note("This run is the first. The other's diffs and traffic lie in grey on the timeline, step on step.")}
        {for comparison.runs.pairs.iter().enumerate().skip(first).take(MOST_ROWS).map(row)}
    </>}
}

fn ranked(keys: &[Key], step: &RankedStep) -> Html {
    let worst = step.occurrences.first().and_then(|it| Some((keys.get(it.run)?.clone(), it.step)));
    let counts = [
        (step.early, "early"),
        (step.timed_out, "timed out"),
        (step.slow, "slow"),
        (step.unknown, "unknown"),
    ];
    let mut parts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{word} in {count} of {}", step.runs))
        .collect();
    parts.push(format!("{} wasted", text::duration(step.wasted_ms)));
    parts.extend((step.what_ifs > 0).then(|| count(step.what_ifs, "what-if")));
    let onclick = act(move |model| {
        if let Some((key, step)) = worst.clone() {
            model.show_moment(key, Some(Selection::Step(step)), None);
        }
    });
    html! {
        <button class="choice" title={step.location.clone()} {onclick}>
            <span class="clip"><b>{&step.title}</b><span class="muted">{" · "}{&step.test}</span></span>
            <span class={classes!("note", (step.early > 0).then_some("toned bad"))}>{parts.join(" · ")}</span>
        </button>
    }
}
