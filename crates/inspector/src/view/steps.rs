//! The list of steps, lookups and calls. Only the rows in sight exist.

use stillframe_core::{diagnose::Verdict, text, text::count};
use stillframe_messages::{Edit, WaitRow};
use web_sys::{Element, Event};
use yew::{Html, html};

use super::{
    icons::Icon,
    marks::Mark,
    widgets::{button, empty, icon_button, step_title},
};
use crate::{
    browser::{element, window},
    model::{Model, Selection, session::ShownSession},
    store::{act, on},
};

const ROW_HEIGHT: f64 = 48.0;

pub fn list(model: &Model, recording: &ShownSession) -> Html {
    let window_height =
        window().screen().ok().and_then(|screen| screen.height().ok()).unwrap_or(0).max(1200);
    // The list itself is asked, as a new or a shorter one is not where the last was scrolled to.
    let scrolled = element::<Element>("step-list").map_or(0, |list| list.scroll_top());
    let first = ((f64::from(scrolled) / ROW_HEIGHT) as usize).saturating_sub(4);
    let in_sight = recording
        .entries
        .iter()
        .enumerate()
        .skip(first)
        .take(window_height as usize / ROW_HEIGHT as usize + 4);
    let onscroll = on(|_, _: Event| ());
    let findings = recording
        .results
        .iter()
        .flatten()
        .filter(|it| it.shown.is_finding() && !model.is_waiting(it.step));
    let summary = match findings.count() {
        0 => String::new(),
        bad => count(bad, "bad wait"),
    };
    html! {
        <nav class="steps" aria-label="Steps">
            <div class="bar">
                <h2>{"Steps"}</h2>
                <span class="grow muted clip">{summary}</span>
                {icon_button(Icon::PLUS, "Mark an action at the playhead (M)", act(|model| model.mark_step(None)))}
            </div>
            <div id="step-list" class="step-list" {onscroll}>
                <ul style={format!("height:{}px", recording.entries.len() as f64 * ROW_HEIGHT)}>
                    {for in_sight.map(|(place, &entry)| row(model, recording, place, entry))}
                </ul>
                {offer(model, recording)}
            </div>
        </nav>
    }
}

fn offer(model: &Model, recording: &ShownSession) -> Html {
    let bursts = recording.bursts.clone();
    if !bursts.is_empty() {
        let advice = format!(
            "The screen changed in {}, marked on the timeline.",
            count(bursts.len(), "burst")
        );
        let add = act(move |model| model.edit(Edit::AddSteps(bursts.clone())));
        return empty(
            if recording.entries.is_empty() { "No actions recorded" } else { "" },
            &advice,
            button("", Icon::PLUS, "Use as steps", add),
        );
    }
    match (recording.entries.is_empty(), model.is_in_control()) {
        (false, _) => html! {},
        (_, true) => empty(
            "No steps yet",
            "Click, type or scroll on the live screen, and watch its wait run.",
            html! {},
        ),
        _ => empty("No steps", "Press M to mark an action at the playhead.", html! {}),
    }
}

/// The one number that matters for its verdict.
pub fn figure(wait: &WaitRow) -> String {
    match (wait.verdict, wait.early_ms, wait.wasted_ms) {
        (Verdict::Early, Some(by @ 1.0..), _) => format!("by {}", text::duration(by)),
        (Verdict::Slow, _, Some(by)) => format!("by {}", text::duration(by)),
        _ => text::duration(wait.ended_ms),
    }
}

fn row(model: &Model, recording: &ShownSession, place: usize, entry: Selection) -> Html {
    let outline = &recording.outline;
    let (command, label, t) = match entry {
        Selection::Step(index) => {
            (&*outline.steps[index].command, &*outline.steps[index].label, outline.steps[index].t)
        }
        Selection::Lookup(index) => (
            &*outline.lookups[index].command,
            &*outline.lookups[index].label,
            outline.lookups[index].t,
        ),
        Selection::Call(index) => {
            let call = &outline.calls[index];
            // An assertion's long name would leave its locator no room, so it goes below.
            call.id
                .label
                .as_ref()
                .map_or((&*call.id.command, "", call.start), |label| ("", label, call.start))
        }
    };
    let (before, mark, detail) = match entry {
        Selection::Step(index) => match recording.result(index) {
            Some(result) if model.is_waiting(index) => {
                let polls = count(result.shown.polls.len(), "poll");
                (None, Mark::WAITING, if result.shown.is_what_if { String::new() } else { polls })
            }
            Some(result) => {
                let what_if = if result.shown.is_what_if { " · what-if" } else { "" };
                let before = result.before.as_ref().map(|before| Mark::of_wait(before.verdict));
                (
                    before,
                    Mark::of_step(result, &recording.findings),
                    figure(&result.shown) + what_if,
                )
            }
            None => (None, Mark::PENDING, String::new()),
        },
        Selection::Call(index) => {
            let call = &outline.calls[index];
            let name =
                if command.is_empty() { format!("{} · ", call.id.command) } else { String::new() };
            (
                None,
                Mark::of_call(call, &recording.findings),
                name + &text::duration(call.end - call.start),
            )
        }
        Selection::Lookup(index) => {
            recording.lookups.get(index).map_or((None, Mark::PENDING, String::new()), |lookup| {
                let verdict = model.lookup_verdict(lookup);
                let detail = match (&verdict.place, &lookup.measurement) {
                    (Some(place), _) => format!("score {:.2}", place.score),
                    (_, Some(measured)) => {
                        format!("{} differs", text::percent(measured.screen_diff * 100.0))
                    }
                    _ => String::new(),
                };
                (Some(Mark::of_lookup(&lookup.verdict)), Mark::of_lookup(&verdict), detail)
            })
        }
    };
    html! {
        <li key={place} style={format!("top:{}px;height:{ROW_HEIGHT}px", place as f64 * ROW_HEIGHT)}>
            <button class="step" aria-current={(model.place.selection == Some(entry)).to_string()} onclick={act(move |model| model.choose(entry))}>
                <span class="row">
                    {step_title(command, label)}
                    <small>{text::clock(t, 0)}</small>
                </span>
                <span class="row">
                    if let Some(before) = before.filter(|before| *before != mark) {
                        <small class="clip was" title="Before your change">{before.word}</small><small>{"→"}</small>
                    }
                    {mark.badge()}
                    <small class="grow clip">{detail}</small>
                </span>
            </button>
        </li>
    }
}

pub fn reveal_selection(model: &mut Model) {
    let Some(list) =
        element::<Element>("step-list").filter(|_| std::mem::take(&mut model.reveals_selection))
    else {
        return;
    };
    let entries = model.recording.iter().flat_map(|recording| &recording.entries);
    if let Some(place) = entries.into_iter().position(|&entry| Some(entry) == model.place.selection)
    {
        let top = (place as f64 * ROW_HEIGHT) as i32;
        let least = top + ROW_HEIGHT as i32 - list.client_height();
        if !(least..=top).contains(&list.scroll_top()) {
            list.set_scroll_top(top.midpoint(least));
        }
    }
}
