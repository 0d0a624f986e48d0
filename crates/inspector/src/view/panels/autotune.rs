//! Early returns against time wasted, for every setting that the search tried.

use stillframe_core::{
    text::{count, whole},
    tune::{Candidate, Tuning},
};
use stillframe_messages::Job;
use yew::{Html, html};

use super::plot::{self, Scale};
use crate::{
    model::{Model, axis::round_up, session::ShownSession},
    store::act,
    view::{
        icons::Icon,
        widgets::{self, Click, button, callout, note, toggle},
    },
};

pub fn section(model: &Model, recording: &ShownSession) -> Html {
    let is_asked = matches!(model.job, Some(Job::Tune { .. }));
    let runs = model.tunable_runs().count();
    let scope = (runs > 1).then(|| {
        let label = format!("Fit to {runs} runs");
        toggle(
            None,
            &label,
            "Fit to every open session, not only this one",
            !model.place.fits_one_run,
            act(move |model| {
                model.place.fits_one_run ^= true;
                if is_asked || model.recording.as_ref().is_some_and(|it| it.tuning.is_some()) {
                    model.start_auto_tune();
                }
            }),
        )
    });
    let body = match &recording.tuning {
        Some(tuning) if tuning.per_step.score.waits == 0 => {
            note("The frames cannot judge any of these waits, so there is nothing to fit.")
        }
        Some(tuning) => results(model, tuning),
        None if is_asked => note("Trying each setting on every step…"),
        None => html! {},
    };
    let label =
        if recording.tuning.is_some() { "Search again" } else { "Search for the best settings" };
    widgets::section(
        "Auto-tune",
        html! {<>
            {body}
            <div class="row wrap">{button("small", Icon::PLAY, label, act(Model::start_auto_tune))}{scope}</div>
        </>},
    )
}

fn apply(candidate: &Candidate) -> Click {
    let (kind, chosen) = (candidate.kind, candidate.settings.clone());
    act(move |model| model.apply_candidate(kind, chosen.clone()))
}

fn results(model: &Model, tuning: &Tuning) -> Html {
    let choice = |title: &'static str, candidate: &Candidate| {
        let needs = if candidate.settings.needs_waiter() {
            "Needs Stillframe's waiter."
        } else if tuning.is_for_testdriver {
            "TestDriver takes it today."
        } else {
            ""
        };
        html! {
            <button class="choice" aria-pressed={model.is_applied(candidate).to_string()} onclick={apply(candidate)}>
                <span><b>{title}{": "}</b>{candidate.label()}</span>
                <span class="note">{candidate.score.to_string()}{". "}{needs}</span>
            </button>
        }
    };
    html! {<>
        if model.is_tuning_outdated() {
            {callout("warn", Icon::ALERT, "Out of date: the settings or the runs have changed since this search.")}
        }
        {choice("Best", &tuning.candidates[tuning.best])}
        if tuning.is_for_testdriver && tuning.best_today != tuning.best {
            {choice("Best in TestDriver", &tuning.candidates[tuning.best_today])}
        }
        {choice("Per step", &tuning.per_step)}
        {tuning.learning().map(|offer| html! { <p class="told">{widgets::quoted(&offer)}</p> })}
        if model.is_what_if() {
            <div>{button("small", Icon::COPY, "Go to the code", act(|model| model.reveals_code = true))}</div>
        }
    </>}
}

/// Apart from the results, so that the settings stay in sight below those.
pub fn trade_offs(model: &Model, recording: &ShownSession) -> Option<Html> {
    let tuning = recording.tuning.as_ref().filter(|it| it.per_step.score.waits > 0)?;
    let legend =
        [("bad", "where you started"), ("info", "needs the waiter"), ("warn", "TestDriver today")];
    let latencies: Vec<_> = tuning.latencies.iter().map(|&latency| whole(latency)).collect();
    Some(widgets::section(
        "Every setting that was tried",
        html! {<>
            {front_plot(model, tuning)}
            {plot::legend(&legend[..if tuning.is_for_testdriver { 3 } else { 2 }])}
            {note(&format!("{}, at {} ms a screenshot. The line joins the best trade-offs; click a point to apply it.", count(tuning.runs, "run"), latencies.join(", ")))}
            {tuning.held_out.as_ref().map(|held_out| callout("info", Icon::INFO, &held_out.to_string()))}
        </>},
    ))
}

fn front_plot(model: &Model, tuning: &Tuning) -> Html {
    let most =
        |value: fn(&Candidate) -> f64| tuning.candidates.iter().map(value).fold(0.0, f64::max);
    let waste_step = round_up(most(|it| it.score.mean_wasted_ms).max(100.0) / 5.0);
    let early_step = round_up(most(|it| it.score.early.into()).max(4.0) / 4.0);
    let steps = |most: f64, step: f64| (most / step).ceil().max(1.0);
    let (columns, rows) = (
        steps(most(|it| it.score.mean_wasted_ms), waste_step),
        steps(most(|it| it.score.early.into()), early_step),
    );
    let ticks = |count: f64, step: f64| {
        (0..=count as u32).map(|n| (f64::from(n) / count, whole(f64::from(n) * step))).collect()
    };
    let place = |it: &Candidate| {
        (
            it.score.mean_wasted_ms / waste_step / columns,
            f64::from(it.score.early) / early_step / rows,
        )
    };
    let front = tuning.front.iter().map(|&index| place(&tuning.candidates[index]));
    let front: Vec<_> = front.map(|(x, y)| format!("{},{}", plot::x(x), plot::y(y))).collect();
    let mut order: Vec<_> =
        tuning.candidates.iter().enumerate().filter(|(_, it)| tuning.offers(it)).collect();
    order.sort_by_key(|&(index, it)| (model.is_applied(it), it.on_front || index == 0));
    let points = order.into_iter().map(|(index, candidate)| {
        let tone = if index == 0 {
            "bad"
        } else if candidate.settings.needs_waiter() {
            "info"
        } else {
            "warn"
        };
        let class = match model.is_applied(candidate) {
            true => "chosen",
            false if candidate.on_front || index == 0 || !candidate.settings.needs_waiter() => "",
            false => "faint",
        };
        plot::point(
            place(candidate),
            tone,
            class,
            format!("{}. {}", candidate.label(), candidate.score),
            apply(candidate),
        )
    });
    let across = Scale { name: "Time wasted by a wait, ms", ticks: ticks(columns, waste_step) };
    let up = Scale { name: "Early returns", ticks: ticks(rows, early_step) };
    plot::plot(
        across,
        up,
        html! {<><polyline class="front" points={front.join(" ")} />{for points}</>},
    )
}
