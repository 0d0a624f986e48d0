//! Waits that really ran: their recorded polls, and the live waiter.

use std::rc::Rc;

use serde_json::json;
use stillframe_core::{
    diagnose::{Analyser, Basis, Verdict, Viewpoint, opening_step},
    frames::Frames,
    geometry::Rect,
    measure::Counters,
    options::ActionOptions,
    rule::{Ending, Next, PAUSE_BEFORE_MS, Plan, Status, Waiter},
    settings::{Rule, Settings},
    text::conditions,
    timeline::{Action, Failure, Poll, SdkEvent},
};

use crate::drawing::*;

/// As if the what-if under these settings had really run.
fn record(mut film: Film, settings: &Settings) -> Film {
    let wait = film.report(settings).what_if;
    let plan = Plan::for_step(settings, &film.timeline, 0);
    let action = &mut film.timeline.actions[0];
    for poll in &wait.polls {
        action.polls.push(Poll { t: poll.t, image: poll.image, rx: None, tx: None, error: None });
        let data = poll.status.to_event(&plan);
        action.events.push(SdkEvent { t: poll.t, event: "redraw:status".into(), data });
    }
    let (t, data) = (ACTION_AT + wait.ended_ms, json!(wait.complete));
    action.events.push(SdkEvent { t, event: "redraw:complete".into(), data });
    film
}

fn at_latency(latency_ms: f64) -> Settings {
    Settings { latency_ms: Some(latency_ms), ..Settings::default() }
}

#[test]
fn recorded_polls_give_what_happened_whatever_the_settings() {
    let report = record(Film::of(loading(1800.0)), &at_latency(100.0)).report(&Settings::steady());
    let actual = report.wait(Viewpoint::Recorded);
    assert_eq!(
        (actual.basis, actual.verdict, actual.latency_ms),
        (Basis::Recorded, Verdict::Early, Some(100.0))
    );
    assert_eq!(actual.summary.to_string(), "Returned 500 ms before the screen was ready.");
    assert_eq!(actual.disagreements, []);
    assert_eq!(
        conditions(&actual.polls[2], actual.plan.as_ref().unwrap())[1].label,
        "Screen stable"
    );
    assert_eq!(report.what_if.verdict, Verdict::Ok);
}

#[test]
fn a_what_if_pays_the_recorded_latency_unless_one_is_set() {
    let film = record(Film::of(loading(1800.0)), &at_latency(200.0));
    let report = film.report(&Settings::default());
    assert_eq!(report.what_if.ended_ms, report.recorded.unwrap().ended_ms);
    assert_eq!(film.report(&at_latency(0.0)).what_if.ended_ms, 1000.0);
}

#[test]
fn a_wait_that_is_still_running_shows_its_polls_so_far() {
    let mut film = record(Film::of(loading(1800.0)), &at_latency(100.0));
    film.timeline.actions[0].polls.pop();
    film.timeline.actions[0].events.truncate(2);
    let actual = film.report(&Settings::default()).recorded.unwrap();
    assert_eq!((actual.verdict, actual.polls.len(), actual.complete), (Verdict::Unknown, 2, None));
    assert_eq!(actual.summary.to_string(), "Still waiting at 700 ms.");
}

#[test]
fn a_disagreement_with_the_sdk_is_named() {
    let mut film = record(Film::of(loading(1800.0)), &at_latency(100.0));
    film.timeline.actions[0].events[2].data["redraw"]["consecutiveFramesStable"] = false.into();
    let found = film.report(&Settings::default()).recorded.unwrap().disagreements;
    assert_eq!(
        Vec::from_iter(found.iter().map(ToString::to_string)),
        [
            "Poll 3: the SDK reported redraw.consecutiveFramesStable as false, and replay gives true."
        ]
    );
}

#[test]
fn the_polls_alone_show_an_early_return() {
    let mut film = record(Film::of(in_two_stages(2500.0)), &at_latency(100.0));
    let [before, after] = [0.0, 6000.0].map(|t| film.timeline.frame_at(t).map(|frame| frame.image));
    film.timeline.frames.clear();
    film.timeline.actions[0].before = before;
    film.timeline.actions.push(click(6000.0));
    film.timeline.actions[1].before = after;
    assert_eq!(film.report(&Settings::default()).wait(Viewpoint::Recorded).verdict, Verdict::Early);
}

