//! A replay, written for programs. `docs/waits.md` lists the fields.

use serde_json::{Value, json};
use stillframe_core::{
    diagnose::WaitReport,
    json::drop_zero_fractions,
    timeline::Timeline,
    tune::{Fragility, FragilityCell},
};

use super::replayed::{Replayed, warnings};
use crate::output::WordedCause;

pub fn of(timeline: &Timeline, steps: &[Vec<Replayed>]) -> Value {
    let waits: Value = steps.iter().flatten().map(entry).collect();
    let warnings = warnings(timeline, steps);
    let mut all = json!({ "waits": waits, "warnings": warnings });
    drop_zero_fractions(&mut all);
    all
}

fn entry(replayed: &Replayed) -> Value {
    let (report, ready) = (&replayed.report, replayed.report.ready);
    let labelled = |region, label: String| json!({ "region": region, "label": label });
    let ambient = report.ambient.iter().map(|it| labelled(it.region, it.kind.to_string()));
    let incidental = report.incidental.iter().map(|it| labelled(it.region, it.kind.to_string()));
    let range = json!({
        "at": ready.at,
        "earliest": ready.earliest,
        "latest": ready.latest,
        "doubt": ready.doubt.map(|doubt| doubt.to_string()),
        "text": ready.to_string(),
    });
    let mut entry = wait(replayed.with_polls());
    for (name, value) in [
        ("command", json!(report.id.command)),
        ("label", json!(report.id.label)),
        ("location", json!(report.id.location)),
        ("t", json!(report.t)),
        ("readyAt", json!(ready.at)),
        ("ready", range),
        ("ambient", ambient.collect()),
        ("incidental", incidental.collect()),
        ("actual", json!(report.actual().map(wait))),
        ("fragility", json!(replayed.fragility.as_ref().map(fragility))),
    ] {
        entry[name] = value;
    }
    entry
}

fn wait(wait: &WaitReport) -> Value {
    json!({
        "basis": wait.basis,
        "rule": wait.rule(),
        "screen": wait.checks_screen(),
        "network": wait.checks_network(),
        "latency": wait.latency_ms,
        "polls": wait.polls.iter().map(|poll| poll.status).collect::<Vec<_>>(),
        "learned": wait.polls.iter().map(|poll| poll.learned.as_ref()).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()),
        "complete": wait.complete,
        "endedAt": wait.ended_ms,
        "verdict": wait.verdict,
        "summary": wait.summary.to_string(),
        "cause": wait.cause.map(WordedCause::from),
        "earlyMs": wait.early_ms,
        "wastedMs": wait.wasted_ms,
        "disagreements": wait.disagreements.iter().map(ToString::to_string).collect::<Value>(),
    })
}

fn fragility(map: &Fragility) -> Value {
    let cell = |&FragilityCell { latency_ms, delay_ms, verdict, summary }| json!({ "latencyMs": latency_ms, "delayMs": delay_ms, "verdict": verdict, "summary": summary.to_string() });
    json!({
        "latencies": map.latencies,
        "delays": map.delays,
        "cells": map.cells.iter().map(|row| row.iter().map(cell).collect::<Value>()).collect::<Value>(),
        "marginMs": map.margin.delay_ms(),
        "margin": map.margin.to_string(),
    })
}
