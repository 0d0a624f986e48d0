//! Several runs at once.

use stillframe_core::{
    diagnose::{
        StepReport,
        Verdict::{self, *},
        Viewpoint,
    },
    runs::{Occurrence, StepVerdict, compare_runs, odds, rank},
    settings::Settings,
    step::StepId,
    text,
    timeline::{Action, Lookup},
};

use crate::drawing::*;

fn id(test: &str, command: &str) -> StepId {
    StepId { test: test.into(), command: command.into(), ..StepId::default() }
}

fn step(command: &str, verdict: Verdict, ms: f64) -> StepVerdict {
    StepVerdict {
        id: id("pays", command),
        verdict,
        what_if: false,
        counts: true,
        early_ms: (verdict == Early).then_some(ms),
        wasted_ms: (verdict != Early).then_some(ms),
    }
}

#[test]
fn ranks_by_early_runs_and_then_by_time_wasted() {
    let aside = StepVerdict { counts: false, ..step("last", Early, 1.0) };
    let runs = [
        vec![
            step("a", Slow, 2000.0),
            step("b", Early, 5.0),
            step("b", Ok, 10.0),
            step("c", NoChange, 5000.0),
            aside,
        ],
        vec![step("a", Slow, 2000.0), step("b", Early, 50.0), step("b", Early, 1.0)],
        vec![StepVerdict { id: id("other", "a"), ..step("a", Ok, 9.0) }],
    ];
    let ranking = rank(&runs.iter().map(Vec::from_iter).collect::<Vec<_>>());
    let rows: Vec<_> =
        ranking.iter().map(|it| (&*it.title, it.runs, it.early, it.wasted_ms)).collect();
    assert_eq!(
        rows,
        [
            ("b", 2, 2, 0.0),
            ("b", 2, 1, 10.0),
            ("c", 1, 0, 5000.0),
            ("a", 2, 0, 4000.0),
            ("a", 1, 0, 9.0)
        ]
    );
    assert_eq!(ranking[0].occurrences[0], Occurrence { run: 1, step: 1 });
}

/// Three steps, the second of which is ready at `ready`. The test goes on after a second.
fn run_of(labels: &[&str], ready: f64) -> Vec<StepReport> {
    let mut film = Film::sampled(50.0, 14_000.0, |t| {
        if t < 4000.0 { page(Some(2)) } else { loading(ready)(t - 4000.0) }
    });
    film.timeline.options = serde_json::json!({});
    film.timeline.actions.clear();
    for (t, label) in [2000.0, 6000.0, 10_000.0].into_iter().zip(labels) {
        film.timeline.actions.push(Action { label: Some((*label).into()), ..click(t) });
        film.timeline.lookups.push(Lookup { t: t + 1000.0, ..Default::default() });
    }
    film.reports(&Settings::steady())
}

#[test]
fn odds_come_with_the_number_of_runs() {
    let runs = [400.0, 1500.0, 800.0].map(|ready| run_of(&["Menu", "Save"], ready));
    assert_eq!(odds(&[&runs[0]]), []);
    assert_eq!(
        text::odds(&odds(&runs.each_ref().map(Vec::as_slice))[1], Viewpoint::WhatIf),
        "Early in 1 of 3 runs. With the given settings it would be early in 0 of 3 runs. Ready after 400 to 1,500 ms."
    );
}

#[test]
fn two_runs_part_at_the_first_step_that_ends_differently() {
    let (good, bad) =
        (run_of(&["Menu", "Save", "Close"], 400.0), run_of(&["Menu", "Save"], 1500.0));
    let comparison = compare_runs(&good, &bad);
    let steps: Vec<_> = comparison.pairs.iter().map(|pair| (pair.first, pair.second)).collect();
    assert_eq!(steps, [(Some(0), Some(0)), (Some(1), Some(1)), (Some(2), None)]);
    assert!(comparison.to_string().starts_with(
        "The runs part at click Save. It is ok in the first run, and early in the second."
    ));
    assert_eq!(compare_runs(&good[1..], &good).pairs[1].offset_ms, Some(0.0));
    assert_eq!(compare_runs(&good, &good).parting, None);
}