#[test]
fn a_recorded_settle_is_replayed_with_its_own_settings() {
    let options = json!({ "steady": { "quietMs": 900 } });
    let mut film = record(Film::of(loading(1800.0)), &Settings::for_settle(&options).unwrap());
    film.timeline.actions[0].options = ActionOptions::parse(&json!({ "settle": options }));
    film.timeline.actions[0].events.clear();
    let actual = film.report(&Settings::default()).recorded.unwrap();
    // The film has no traffic, so the quiet time is a third longer.
    let seen_at = actual.polls.iter().map(|poll| poll.status.elapsed).find(|&at| at >= 1800.0);
    assert_eq!((actual.verdict, actual.ended_ms), (Verdict::Ok, seen_at.unwrap() + 1200.0));
    assert_eq!(actual.complete.unwrap().ending(), Ending::Settled);

    // A waiter that knew more than the replay does ended sooner.
    film.timeline.actions[0].polls.pop();
    let verdict = |film: &Film| film.report(&Settings::default()).recorded.unwrap().verdict;
    assert_eq!(verdict(&film), Verdict::Unknown);
    film.timeline.passed = Some(true);
    assert_eq!(verdict(&film), Verdict::Ok);
}

#[test]
fn status_events_have_the_sdks_texts() {
    let settings = Settings { network: Some(true), ..Settings::default() };
    let status = Status {
        elapsed: 1999.0,
        diff_from_last: 0.25,
        rx_bytes: 100.0,
        tx_bytes: 3.0,
        ..Status::default()
    };
    let event = status.to_event(&Plan::new(settings, "hover", SCREEN));
    let texts = ["redraw", "network", "timeout"].map(|part| event[part]["text"].as_str().unwrap());
    assert_eq!(texts, ["?→0.3%", "412b/s", "1/2.5s"]);
}

#[test]
fn the_live_waiter_does_what_replay_does() {
    let film = Film::of(in_two_stages(1700.0)).with_traffic(request(2020.0, 800.0, 3660.0, 9000.0));
    let image = |t| draw(&film.shapes[film.timeline.frame_at(t).unwrap().image.0 as usize]).ok();
    let network = |t| film.timeline.network_at(t).map(Counters::from);
    for settings in [at_latency(100.0), Settings { latency_ms: Some(100.0), ..Settings::steady() }]
    {
        let mut waiter = Waiter::new(settings.clone(), "click", None);
        waiter.look_before(1999.0, image(1999.0), network(1999.0));
        let (mut t, mut next) = (ACTION_AT, waiter.start(ACTION_AT));
        while let Next::Look { after_ms } = next {
            t += after_ms + 100.0;
            next = waiter.observe(t, image(t), network(t));
        }
        assert_eq!(waiter.wait().complete(), film.report(&settings).what_if.complete);
    }
}

#[test]
fn steady_holds_for_a_counted_request_but_not_for_one_that_was_always_open() {
    let mut waiter = Waiter::new(Settings::steady(), "click", None);
    let pending = |count| Some(Counters { pending: Some(count), ..Counters::default() });
    waiter.look_before(0.0, draw(&page(None)).ok(), pending(1));
    let (mut t, mut next) = (0.0, waiter.start(0.0));
    while let Next::Look { after_ms } = next {
        t += after_ms;
        next = waiter.observe(t, draw(&page(None)).ok(), pending(if t < 6000.0 { 2 } else { 1 }));
    }
    assert!((6275.0..6450.0).contains(&t), "{t}");
    assert_eq!(waiter.wait().complete().unwrap().ending(), Ending::Unchanged);
}

