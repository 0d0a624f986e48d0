//! The wait's settings, what they do to the verdicts, and their code.

use std::rc::Rc;

use stillframe_core::{
    diagnose::Verdict,
    settings::{Rule, Settings},
    text,
    text::{count, whole},
};
use stillframe_messages::WaitRow;
use web_sys::{Event, HtmlInputElement};
use yew::{Html, TargetCast, html};

use super::{autotune, code};
use crate::{
    model::{Model, session::ShownSession, stage::Tool},
    store::{act, on},
    view::{
        icons::Icon,
        marks::Mark,
        steps::figure,
        widgets::{Slider, button, facts, icon_button, note, section, switch, toggle},
    },
};

/// One number of the settings.
struct Dial {
    label: &'static str,
    unit: &'static str,
    range: (f64, f64),
    step: f64,
    /// Not a number where the recording decides.
    get: fn(&Settings) -> f64,
    set: fn(&mut Settings, f64),
    meaning: &'static str,
}

macro_rules! dial {
    ($($field:ident).+, $label:literal, $unit:literal, $range:expr, $step:literal, $meaning:literal) => {
        Dial {
            label: $label,
            unit: $unit,
            range: $range,
            step: $step,
            get: |settings| settings.$($field).+.into(),
            set: |settings, value| settings.$($field).+ = value as _,
            meaning: $meaning,
        }
    };
}

const WORLD: &[Dial] = &[
    Dial {
        label: "Capture latency",
        unit: " ms",
        range: (0.0, 1000.0),
        step: 10.0,
        get: |settings| settings.latency_ms.unwrap_or(f64::NAN),
        set: |settings, value| settings.latency_ms = Some(value),
        meaning: "How long a screenshot takes to arrive. Until you set it, as in the recorded polls, else 0",
    },
    dial!(
        delay_ms,
        "App's response",
        " ms",
        (-1000.0, 2000.0),
        10.0,
        "Replays the recording as if the app had answered this much later or sooner"
    ),
];

const TESTDRIVER: &[Dial] = &[
    dial!(
        testdriver.change_percent,
        "Changed above",
        " %",
        (0.0, 2.0),
        0.005,
        "The screen has changed once more than this differs from before the action"
    ),
    dial!(
        testdriver.stable_percent,
        "Stable below",
        " %",
        (0.0, 2.0),
        0.005,
        "The screen is stable when less than this differs from the last poll"
    ),
    dial!(
        testdriver.stable_z,
        "Stable below a z-score of",
        "",
        (-3.0, 3.0),
        0.1,
        "The screen is also stable when its diff is this far from the recent mean, in standard deviations"
    ),
    dial!(
        testdriver.interval_ms,
        "Poll interval",
        " ms",
        (50.0, 2000.0),
        10.0,
        "The pause between one poll and the next"
    ),
    dial!(
        testdriver.timeout_ms,
        "Timeout",
        " ms",
        (0.0, 20_000.0),
        100.0,
        "For every command but hover and focusApplication"
    ),
];

const TESTDRIVER_MORE: &[Dial] = &[
    dial!(
        testdriver.pixel_threshold,
        "Colour threshold",
        "",
        (0.0, 0.5),
        0.01,
        "How far a pixel's colour must move to count, from 0 to 1"
    ),
    dial!(
        testdriver.scale,
        "Screenshot scale",
        "×",
        (0.05, 1.0),
        0.05,
        "Screenshots are shrunk to this share of the resolution"
    ),
    dial!(
        testdriver.screen_window,
        "Screen window",
        " polls",
        (2.0, 30.0),
        1.0,
        "How many diffs a z-score is taken over"
    ),
    dial!(
        testdriver.network_z,
        "Network settled below a z-score of",
        "",
        (-3.0, 3.0),
        0.1,
        "Both RX and TX must be below it"
    ),
    dial!(
        testdriver.network_window,
        "Network window",
        " polls",
        (2.0, 120.0),
        1.0,
        "How many samples a z-score is taken over"
    ),
    dial!(
        testdriver.hover_timeout_ms,
        "Timeout of hover",
        " ms",
        (0.0, 20_000.0),
        100.0,
        "For a hover on its own"
    ),
    dial!(
        testdriver.focus_timeout_ms,
        "Timeout of focusApplication",
        " ms",
        (0.0, 20_000.0),
        100.0,
        "For raising a window"
    ),
    SLOW,
];

