//! Several runs at once.

use stillframe_core::{
    diagnose::{
        Verdict::{self, *},
        Viewpoint,
    },
    geometry::Rect,
    runs::{Occurrence, StepVerdict, compare_runs, odds, rank},
    settings::Settings,
    step::StepId,
    text,
    timeline::{Action, Failure, Lookup},
};

use crate::{drawing::*, suite::Run};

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
fn run_of(labels: &[&str], ready: f64) -> Film {
    let mut film = Film::sampled(50.0, 14_000.0, |t| {
        if t < 4000.0 { page(Some(2)) } else { loading(ready)(t - 4000.0) }
    });
    film.timeline.options = serde_json::json!({});
    film.timeline.actions.clear();
    for (t, label) in [2000.0, 6000.0, 10_000.0].into_iter().zip(labels) {
        film.timeline.actions.push(Action { label: Some((*label).into()), ..click(t) });
        film.timeline.lookups.push(Lookup { t: t + 1000.0, ..Default::default() });
    }
    film
}

#[test]
fn odds_come_with_the_number_of_runs() {
    let runs = [400.0, 1500.0, 800.0]
        .map(|ready| run_of(&["Menu", "Save"], ready).reports(&Settings::steady()));
    assert_eq!(odds(&[&runs[0]]), []);
    assert_eq!(
        text::odds(&odds(&runs.each_ref().map(Vec::as_slice))[1], Viewpoint::WhatIf),
        "Early in 1 of 3 runs. With the given settings it would be early in 0 of 3 runs. Ready after 400 to 1,500 ms."
    );
}

#[test]
fn two_runs_part_at_the_step_whose_effect_one_of_them_outran() {
    let (good, bad) = (
        run_of(&["Menu", "Save", "Close"], 400.0).story(),
        run_of(&["Menu", "Save"], 1500.0).story(),
    );
    let comparison = compare_runs(&good, &bad);
    let steps = comparison.pairs.iter().map(|pair| (pair.first, pair.second));
    let steps: Vec<_> = steps.filter(|&pair| pair != (None, None)).collect();
    assert_eq!(steps, [(Some(0), Some(0)), (Some(1), Some(1)), (Some(2), None)]);
    let text = comparison.to_string();
    assert!(text.starts_with("The runs part at `click Save`. Only in the second run,"), "{text}");
    assert!(text.contains("It is ok in the first run, and early in the second."), "{text}");
    assert_eq!(compare_runs(&good, &good).parting, None);
}

#[test]
fn ok_against_unknown_is_no_parting() {
    let run = |next: f64| {
        Run::playwright(next + 50.0, in_two_stages(300.0)).click(0.0).click(next).story()
    };
    let (patient, hasty) = (run(1500.0), run(400.0));
    assert_eq!([&patient, &hasty].map(|it| it.steps[0].verdict), [Some(Ok), Some(Unknown)]);
    assert!(compare_runs(&patient, &hasty).to_string().starts_with("The runs agree"));
}

#[test]
fn a_pass_and_a_failure_never_agree() {
    let run = || Run::still(4000.0).click(0.0).count(1000.0, 3);
    let parting = |other: Run| compare_runs(&run().story(), &other.story()).to_string();
    assert_eq!(
        parting(run().fails()),
        "The runs part at `toBe`. It fails only in the second run. Only the second run failed."
    );
    let other_count = Run::still(4000.0).click(0.0).count(1000.0, 2).fails();
    assert!(parting(other_count).starts_with("The runs part at `count locator('li')`. It gave 3"));
    let mut threw = run();
    threw.film.timeline.failure =
        Some(Failure { t: 5000.0, message: "Oops".into(), location: None });
    assert_eq!(parting(threw), "Only the second run failed, and no recorded step shows why.");
}

#[test]
fn runs_part_at_a_lookup_that_found_something_else() {
    let found_at = |x| {
        let mut film = Film::of(|_| page(Some(2)));
        let (command, description) = ("find".into(), "Save".into());
        let boxes = vec![Rect::new(x, 10, 50, 20)];
        film.timeline.lookups =
            vec![Lookup { t: 1000.0, command, description, boxes, ..Lookup::default() }];
        film.story()
    };
    assert!(
        compare_runs(&found_at(10), &found_at(300))
            .to_string()
            .starts_with("The runs part at `find Save`.")
    );
    assert_eq!(compare_runs(&found_at(10), &found_at(12)).parting, None);
}