#[test]
fn a_paused_call_gets_to_the_same_answer_even_with_no_room_to_cache() {
    let film = Film::of(loading(1800.0));
    for budget in [0, 20_000, 64 << 20] {
        let drawings =
            Drawings { shapes: film.shapes.clone(), always_pauses: true, ..Drawings::default() };
        let mut analyser = Analyser::new(Frames::new(Rc::new(drawings), budget), budget);
        let mut calls =
            (0..1000).map(|call| (call, analyser.report(&film.timeline, 0, &Settings::steady())));
        let (pauses, report) = calls.find(|(_, result)| result.is_ok()).unwrap();
        assert_eq!(report.unwrap(), film.report(&Settings::steady()));
        assert!(budget < 1 << 20 || pauses > 15, "only {pauses} pauses");
    }
}

#[test]
fn thresholds_move_with_no_pixel_work() {
    let film = Film::of(loading(1800.0));
    let drawings = Rc::new(Drawings { shapes: film.shapes.clone(), ..Drawings::default() });
    let mut analyser = Analyser::new(Frames::new(drawings.clone(), 0), 64 << 20);
    let mut settings = Settings::default();
    analyser.report(&film.timeline, 0, &settings).unwrap();
    let loads = drawings.loads.get();
    (settings.testdriver.stable_percent, settings.testdriver.change_percent) = (0.5, 0.2);
    analyser.report(&film.timeline, 0, &settings).unwrap();
    assert_eq!(drawings.loads.get(), loads);
}

#[test]
fn a_growing_timeline_is_looked_at_again() {
    let film = Film::of(in_two_stages(2500.0));
    let (mut so_far, mut analyser) = (film.timeline.clone(), film.analyser());
    so_far.frames.pop();
    so_far.end = 4000.0;
    let verdicts = [&so_far, &film.timeline].map(|timeline| {
        analyser.report(timeline, 0, &Settings::default()).unwrap().what_if.verdict
    });
    assert_eq!(verdicts, [Verdict::Ok, Verdict::Early]);
}

#[test]
fn a_session_opens_on_the_step_that_failed_it_else_on_the_worst() {
    let mut film = Film::sampled(50.0, 30_000.0, |t| {
        loading(if t < 7000.0 { 2500.0 } else { 1500.0 })(if t < 7000.0 { t } else { t - 7000.0 })
    });
    film.timeline.actions = [2000.0, 9000.0, 29_000.0].map(click).into();
    let reports = film.reports(&Settings::default());
    assert_eq!(opening_step(&film.timeline, &reports), Some(0));
    film.timeline.failure =
        Some(Failure { t: 10_200.0, message: "not found".into(), location: None });
    assert_eq!(opening_step(&film.timeline, &reports), Some(1));
}

#[test]
fn a_wait_that_ran_unrecorded_is_simulated_with_the_tests_own_options() {
    let film = Film::of(loading(1800.0));
    let report = film.report(&Settings::steady());
    let own = report.wait(Viewpoint::Recorded);
    assert_eq!((own.basis, own.verdict), (Basis::Simulated, Verdict::Early));
    assert_eq!((report.actual(), report.wait(Viewpoint::WhatIf).verdict), (None, Verdict::Ok));
}

/// The times of the looks that a live waiter asks for before its action, from `from` on.
fn looks_before(waiter: &mut Waiter, from: f64, page: impl Fn(f64) -> Vec<Shape>) -> Vec<f64> {
    let next = |&t: &f64| waiter.look_before(t, draw(&page(t)).ok(), None).map(|pause| t + pause);
    std::iter::successors(Some(from), next).collect()
}

fn with_video(t: f64) -> Vec<Shape> {
    let video = Shape::Picture(Rect::new(660, 200, 300, 160), ((t + 9000.0) / 50.0) as u64 % 23);
    [in_two_stages(700.0)(t), vec![video]].concat()
}

