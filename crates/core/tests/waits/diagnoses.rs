//! Drawn screens, each with the diagnosis that it should get.

use stillframe_core::{
    diagnose::{CauseKind, Verdict},
    geometry::Rect,
    settings::Settings,
};

use crate::drawing::{Shape::*, *};

const PANEL: Rect = Rect::new(660, 200, 300, 160);

#[test]
fn a_button_highlights_and_the_page_comes_late() {
    let film = Film::of(|t| {
        let pressed = (t >= 50.0).then_some(Fill(BUTTON, INK));
        page(Some(2 + u64::from(t >= 2500.0))).into_iter().chain(pressed).collect()
    });
    let report = film.report(&Settings::default());
    assert_eq!(report.ready.at, Some(2500.0));
    assert_eq!(diagnosis(&report.what_if), (Verdict::Early, Some(CauseKind::LateChange)));
    assert_eq!(
        report.what_if.summary.to_string(),
        "Would return 1,500 ms before the screen was ready."
    );
    assert_about(report.what_if.cause.unwrap().region, CONTENT);
}

#[test]
fn a_banner_that_swaps_every_three_seconds_is_ambient() {
    for phase in [200.0, 1000.0, 1900.0, 2800.0] {
        let banner = |t: f64| Picture(PANEL, ((t + 3000.0 + phase) / 3000.0) as u64);
        let film = Film::of(|t| [in_two_stages(300.0)(t), vec![banner(t)]].concat());
        let report = film.report(&Settings::default());
        assert_eq!(report.ready.at, Some(300.0), "at phase {phase}");
        assert_eq!(report.ambient[0].kind.to_string(), "changes every 3,000 ms");
        assert_about(Some(report.ambient[0].region), PANEL);
    }
}

#[test]
fn a_banner_is_taken_for_the_effect() {
    let banner = |t: f64| Picture(PANEL, ((t + 5600.0) / 3000.0) as u64);
    let film = Film::sampled(50.0, 10_000.0, |t| {
        [page(Some(2 + u64::from(t >= 2500.0))), vec![banner(t)]].concat()
    });
    let report = film.report(&Settings::default());
    assert_eq!(report.ready.at, Some(2500.0));
    assert_eq!(diagnosis(&report.what_if), (Verdict::Early, Some(CauseKind::AmbientMotion)));
    assert_about(report.what_if.cause.unwrap().region, PANEL);
}

#[test]
fn a_placeholder_stays_while_a_picture_downloads() {
    let film = Film::of(|t| match t {
        ..50.0 => page(Some(2)),
        ..2100.0 => [page(Some(2)), vec![Fill(PANEL, [160; 3])]].concat(),
        _ => [page(Some(2)), vec![Picture(PANEL, 1)]].concat(),
    });
    // With and without a request to be seen ahead of the bytes.
    let climb: Vec<Packet> =
        (1..=40).map(|n| (ACTION_AT + f64::from(n) * 50.0, 2500.0, 0.0)).collect();
    let mut film = film;
    for packets in [request(2020.0, 800.0, 4060.0, 900_000.0), climb] {
        film = film.with_traffic(packets);
        let wait = film.report(&Settings::default()).what_if;
        assert_eq!(diagnosis(&wait), (Verdict::Early, Some(CauseKind::RequestInFlight)));
        assert_about(wait.cause.unwrap().region, PANEL);
        assert_eq!(film.report(&Settings::steady()).what_if.verdict, Verdict::Ok);
    }
}

#[test]
fn a_capture_takes_longer_than_the_timeout() {
    let mut film = Film::of(in_two_stages(100.0));
    film.timeline.actions[0].command = "hover".into();
    let wait = film.report(&Settings { latency_ms: Some(3000.0), ..Settings::default() }).what_if;
    assert_eq!(diagnosis(&wait), (Verdict::NeverStable, Some(CauseKind::SlowCapture)));
    assert_eq!(
        wait.cause.unwrap().to_string(),
        "Each capture took 3,000 ms, so the 2,500 ms timeout ran out after 1 poll. The rule needs 3 to settle."
    );
}

