//! How near a wait is to going wrong.

use stillframe_core::{text, tune::FragilityCell};
use yew::{Html, html};

use crate::{
    model::{Model, session::ShownSession},
    store::act,
    view::{
        marks::Mark,
        roving,
        widgets::{self, note},
    },
};

pub fn section(model: &Model, recording: &ShownSession, step: usize) -> Html {
    let Some((_, map)) = recording.fragility.as_ref().filter(|(of, _)| *of == step) else {
        return widgets::section(
            "Fragility",
            note(if model.is_analysis_stopped {
                "The analysis is stopped."
            } else {
                "Replaying this wait…"
            }),
        );
    };
    let chosen = model.place.settings.as_ref().and_then(|it| Some((it.latency_ms?, it.delay_ms)));
    let chosen = chosen
        .filter(|(latency, delay)| map.latencies.contains(latency) && map.delays.contains(delay));
    let cell = |&FragilityCell { latency_ms, delay_ms, verdict, ref summary }| {
        let mark = Mark::of_wait(verdict);
        let is_chosen = chosen == Some((latency_ms, delay_ms));
        let tabindex =
            roving::tab_index(chosen.unwrap_or((map.latencies[0], 0.0)) == (latency_ms, delay_ms));
        let label = format!(
            "{}, at {latency_ms} ms a screenshot and a response {} ms: {summary}",
            mark.word,
            signed(delay_ms, 1.0)
        );
        let onclick = act(move |model| {
            model.tune(|it| (it.latency_ms, it.delay_ms) = (Some(latency_ms), delay_ms))
        });
        html! {
            <button class={mark.tone} title={label.clone()} aria-label={label} aria-pressed={is_chosen.to_string()} {tabindex} {onclick}>{mark.icon.html()}</button>
        }
    };
    let rows = map.latencies.iter().zip(&map.cells).map(|(latency, cells)| {
        html! {<><span class="side">{text::duration(*latency)}</span>{for cells.iter().map(cell)}</>}
    });
    let mut marks: Vec<_> = map.cells.iter().flatten().map(|cell| cell.verdict).collect();
    marks.sort_by_key(|verdict| (verdict.severity(), verdict.name()));
    marks.dedup();
    let odds = recording.odds.as_ref().filter(|(of, _)| *of == step);
    widgets::section(
        "Fragility",
        html! {<>
            <p>{map.margin.to_string()}</p>
            {odds.map(|(_, odds)| html! { <p>{text::odds(odds, model.viewpoint())}</p> })}
            <div class="fragility roving" onkeydown={roving::arrows(map.delays.len())} style={format!("grid-template-columns:auto repeat({},minmax(0,1fr))", map.delays.len())}>
                <span class="side">{"seconds"}</span>
                {for map.delays.iter().map(|&delay| html! { <span>{signed(delay, 1000.0).replace("0.", ".")}</span> })}
                {for rows}
            </div>
            <div class="row wrap">{for marks.into_iter().map(|verdict| Mark::of_wait(verdict).badge())}</div>
            {note("What-ifs. Across: the app answers sooner or later. Down: how long a screenshot takes. Click one to see it.")}
        </>},
    )
}

fn signed(ms: f64, unit_ms: f64) -> String {
    let sign = if ms > 0.0 {
        "+"
    } else if ms < 0.0 {
        "−"
    } else {
        ""
    };
    format!("{sign}{}", text::trimmed(ms.abs() / unit_ms, 2))
}
