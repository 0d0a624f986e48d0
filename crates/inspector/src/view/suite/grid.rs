//! One test's steps against its runs.

use stillframe_core::{
    diagnose::Verdict,
    runs::{Fate, Overview, StepRow},
    text::count,
};
use stillframe_messages::{Key, Listing};
use yew::{Html, classes, html};

use crate::{
    model::{Model, suite::Test},
    store::act,
    view::{
        marks::Mark,
        roving,
        widgets::{empty, note, step_title},
    },
};

const MOST_ROWS: usize = 200;
const MOST_RUNS: usize = 50;

pub fn grid(model: &Model, test: &Test) -> Html {
    let body = match model.suite.overview(test) {
        Some((keys, overview)) => table(model, keys, overview),
        None => empty("", "Judging every step of its runs…", html! {}),
    };
    html! {
        <section class="matrix" aria-label="Steps against runs">
            <div class="bar"><h2 class="clip">{&test.name}</h2></div>
            <div key={test.name.clone()} class="scrolls" tabindex="0">{body}</div>
        </section>
    }
}

fn fates(row: &StepRow) -> impl Iterator<Item = Fate> {
    row.cells.iter().flatten().map(|cell| cell.0)
}

fn table(model: &Model, keys: &[Key], overview: &Overview) -> Html {
    let first_pages = overview.runs.iter().map(|run| model.listing_of(&keys[run[0]]));
    let mut runs: Vec<(usize, &Listing)> =
        first_pages.enumerate().filter_map(|(run, it)| Some((run, it?))).collect();
    runs.sort_by_key(|(_, listing)| listing.passed != Some(false));
    runs.truncate(MOST_RUNS);
    runs.sort_by_key(|(run, _)| *run);
    let failed = overview.rows.iter().position(|row| fates(row).any(|it| it == Fate::Failed));
    let first = failed.unwrap_or(0).saturating_sub(MOST_ROWS * 3 / 4);
    let rows = &overview.rows[first..overview.rows.len().min(first + MOST_ROWS)];

    let head = |&(run, listing): &(usize, &Listing)| {
        let retry = listing.attempt.filter(|&it| it > 1).map(|it| format!("retry {}", it - 1));
        html! {
            <th scope="col" title={model.suite.title(listing)}>
                <div>{"Run "}{run + 1}</div>
                {listing.passed.map(|passed| Mark::of_outcome(passed).badge())}
                <div>{retry}</div>
            </th>
        }
    };
    let row = |(index, row): (usize, &StepRow)| {
        let cells =
            runs.iter().map(|&(run, _)| cell(keys, row, run, index == 0 && run == runs[0].0));
        html! {
            <tr>
                <th scope="row">
                    <div class="row">
                        {step_title(&row.id.command, row.id.label.as_deref().unwrap_or_default())}
                        <small title={row.id.location.clone()}>{row.id.location.as_deref().and_then(|it| it.rsplit('/').next())}</small>
                    </div>
                </th>
                {for cells}
            </tr>
        }
    };
    let mut marks: Vec<Mark> = Vec::new();
    for mark in rows.iter().flat_map(fates).map(Mark::of_fate) {
        marks.extend(marks.iter().all(|known| known.word != mark.word).then_some(mark));
    }
    let is_cut = rows.len() < overview.rows.len() || runs.len() < overview.runs.len();
    html! {<>
        <table class="roving" onkeydown={roving::arrows(runs.len())}>
            <thead><tr><th scope="col">{"Step"}</th>{for runs.iter().map(head)}</tr></thead>
            <tbody>{for rows.iter().enumerate().map(row)}</tbody>
        </table>
        <div class="key">
            {for marks.iter().map(|mark| html! { <p class="row">{mark.badge()}<span class="note">{mark.meaning}</span></p> })}
            {is_cut.then(|| note(&format!("This is {} of {}, in {} of {}.", rows.len(), count(overview.rows.len(), "step"), runs.len(), count(overview.runs.len(), "run"))))}
        </div>
    </>}
}

fn cell(keys: &[Key], row: &StepRow, run: usize, is_tab_stop: bool) -> Html {
    let tabindex = roving::tab_index(is_tab_stop);
    let name = |word| format!("{} in run {}: {word}", row.id.short_title(), run + 1);
    let Some((fate, moment)) = row.cells[run] else {
        return html! { <td><button class="absent" aria-disabled="true" aria-label={name("did not run")} title="It did not run" {tabindex} /></td> };
    };
    let (mark, key) = (Mark::of_fate(fate), keys[moment.session].clone());
    let is_quiet = matches!(fate, Fate::Ran | Fate::Waited(Verdict::Ok | Verdict::Unknown));
    let onclick = act(move |model| model.show_moment(key.clone(), moment.step, moment.t));
    html! {
        <td>
            <button class={classes!(mark.tone, is_quiet.then_some("quiet"))} aria-label={name(mark.word)} title={mark.meaning} {tabindex} {onclick}>
                {mark.icon.html()}
            </button>
        </td>
    }
}