#[test]
fn a_what_if_sees_no_more_before_the_action_than_the_live_waiter() {
    let banner = |t: f64| {
        let banner = Shape::Picture(Rect::new(660, 200, 300, 160), ((t + 9000.0) / 550.0) as u64);
        [in_two_stages(700.0)(t), vec![banner]].concat()
    };
    type Page<'a> = &'a dyn Fn(f64) -> Vec<Shape>;
    let pages: [(Page, usize); 3] = [(&in_two_stages(700.0), 2), (&with_video, 10), (&banner, 2)];
    for (page, looks) in pages {
        let film = Film::of(page);
        let shown = |t| film.shapes[film.timeline.frame_at(t).unwrap().image.0 as usize].clone();
        let mut waiter = Waiter::new(Settings::steady(), "click", None);
        let from = ACTION_AT.next_down() - PAUSE_BEFORE_MS * (looks - 1) as f64;
        assert_eq!(looks_before(&mut waiter, from, shown).len(), looks);
        let (mut t, mut next) = (ACTION_AT, waiter.start(ACTION_AT));
        while let Next::Look { after_ms } = next {
            t += after_ms;
            next = waiter.observe(t, draw(&shown(t)).ok(), None);
        }
        assert_eq!(waiter.wait().complete(), film.report(&Settings::steady()).what_if.complete);
    }
}

#[test]
fn a_waiter_looks_at_a_video_at_length_only_until_it_knows_it() {
    let mut waiter = Waiter::new(Settings::steady(), "click", None);
    let counts = [-6000.0, -4500.0, 1000.0].map(|from| {
        let looks = looks_before(&mut waiter, from, with_video);
        waiter.start(looks[looks.len() - 1]);
        looks.len()
    });
    // By the third action it has not seen the screen for four seconds.
    assert_eq!(counts, [10, 2, 10]);
}

#[test]
fn a_waiter_learns_a_video_from_screenshots_that_are_slow_to_come() {
    let mut waiter = Waiter::new(Settings::steady(), "click", None);
    let (mut t, look) = (-8500.0, |t: f64| draw(&with_video(t)).ok());
    while let Some(pause) = waiter.look_before(t, look(t), None) {
        t += pause + 900.0;
    }
    let (started, mut next) = (t, waiter.start(t));
    while let Next::Look { after_ms } = next {
        t += after_ms + 900.0;
        next = waiter.observe(t, look(t), None);
    }
    assert!(t - started < 3000.0, "{}", t - started);
}

#[test]
fn a_wait_that_the_next_input_interrupted_is_a_what_if() {
    let mut film = record(Film::of(loading(1800.0)), &Settings::default());
    let actions = &mut film.timeline.actions;
    actions[0].events.clear();
    actions[0].polls.truncate(1);
    actions.push(Action { t: ACTION_AT + 300.0, command: "click".into(), ..Action::default() });
    assert_eq!(
        film.reports(&Settings::default())[0].recorded.as_ref().unwrap().basis,
        Basis::Simulated
    );
}

#[test]
fn the_recorded_settings_replay_each_step_by_its_own_rule() {
    let mut film = Film::of(loading(1800.0));
    let by_sdk = film.timeline.actions[0].clone();
    let settled = |label: &str, t, quiet_ms: u32| Action {
        t,
        label: Some(label.into()),
        options: ActionOptions::parse(&json!({ "settle": { "steady": { "quietMs": quiet_ms } } })),
        ..by_sdk.clone()
    };
    film.timeline.actions.extend([settled("b", 5000.0, 800), settled("c", 7000.0, 900)]);
    let mut settings = Settings::as_recorded(&film.timeline);
    let rules = |settings: &Settings| {
        Vec::from_iter(film.reports(settings).iter().map(|it| it.what_if.rule().unwrap()))
    };
    assert_eq!(rules(&settings), [Rule::TestDriver, Rule::Steady, Rule::Steady]);
    assert_eq!((settings.steady.quiet_ms, settings.steps[1].quiet_ms), (800.0, Some(900.0)));
    settings.set_rule(Rule::Steady);
    assert_eq!((rules(&settings), settings.steps.len()), (vec![Rule::Steady; 3], 1));
}

#[test]
fn the_cause_of_a_delayed_what_if_is_on_its_own_clock() {
    let report =
        Film::of(loading(1800.0)).report(&Settings { delay_ms: 1200.0, ..Settings::default() });
    assert_eq!(report.delay(&report.what_if).elapsed(report.ready.earliest), 3000.0);
    let cause = report.what_if.cause.unwrap().to_string();
    assert!(cause.contains("3,000 ms"), "{cause}");
}