#[test]
fn a_large_area_changes_as_much_at_every_poll() {
    for from in [-2000.0, 0.0, 250.0] {
        let colour =
            |t: f64| if t >= from && (t - from) % 1000.0 < 500.0 { BLUE } else { [255; 3] };
        let film = Film::of(|t| [page(None), vec![Fill(CONTENT, colour(t))]].concat());
        let wait = film.report(&Settings::default()).what_if;
        assert_eq!(
            diagnosis(&wait),
            (Verdict::NeverStable, Some(CauseKind::NeverStops)),
            "from {from}"
        );
        assert_about(wait.cause.unwrap().region, CONTENT);
    }
}

#[test]
fn ignoring_a_loop_that_the_action_started_gives_a_good_wait() {
    let film = Film::of(|t| match t {
        ..50.0 => page(Some(2)),
        _ => [page(Some(3)), vec![Picture(PANEL, (t / 50.0) as u64 % 23)]].concat(),
    });
    let report = film.report(&Settings::steady());
    assert_eq!(report.ready.at, None);
    assert_eq!(diagnosis(&report.what_if).1, Some(CauseKind::NeverStops));
    let ignore = vec![report.what_if.cause.unwrap().region.unwrap()];
    assert_eq!(
        film.report(&Settings { ignore, ..Settings::steady() }).what_if.verdict,
        Verdict::Ok
    );
}

#[test]
fn ignoring_a_spinner_does_not_hide_the_early_return() {
    let settings = Settings { ignore: vec![CONTENT], ..Settings::steady() };
    assert_eq!(Film::of(loading(1800.0)).report(&settings).what_if.verdict, Verdict::Early);
}

#[test]
fn a_table_that_changes_after_every_click_is_not_ambient() {
    for (spacing, delay) in [(3000.0, 1400.0), (2000.0, 50.0), (3300.0, 1700.0)] {
        let table = |t: f64| {
            let (step, since) =
                ((t / spacing).floor().min(7.0), t - (t / spacing).floor().min(7.0) * spacing);
            page(Some(
                (step * 2.0 + 10.0) as u64 + u64::from(since >= 50.0) + u64::from(since >= delay),
            ))
        };
        let mut film = Film::sampled(50.0, ACTION_AT + spacing * 8.0, table);
        film.timeline.actions =
            (0..8).map(|step| click(ACTION_AT + f64::from(step) * spacing)).collect();
        for report in film.reports(&Settings::steady()) {
            assert_eq!(
                (report.ready.earliest, report.ambient),
                (delay, vec![]),
                "step {}",
                report.step
            );
        }
    }
}

#[test]
fn a_slow_carousel_is_ambient_among_frequent_clicks() {
    let film = |t: f64| {
        let content = page(Some(((t + 2000.0 - 100.0) / 1900.0) as u64));
        [content, vec![Picture(PANEL, ((t + 2700.0) / 3000.0) as u64)]].concat()
    };
    let mut film = Film::sampled(50.0, 28_400.0, film);
    film.timeline.actions = (1..15).map(|step| click(f64::from(step) * 1900.0)).collect();
    for report in film.reports(&Settings::default()) {
        assert_eq!(report.ready.at, Some(100.0), "step {}", report.step);
    }
}

#[test]
fn steady_works_with_no_looks_before_the_action() {
    let light =
        |t: f64| Fill(Rect::new(980, 70, 12, 12), if t % 1000.0 < 500.0 { BLUE } else { INK });
    let mut film = Film::of(|t| [loading(1200.0)(t), vec![light(t + 2000.0)]].concat());
    film.timeline.actions[0].before = film.timeline.frame_at(1999.0).map(|frame| frame.image);
    film.timeline.frames.retain(|frame| frame.t >= ACTION_AT);
    let wait = film.report(&Settings::steady()).what_if;
    assert_eq!(wait.verdict, Verdict::Ok, "{}", wait.summary);
}

#[test]
fn a_loop_in_step_with_the_polls_is_not_called_faint() {
    let film = Film::of(|t| {
        let x = 620 + (t.rem_euclid(500.0) / 100.0) as u32 * 70;
        let moving = (50.0..4000.0).contains(&t).then_some(Fill(Rect::new(x, 200, 60, 60), BLUE));
        in_two_stages(50.0)(t).into_iter().chain(moving).collect()
    });
    let cause = film.report(&Settings::default()).what_if.cause.unwrap().to_string();
    assert!(
        cause.ends_with("in step with the polls, 500 ms apart, so the last two saw it alike."),
        "{cause}"
    );
}