const STEADY: &[Dial] = &[
    dial!(
        steady.quiet_ms,
        "Quiet time",
        " ms",
        (0.0, 3000.0),
        10.0,
        "How long the screen must be still after its last change; more after a small first change, and less after a spinner"
    ),
    dial!(
        steady.give_up_ms,
        "Give up after",
        " ms",
        (0.0, 5000.0),
        50.0,
        "How long to wait for a first change"
    ),
    dial!(
        steady.interval_ms,
        "Poll interval",
        " ms",
        (20.0, 1000.0),
        10.0,
        "The pause between one look and the next"
    ),
    dial!(steady.timeout_ms, "Timeout", " ms", (0.0, 30_000.0), 100.0, "The longest that it waits"),
];

const STEADY_MORE: &[Dial] = &[
    dial!(
        steady.placeholder_ms,
        "Hold for a placeholder",
        " ms",
        (0.0, 10_000.0),
        100.0,
        "How long a still skeleton or a blank page holds the wait; less for an empty panel"
    ),
    dial!(
        steady.request_ms,
        "Hold for a request",
        " ms",
        (0.0, 10_000.0),
        100.0,
        "How long an open request holds the wait on a still screen"
    ),
    dial!(
        steady.loop_ms,
        "Hold for a loop",
        " ms",
        (0.0, 20_000.0),
        100.0,
        "How long motion that only repeats itself holds the wait; twice that while the screen looks unfinished"
    ),
    dial!(
        steady.min_pixels,
        "Smallest change",
        " px",
        (1.0, 500.0),
        1.0,
        "Changes of fewer pixels do not count"
    ),
    SLOW,
];

const SLOW: Dial = dial!(
    slow_ms,
    "Call a wait slow after",
    " ms",
    (0.0, 5000.0),
    50.0,
    "A wait that ends this long after the screen was ready is slow"
);

fn dials(model: &Model, dials: &[Dial]) -> Html {
    let defaults = model.recorded_settings();
    let sliders = dials.iter().map(|&Dial { label, unit, range, step, get, set, meaning }| {
        let value = get(model.settings());
        let number = if step < 1.0 { text::trimmed(value, 3) } else { whole(value) };
        let slider = Slider {
            label,
            meaning,
            range,
            step,
            value: if value.is_nan() { range.0 } else { value },
            text: if value.is_nan() { "as recorded".into() } else { number + unit },
            is_changed: !value.is_nan() && value != get(defaults),
        };
        slider.html(Rc::new(move |model, value| model.adjust(|settings| set(settings, value))))
    });
    html! {<>{for sliders}</>}
}

pub fn panel(model: &Model, recording: &ShownSession) -> Html {
    if !model.shows_rule() {
        let try_steady = act(|model| model.tune(|it| it.rule = Rule::Steady));
        return html! {<>
            {code::sections(model, recording)}
            {section("Wait rules", html! {<>
                {note("See how each step would end if it waited for the screen to rest.")}
                <div>{button("small", Icon::PLAY, "Try a wait rule", try_steady)}</div>
            </>})}
        </>};
    }
    let settings = model.settings();
    let what_if = model.report().map(|report| &report.what_if);
    let rule = what_if
        .and_then(|it| it.rule())
        .filter(|_| !settings.steps.is_empty())
        .unwrap_or(settings.rule);
    let (main, more) =
        if rule == Rule::Steady { (STEADY, STEADY_MORE) } else { (TESTDRIVER, TESTDRIVER_MORE) };
    let rules = [(Rule::TestDriver, "testdriver"), (Rule::Steady, "steady")];
    html! {<>
        {effect(model, recording)}
        {autotune::section(model, recording)}
        {section("Rule", html! {<>
            {switch("segments", "Rule", &rules, rule, |model, rule| model.tune(|it| it.set_rule(rule)))}
            <div class="row checkboxes">
                {checkbox("Watch the screen", settings.screen.or(what_if.map(|it| it.checks_screen())).unwrap_or(true), |it, on| it.screen = Some(on))}
                {checkbox("Watch the network", settings.network.or(what_if.map(|it| it.checks_network())).unwrap_or(false), |it, on| it.network = Some(on))}
            </div>
            {dials(model, main)}
            <details><summary>{"More"}</summary><div>{dials(model, more)}</div></details>
            if !settings.steps.is_empty() {
                <div class="row">
                    <span class="grow muted">{count(settings.steps.len(), "step")}{" with settings of their own"}</span>
                    {icon_button(Icon::CROSS, "Clear the steps' own settings", act(|model| model.tune(|it| it.steps.clear())))}
                </div>
            }
        </>})}
        {section("What if", dials(model, WORLD))}
        {section("Ignore regions", ignore_regions(model))}
        {autotune::trade_offs(model, recording)}
        {code::sections(model, recording)}
    </>}
}

