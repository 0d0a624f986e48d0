//! All the runs of one test at a glance.

use stillframe_core::{
    races::{Listed, Story},
    runs::{Fate, Moment, Overview, group_pages},
};

use crate::{drawing::ACTION_AT, suite::Run};

fn counts_after_sleep(answered: f64) -> Run {
    Run::still(4000.0)
        .click(0.0)
        .request("GET /api/orders", 5.0, answered + 5.0)
        .sleep(0.0, 1000.0)
        .count(1000.0, if answered < 1000.0 { 3 } else { 0 })
}

fn overview(runs: impl IntoIterator<Item = Run>) -> Overview {
    let stories: Vec<Story> = runs.into_iter().map(Run::story).collect();
    Overview::of(&Vec::from_iter(&stories))
}

#[test]
fn runs_that_lose_one_race_share_its_sentence_and_lead_to_its_moment() {
    let passing = counts_after_sleep(100.0).click(2000.0);
    let Overview { troubles, rows, .. } =
        overview([counts_after_sleep(2700.0).fails(), passing, counts_after_sleep(2700.0).fails()]);
    let [shared] = &troubles[..] else { panic!("{troubles:?}") };
    assert_eq!(
        shared.trouble.to_string(),
        "The 1,000 ms sleep at a.spec.ts:2 ended 1.7 s too soon. `GET /api/orders` took 2.7 s \
         here, and 100 ms in the passing run."
    );
    let moment = Moment { session: 0, step: Some(Listed::Step(0)), t: Some(ACTION_AT + 1005.0) };
    assert_eq!((shared.runs, shared.moment), (2, moment));

    let commands = Vec::from_iter(rows.iter().map(|row| &*row.id.command));
    assert_eq!(commands, ["click", "sleep", "count", "toBe", "click"]);
    let failing = Vec::from_iter(rows.iter().map(|row| row.cells[2].map(|cell| cell.0)));
    let fates = [Fate::Cause, Fate::TooShort, Fate::TooSoon, Fate::Failed].map(Some);
    assert_eq!(failing, [&fates[..], &[None]].concat());
    assert_eq!(rows[2].cells[1].unwrap().1.step, Some(Listed::Call(1)));
}

#[test]
fn a_healthy_test_has_no_trouble() {
    assert_eq!(overview([counts_after_sleep(100.0), counts_after_sleep(200.0)]).troubles, []);
}

#[test]
fn pages_that_start_together_are_one_run_and_runs_go_by_their_start() {
    let starts = [Some(("a", 1)), Some(("b", 1)), Some(("a", 2)), None, Some(("a", 1))];
    assert_eq!(group_pages(starts), [vec![0, 2], vec![4], vec![1], vec![3]]);
}
