use stillframe_core::wait::Verdict::{self, *};
use stillframe_session::ranking::{Occurrence, Outcome, rank};

fn step(key: &str, verdict: Verdict, ms: f64) -> Outcome {
    Outcome {
        test: "pays".into(),
        key: key.into(),
        command: key.into(),
        label: None,
        location: None,
        verdict,
        what_if: false,
        counts: true,
        early_ms: (verdict == Early).then_some(ms),
        wasted_ms: (verdict != Early).then_some(ms),
    }
}

#[test]
fn ranks_by_early_runs_and_then_by_time_wasted() {
    let aside = Outcome { counts: false, ..step("last", Early, 1.0) };
    let runs = [
        vec![
            step("a", Slow, 2000.0),
            step("b", Early, 5.0),
            step("b", Ok, 10.0),
            step("c", NoChange, 5000.0),
            aside,
        ],
        vec![step("a", Slow, 2000.0), step("b", Early, 50.0), step("b", Early, 1.0)],
        vec![Outcome { test: "other".into(), ..step("a", Ok, 9.0) }],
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
