//! What happened in the selected step, and why.

use stillframe_core::{
    diagnose::{Basis, StepReport, WaitReport},
    rule::{Plan, WaitPoll},
    text,
    text::{count, whole},
};
use stillframe_messages::Edit;
use yew::{Html, classes, html};

use super::{call, fragility, races};
use crate::{
    model::{Model, Panel, Selection, session::ShownSession},
    store::act,
    view::{
        icons::Icon,
        marks::Mark,
        widgets::{button, callout, empty, facts, note, section, toggle},
    },
};

pub fn panel(model: &Model, recording: &ShownSession) -> Html {
    let explanation = match (model.report().zip(model.shown_wait()), model.place.selection) {
        (_, Some(Selection::Call(index))) => recording
            .outline
            .calls
            .get(index)
            .map(|it| call::section(recording, it))
            .unwrap_or_default(),
        (Some((report, wait)), _) => html! {<>
            {if model.is_waiting(report.step) { running(report) } else { verdict(model, report, wait) }}
            {report.untaken_wait(model.viewpoint()).map(|it| other_wait("If it had waited", it))}
            {model.polled_wait().map(|wait| polls(model, report, wait))}
            if model.shows_rule() && !model.is_waiting(report.step) {
                {report.actual().filter(|_| model.is_what_if()).map(|it| other_wait("What really happened", it))}
                {fragility::section(model, recording, report.step)}
            }
            {editing(model, report)}
        </>},
        (None, Some(Selection::Step(_))) => empty("Analysing this step…", "", html! {}),
        _ if model.is_in_control() => empty(
            "Try a click",
            "Each click, key or scroll on the live screen becomes a step, and is explained here.",
            html! {},
        ),
        _ if recording.outline.steps.is_empty() => empty(
            "Nothing to explain yet",
            "Add a step where the screen was acted on: move the playhead there and press M.",
            html! {},
        ),
        _ => empty(
            "No step selected",
            "Choose a step on the left to see why its wait ended when it did.",
            html! {},
        ),
    };
    html! {<>{races::section(model, recording)}{explanation}{limits(recording)}</>}
}

fn basis(wait: &WaitReport) -> String {
    let rule = wait.rule().map(|rule| format!("the {rule} rule")).unwrap_or_default();
    let has_learned = wait.polls.iter().any(|poll| poll.learned.is_some());
    let rule = if has_learned { "a learned wait".into() } else { rule };
    let checks = text::checks(wait.checks_screen(), wait.checks_network());
    let latency = wait
        .latency_ms
        .map(|ms| format!(", {} a screenshot", text::duration(ms)))
        .unwrap_or_default();
    match wait.basis {
        Basis::Recorded => format!("As recorded: {rule}, {checks}{latency}."),
        Basis::NextCommand => {
            "As recorded: the test did not wait, so the step ended when the next command began."
                .into()
        }
        Basis::TestEnd => "As recorded: no later step took the screen for final.".into(),
        Basis::Simulated => format!("A what-if: {rule}, {checks}{latency}."),
    }
}

fn title(report: &StepReport, mark: Mark) -> Html {
    html! { <div class="row top">{mark.badge()}<span class="grow muted">{report.id.title()}</span></div> }
}

fn running(report: &StepReport) -> Html {
    let polls = report.actual().map_or(0, |wait| wait.polls.len());
    let headline = format!("Waiting: {} so far.", count(polls, "poll"));
    section("", html! {<>{title(report, Mark::WAITING)}<p class="headline">{headline}</p></>})
}

