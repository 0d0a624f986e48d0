//! What a test's other calls mean for the step before them.

use serde_json::Value;
use stillframe_core::{
    diagnose::Verdict,
    settings::Settings,
    timeline::{Call, CallKind, Frame, Lookup, Poll},
};

use crate::drawing::*;

/// From and until these times after the click.
fn call(kind: CallKind, from: f64, until: f64) -> Call {
    Call { t: ACTION_AT + from, end: Some(ACTION_AT + until), kind, ..Call::default() }
}

fn read(at: f64) -> Call {
    Call { at: Some(ACTION_AT + at), ..call(CallKind::Read, at - 5.0, at) }
}

/// A test that does not wait.
fn hasty(page: impl Fn(f64) -> Vec<Shape>, calls: &[Call]) -> Film {
    let mut film = Film::of(page).with_requests(&[]);
    (film.timeline.options, film.timeline.calls) = (Value::Null, calls.into());
    film
}

fn ended(film: &Film) -> Option<(Verdict, f64)> {
    film.report(&Settings::default()).recorded.map(|wait| (wait.verdict, wait.ended_ms))
}

#[test]
fn only_a_single_look_at_this_page_ends_a_step() {
    let after = |calls: &[Call]| ended(&hasty(loading(2000.0), calls));
    assert_eq!(
        after(&[call(CallKind::Sleep, 0.0, 900.0), read(1000.0)]),
        Some((Verdict::Early, 1000.0))
    );
    let retrying = Call { retries: true, ..call(CallKind::Assert, 0.0, 2050.0) };
    assert_eq!(after(&[retrying.clone(), read(2100.0)]), Some((Verdict::Ok, 2100.0)));
    assert_eq!(after(&[retrying, Call { elsewhere: true, ..read(1000.0) }]), None);
}

#[test]
fn the_lookups_of_an_explicit_wait_are_the_waiting() {
    let mut film = hasty(loading(2000.0), &[]);
    film.timeline.lookups =
        [100.0, 2100.0, 2300.0].map(|t| Lookup { t: ACTION_AT + t, ..Lookup::default() }).into();
    assert_eq!(ended(&film), Some((Verdict::Early, 100.0)));
    film.timeline.calls = vec![call(CallKind::Wait, 50.0, 2200.0)];
    assert_eq!(ended(&film), Some((Verdict::Ok, 2300.0)));
}

#[test]
fn a_change_that_a_script_made_is_not_the_clicks() {
    let page = |t: f64| page(Some(u64::from(t >= 100.0) + u64::from(t >= 1550.0)));
    assert_eq!(ended(&hasty(page, &[read(1500.0)])), Some((Verdict::Early, 1500.0)));
    assert_eq!(
        ended(&hasty(page, &[Call { changes: true, ..read(1500.0) }])),
        Some((Verdict::Ok, 1500.0))
    );
}

#[test]
fn a_polls_screenshot_counts_when_it_was_taken_and_not_when_it_was_downloaded() {
    let times = [-500.0, 200.0, 600.0, 1400.0, 2200.0, 3000.0, 3800.0].map(|t| ACTION_AT + t);
    let mut film = Film::of(|t| page(Some(u64::from(t >= 400.0)))).looked_at(times);
    let late = |frame: &Frame| Poll {
        t: frame.t + 500.0,
        image: Some(frame.image),
        rx: None,
        tx: None,
        error: None,
    };
    film.timeline.actions[0].polls = [1, 3, 4].map(|look| late(&film.timeline.frames[look])).into();
    assert_eq!(film.report(&Settings::default()).ready.latest, Some(600.0));
}
