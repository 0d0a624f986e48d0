//! Several runs at once: two compared, and the steps of all ranked.

use stillframe_core::{
    runs::{RankedStep, StepPair},
    text,
    text::count,
};
use stillframe_messages::{Comparison, Job, Key};
use yew::{Html, classes, html};

use crate::{
    model::{Dialog, Model, Panel, Selection, session::ShownSession},
    store::act,
    view::{
        header::session_title,
        icons::Icon,
        widgets::{Mark, button, empty, note, quoted, section, select},
    },
};

const MOST_ROWS: usize = 200;

pub fn panel(model: &Model, recording: &ShownSession) -> Html {
    if model.library.len() < 2 {
        let open =
            button("", Icon::FOLDER, "Open more", act(|model| model.dialog = Some(Dialog::Open)));
        return empty(
            "One run is open",
            "Open another run of this test to see where they part, or a folder of runs to rank their steps.",
            open,
        );
    }
    let others = model.library.iter().filter(|listing| listing.key != recording.key);
    let asked = if let Some(Job::Compare(other)) = &model.job { Some(other) } else { None };
    let compared = asked.or(recording.comparison.as_ref().map(|comparison| &comparison.other));
    let chosen = others
        .clone()
        .position(|listing| Some(&listing.key) == compared)
        .map_or(0, |place| place + 1);
    let names = ["Choose a run".to_owned()]
        .into_iter()
        .chain(others.map(|listing| session_title(model, listing)));
    html! {<>
        {section("Compare with", html! {<>
            {select("Run to compare with", names.collect(), chosen, compare_with)}
            {recording.comparison.as_ref().map(|it| comparison(recording, it))}
        </>})}
        {section(&format!("Worst steps of {}", count(model.library.len(), "run")), match &recording.ranking {
            Some((keys, steps)) => html! {<>{for steps.iter().take(MOST_ROWS).map(|step| ranked(keys, step))}</>},
            None => note("Judging every step of every run…"),
        })}
    </>}
}

fn compare_with(model: &mut Model, choice: usize) {
    let mut others = model.library.iter().filter(|listing| Some(&listing.key) != model.key());
    let job = choice
        .checked_sub(1)
        .and_then(|place| others.nth(place))
        .map(|other| Job::Compare(other.key.clone()));
    model.ask(job);
    if let Some(recording) = &mut model.recording {
        (recording.comparison, recording.revision) = (None, recording.revision + 1);
    }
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
                    <span class="grow clip" title={pair.id.location.clone()}>{pair.id.short_title()}</span>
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
            model.show_session(key);
            model.choose(Selection::Step(step));
            model.panel = Panel::Why;
        }
    });
    html! {
        <button class="choice" title={step.location.clone()} {onclick}>
            <span class="clip"><b>{&step.title}</b><span class="muted">{" · "}{&step.test}</span></span>
            <span class={classes!("note", (step.early > 0).then_some("toned bad"))}>{parts.join(" · ")}</span>
        </button>
    }
}