fn verdict(model: &Model, report: &StepReport, wait: &WaitReport) -> Html {
    let result =
        model.recording.as_ref().and_then(|it| Some((it.result(report.step)?, &it.findings)));
    let mark = result
        .map_or(Mark::of_wait(wait.verdict), |(result, findings)| Mark::of_step(result, findings));
    let cause = wait.cause.as_ref().map(ToString::to_string).unwrap_or_default();
    let doubt =
        report.ready.doubt.map(|doubt| doubt.to_string()).filter(|doubt| !cause.contains(doubt));
    let (ready, delay) = (report.ready, report.delay(wait));
    let earliest = delay.elapsed(ready.earliest);
    let ready = match (ready.at, ready.latest) {
        (Some(at), _) if ready.doubt.is_none() => text::duration(delay.elapsed(at)),
        (_, Some(latest)) => {
            format!("{}–{}", whole(earliest), text::duration(delay.elapsed(latest)))
        }
        _ => format!("after {}", text::duration(earliest)),
    };
    let mut numbers = vec![
        ("Ready", "When the screen last changed because of the action, found in hindsight", ready),
        ("Ended", "When the wait returned, counted from the action", text::duration(wait.ended_ms)),
    ];
    numbers.extend(
        wait.early_ms
            .filter(|&by| by >= 1.0)
            .map(|by| ("Early by", "How much longer it should have waited", text::duration(by))),
    );
    numbers.extend(wait.wasted_ms.map(|by| {
        ("Wasted", "How long it went on after the screen was ready", text::duration(by))
    }));
    section(
        "",
        html! {<>
            {title(report, mark)}
            <p class="headline">{wait.summary.to_string()}</p>
            <p hidden={cause.is_empty()}>{&cause}</p>
            {facts(&numbers)}
            {doubt.map(|doubt| callout("neutral", Icon::QUESTION, &doubt))}
            {for wait.disagreements.iter().map(|it| callout("warn", Icon::ALERT, &it.to_string()))}
            <div class="row">
                <p class="note grow">{basis(wait)}{report.id.location.as_ref().map(|at| html! {<>{" "}<code>{at}</code></>})}</p>
                if wait.verdict.is_finding() && model.shows_rule() {
                    {button("primary", Icon::FORWARD, "Find a fix", act(|model| {
                        model.place.panel = Panel::Tune;
                        model.start_auto_tune();
                    }))}
                }
            </div>
        </>},
    )
}

fn other_wait(heading: &str, wait: &WaitReport) -> Html {
    section(
        heading,
        html! {<>
            <p>{Mark::of_wait(wait.verdict).badge()}{" "}{wait.summary.to_string()}</p>
            {note(&basis(wait))}
        </>},
    )
}

fn conditions(poll: &WaitPoll, plan: &Plan) -> Html {
    let rows = text::conditions(poll, plan).into_iter().map(|condition| {
        let (tone, icon, state) = if condition.met { ("good", Icon::CHECK, "yes") } else { ("bad", Icon::CROSS, "no") };
        html! {
            <li class={classes!("check", tone)}>
                {icon.html()}
                <p><b>{condition.label}{": "}{state}{". "}</b><span class="muted">{&condition.detail}</span></p>
            </li>
        }
    });
    html! { <ul class="checks">{for rows}</ul> }
}

fn polls(model: &Model, report: &StepReport, wait: &WaitReport) -> Html {
    const MOST_CHIPS: usize = 12;
    let is_premature = model.is_waiting(report.step) && wait.basis == Basis::Simulated;
    let Some(last) = wait.polls.len().checked_sub(1).filter(|_| !is_premature) else {
        return html! {};
    };
    let (step, shown) = (report.step, model.place.poll.unwrap_or(last).min(last));
    let first =
        shown.saturating_sub(MOST_CHIPS / 2).min(wait.polls.len().saturating_sub(MOST_CHIPS));
    let chips = (first..=last).take(MOST_CHIPS).map(|poll| {
        let choose = act(move |model| model.choose_poll(step, poll));
        toggle(
            None,
            &(poll + 1).to_string(),
            "Show the two frames that this poll compared",
            poll == shown,
            choose,
        )
    });
    let poll = &wait.polls[shown];
    section(
        &format!("Poll {} of {}, at {}", shown + 1, last + 1, text::duration(poll.status.elapsed)),
        html! {<>
            <div class="chips" role="group" aria-label="Polls">{for chips}</div>
            {wait.plan.as_ref().map(|plan| conditions(poll, plan))}
        </>},
    )
}

/// A step with a wait of its own on record is where it is.
fn editing(model: &Model, report: &StepReport) -> Html {
    if report.actual().is_some_and(|wait| wait.basis == Basis::Recorded)
        || model.is_waiting(report.step)
    {
        return html! {};
    }
    let step = report.step;
    section(
        "This step",
        html! {
            <div class="row wrap">
                {button("small", Icon::POINTER, "Move to the playhead", act(move |model| model.mark_step(Some(step))))}
                {button("small", Icon::CROSS, "Remove", act(move |model| model.edit(Edit::RemoveStep(step))))}
            </div>
        },
    )
}

fn limits(recording: &ShownSession) -> Html {
    const MOST_WARNINGS: usize = 20;
    let warnings = recording.outline.warnings.iter().take(MOST_WARNINGS);
    if recording.outline.warnings.is_empty() {
        return html! {};
    }
    section(
        "What this recording cannot show",
        html! {<>{for warnings.map(|it| callout("neutral", Icon::INFO, &it.message))}</>},
    )
}
