//! How long `steady` waits on first sight of a screen.

use stillframe_core::{diagnose::WaitReport, geometry::Rect, rule::Ending, settings::Settings};

use crate::drawing::{Shape::*, *};

const PANEL: Rect = Rect::new(660, 200, 300, 160);
const NEVER: f64 = f64::INFINITY;

fn waits(film: &Film) -> [WaitReport; 3] {
    let at = |latency| Settings { latency_ms: Some(latency), ..Settings::steady() };
    [0.0, 100.0, 250.0].map(|latency| film.report(&at(latency)).what_if)
}

/// At each latency it ends by itself, and no more than `excess_ms` after `ready`.
#[track_caller]
fn assert_ends(film: &Film, ready: f64, excess_ms: f64) {
    for wait in waits(film) {
        let (ended, latency) = (wait.ended_ms, wait.latency_ms);
        assert!((ready..=ready + excess_ms).contains(&ended), "{ended} at {latency:?}");
        assert_ne!(wait.complete.unwrap().ending(), Ending::TimedOut);
    }
}

fn long(page: impl Fn(f64) -> Vec<Shape>) -> Film {
    Film::sampled(50.0, 25_000.0, page)
}

/// The button looks pressed at once, and the content changes at `ready`.
fn pressed_until(ready: f64) -> Film {
    long(|t| {
        let pressed = (t >= 50.0).then_some(Fill(BUTTON, INK));
        page(Some(2 + u64::from(t >= ready))).into_iter().chain(pressed).collect()
    })
}

fn changed_at(ready: f64) -> Film {
    long(|t| page(Some(2 + u64::from(t >= ready))))
}

#[test]
fn no_loop_hides_between_its_looks() {
    for period in [100.0, 200.0, 350.0] {
        let film = Film::sampled(10.0, 6500.0, |t| {
            let x = 640 + (t % period / period * 5.0) as u32 * 60;
            let moving =
                (50.0..2500.0).contains(&t).then_some(Fill(Rect::new(x, 200, 50, 50), BLUE));
            in_two_stages(2500.0)(t).into_iter().chain(moving).collect()
        });
        assert!(waits(&film)[0].ended_ms > 2500.0, "a period of {period}");
    }
}

#[test]
fn it_outlasts_a_bar_that_grows_and_not_a_clock_that_ticks() {
    let bar = |t: f64| {
        Fill(Rect::new(0, 0, ((t + 450.0).clamp(0.0, 6450.0) / 500.0) as u32 * 24, 3), BLUE)
    };
    assert_ends(
        &long(|t| [page(Some(2 + u64::from(t >= 6000.0))), vec![bar(t)]].concat()),
        6000.0,
        1200.0,
    );
    let clock = |t: f64| Text(Rect::new(900, 16, 8, 12), ((t + 2600.0) / 1000.0) as u64);
    let tick = |t: f64| Fill(Rect::new(180, 130, 13 * u32::from(t >= 50.0), 13), BLUE);
    assert_ends(&long(|t| [page(Some(2)), vec![clock(t), tick(t)]].concat()), 50.0, 2600.0);
}

#[test]
fn a_loop_on_a_finished_page_ends_the_wait_sooner_than_a_spinner_on_an_empty_one() {
    let video = |t: f64| (t >= 50.0).then(|| Picture(PANEL, (t / 50.0) as u64 % 23));
    assert_ends(
        &long(|t| in_two_stages(50.0)(t).into_iter().chain(video(t)).collect()),
        4500.0,
        1200.0,
    );
    assert_ends(&long(loading(8000.0)), 8000.0, 1200.0);
}

#[test]
fn an_empty_page_holds_it_for_as_long_as_it_makes_progress() {
    let film = long(|t| match t {
        ..50.0 => vec![Picture(SCREEN.bounds(), 1)],
        ..13_000.0 => vec![Text(Rect::new(400, 280, 20 + (t / 2000.0) as u32 * 30, 12), 2)],
        _ => page(Some(3)),
    });
    assert_ends(&film, 13_000.0, 1200.0);
}

#[test]
fn a_pale_block_holds_it_unless_it_has_text() {
    let with = |extra: &dyn Fn(f64) -> Vec<Shape>| {
        Film::of(|t| {
            [in_two_stages(300.0)(t), if t < 50.0 { Vec::new() } else { extra(t) }].concat()
        })
    };
    let block = Fill(PANEL, [230; 3]);
    assert_ends(
        &with(&|t| vec![if t < 2100.0 { block } else { Picture(PANEL, 1) }]),
        2100.0,
        1200.0,
    );
    assert_ends(&with(&|_| vec![block, Text(Rect::new(760, 260, 100, 12), 5)]), 300.0, 1200.0);
    assert_ends(&with(&|_| vec![Fill(PANEL, [130; 3])]), 300.0, 1200.0);
}

#[test]
fn grey_bars_that_were_scrolled_are_no_skeleton() {
    let bars = |t: f64| skeleton(Rect { y: if t < 50.0 { 300 } else { 213 }, ..PANEL }, 220);
    assert_ends(&Film::of(|t| [page(Some(2)), bars(t)].concat()), 50.0, 1200.0);
}

#[test]
fn a_slow_request_holds_it_until_the_screen_shows_the_answer() {
    assert_ends(&pressed_until(8000.0).with_requests(&[(10.0, 7950.0)]), 8000.0, 1000.0);
    assert_ends(&changed_at(14_000.0).with_requests(&[(10.0, 13_950.0)]), 14_000.0, 1000.0);
}

#[test]
fn a_request_that_a_finished_screen_outlives_stops_holding_it() {
    for opened in [15.0, 310.0] {
        assert_ends(
            &changed_at(300.0).with_requests(&[(10.0, 280.0), (opened, NEVER)]),
            300.0,
            4800.0,
        );
    }
    assert_ends(
        &changed_at(300.0).with_requests(&[(-1500.0, NEVER), (10.0, 280.0)]),
        300.0,
        1000.0,
    );
}

#[test]
fn requests_that_keep_changing_nothing_stop_holding_it() {
    let beats =
        (-3..40).map(|beat| f64::from(beat) * 500.0 + 100.0).map(|sent| (sent, sent + 120.0));
    let requests: Vec<_> = beats.chain([(10.0, 280.0)]).collect();
    assert_ends(&changed_at(300.0).with_requests(&requests), 300.0, 2000.0);
}

#[test]
fn an_old_request_that_ends_does_not_hide_a_new_one() {
    for old_ends in [10.0, 400.0] {
        let mut film = pressed_until(3000.0).with_requests(&[(-1500.0, old_ends), (10.0, 2950.0)]);
        assert_ends(&film, 3000.0, 1000.0);
        film.timeline.network.iter_mut().for_each(|sample| sample.newest = None);
        assert_ends(&film, 3000.0, 1000.0);
    }
}