fn checkbox(label: &'static str, checked: bool, set: fn(&mut Settings, bool)) -> Html {
    let onchange = on(move |model, event: Event| {
        model.tune(|settings| {
            set(settings, event.target_unchecked_into::<HtmlInputElement>().checked())
        });
    });
    html! { <label class="row grow"><input type="checkbox" {checked} {onchange} />{label}</label> }
}

/// Stays in sight, so that every drag shows its effect beside the result before.
fn effect(model: &Model, recording: &ShownSession) -> Html {
    let results = || recording.results.iter().flatten().filter(|it| it.shown.counts);
    let tally = |measure: fn(&WaitRow) -> f64, text: fn(f64) -> String| {
        let after: f64 = results().map(|result| measure(&result.shown)).sum();
        let before: f64 =
            results().map(|result| measure(result.before.as_ref().unwrap_or(&result.shown))).sum();
        if model.is_what_if() {
            format!("{} → {}", text(before), text(after))
        } else {
            text(after)
        }
    };
    let totals = [
        (
            "Early",
            "Waits that end before the screen is ready",
            tally(|it| (it.verdict == Verdict::Early).into(), whole),
        ),
        (
            "Timed out",
            "Waits that run to their timeout",
            tally(|it| it.verdict.is_timeout().into(), whole),
        ),
        (
            "Wasted",
            "All the time waited after the screen was ready",
            tally(|it| it.wasted_ms.unwrap_or(0.0), |ms| format!("{:.1}", ms / 1e3)) + " s",
        ),
    ];
    let selected = model.step().and_then(|step| recording.result(step));
    html! {
        <section class="section pinned" aria-label="Effect of the settings">
            {facts(&totals)}
            <div class="row">
                <span class="row grow clip">
                    if let Some(result) = selected {
                        {result.before.as_ref().map(|before| html! {<>{Mark::of_wait(before.verdict).badge()}{"→"}</>})}
                        {Mark::of_wait(result.shown.verdict).badge()}
                        <span class="muted clip">{figure(&result.shown)}</span>
                    }
                </span>
                <button class="button small" disabled={!model.can_undo()} onclick={act(|model| model.undo(false))}>{Icon::UNDO.html()}{"Undo"}</button>
                <button class="button small" disabled={!model.is_what_if()}
                    onclick={act(Model::reset_settings)}>{"Reset"}</button>
            </div>
        </section>
    }
}

fn ignore_regions(model: &Model) -> Html {
    let ignored = &model.settings().ignore;
    let regions = ignored.iter().map(|&region| html! {
        <div class="row">
            <span class="grow">{text::place(region)}</span>
            {icon_button(Icon::CROSS, "Remove this region", act(move |model| model.tune(|it| it.ignore.retain(|other| *other != region))))}
        </div>
    });
    let ambient =
        model.report().into_iter().flat_map(|report| &report.ambient).map(|ambient| ambient.region);
    let ambient: Vec<_> = ambient.filter(|region| !ignored.contains(region)).collect();
    let is_drawing = model.stage.tool == Some(Tool::Ignore);
    html! {<>
        {for regions}
        <div class="row wrap">
            {toggle(Some(Icon::BOX), "Draw a region", "Then drag on the screen", is_drawing, act(move |model| model.stage.tool = (!is_drawing).then_some(Tool::Ignore)))}
            if !ambient.is_empty() {
                {toggle(Some(Icon::PLUS), "Ignore the ambient motion", "What moves whatever the action", false,
                    act(move |model| model.tune(|it| it.ignore.extend(&ambient))))}
            }
        </div>
        {(!ignored.is_empty()).then(|| note("Drag a region on the screen to move it."))}
    </>}
}
