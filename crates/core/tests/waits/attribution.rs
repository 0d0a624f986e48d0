//! Which changes are the action's: its effect, against what is ambient, incidental, another
//! step's or undecided.

use serde_json::json;
use stillframe_core::{
    diagnose::{CauseKind, Verdict, Viewpoint},
    geometry::{Rect, Size},
    ready::{AmbientKind, IncidentalKind},
    settings::Settings,
};

use crate::drawing::{Shape::*, *};

const PANEL: Rect = Rect::new(660, 200, 300, 160);
const BADGE: Rect = Rect::new(960, 14, 16, 12);
const STRIP: Rect = Rect::new(660, 480, 300, 60);

/// A page that is ready at 300 ms, with something more on it and a network that was recorded.
fn with(extra: impl Fn(f64) -> Vec<Shape>) -> Film {
    Film::of(|t| [in_two_stages(300.0)(t), extra(t)].concat()).with_traffic(Vec::new())
}

fn ready(film: &Film) -> Option<f64> {
    film.report(&Settings::default()).ready.at
}

fn steady_verdict(film: &Film) -> Verdict {
    film.report(&Settings::steady()).what_if.verdict
}

#[test]
fn a_banner_that_turns_only_twice_is_ambient_unless_a_request_brought_it() {
    for place in [PANEL, STRIP] {
        let film = with(|t| vec![Picture(place, ((t + ACTION_AT) / 3000.0) as u64)]);
        assert_eq!(ready(&film), Some(300.0));
        let film = film.with_traffic(request(3020.0, 800.0, 5960.0, 40_000.0));
        assert_eq!(ready(&film), Some(4000.0));
    }
}

fn shown(times: std::ops::Range<f64>, shape: Shape) -> impl Fn(f64) -> Vec<Shape> {
    move |t| Vec::from_iter(times.contains(&t).then_some(shape))
}

fn incidental(film: &Film) -> Vec<IncidentalKind> {
    film.report(&Settings::default()).incidental.iter().map(|it| it.kind).collect()
}

#[test]
fn a_toast_counts_when_it_comes_and_not_when_it_leaves() {
    for (comes, ready_at) in [(300.0, 300.0), (1000.0, 1000.0)] {
        let film = with(shown(comes..4300.0, Fill(STRIP, INK)));
        assert_eq!((ready(&film), incidental(&film)), (Some(ready_at), vec![IncidentalKind::Left]));
    }
}

#[test]
fn a_toasts_timer_bar_is_part_of_its_leaving() {
    let film = with(|t| {
        let left = ((3000.0 - t) / 10.0) as u32;
        let bar = Fill(Rect::new(STRIP.x + 10, STRIP.bottom() - 8, left, 4), BLUE);
        let label = Text(Rect::new(STRIP.x + 40, STRIP.y + 20, 60, 12), 1);
        let toast =
            vec![Fill(STRIP, INK), Fill(Rect::new(662, 482, 296, 56), [255; 3]), label, bar];
        if (300.0..3000.0).contains(&t) { toast } else { Vec::new() }
    });
    assert_eq!((ready(&film), incidental(&film)), (Some(300.0), vec![IncidentalKind::Left]));
}

#[test]
fn what_leaves_with_an_answer_or_was_in_the_way_is_an_effect() {
    let saving = with(shown(50.0..3000.0, Fill(STRIP, INK))).with_requests(&[(20.0, 2960.0)]);
    let dialog = Film::of(|t| {
        [page(Some(2)), shown(50.0..3000.0, Fill(Rect::new(400, 240, 240, 100), BLUE))(t)].concat()
    });
    assert_eq!([ready(&saving), ready(&dialog)], [Some(3000.0); 2]);
}

#[test]
fn a_small_late_change_is_undecided_wherever_it_is() {
    for bounds in [BADGE, Rect::new(980, 556, 8, 12), Rect::new(700, 300, 150, 12)] {
        let film = with(|t| vec![Text(bounds, u64::from(t >= 3000.0))]);
        let report = film.report(&Settings::default());
        assert_eq!((report.ready.earliest, report.ready.latest), (300.0, Some(3000.0)));
        assert_eq!(report.what_if.verdict, Verdict::Unknown);
        let cause = report.what_if.cause.unwrap();
        assert!(
            cause.to_string().contains("changed at 3,000 ms, and nothing ties that to the action")
        );
        assert_about(cause.region, bounds);
    }
}

#[test]
fn a_late_change_is_not_incidental_for_being_tiny_or_for_undoing_an_earlier_step() {
    let dot = with(shown(3000.0..9000.0, Fill(Rect::new(960, 14, 4, 4), INK)));
    let mut removed =
        Film::of(|t| [page(Some(2)), shown(-1400.0..3000.0, Fill(BADGE, INK))(t)].concat());
    removed.timeline.actions.insert(0, click(500.0));
    for film in [dot, removed] {
        let report = film.reports(&Settings::default()).pop().unwrap();
        assert_eq!((report.ready.at, report.ready.latest), (None, Some(3000.0)));
    }
}

#[test]
fn a_small_change_counts_if_it_follows_closely_or_shows_an_answer() {
    let badge = |at: f64| with(move |t| vec![Text(BADGE, u64::from(t >= at))]);
    assert_eq!(ready(&badge(1200.0)), Some(1200.0));
    assert_eq!(ready(&badge(3000.0).with_requests(&[(20.0, 2950.0)])), Some(3000.0));
}

#[test]
fn many_small_changes_at_once_are_content() {
    let cell =
        |row: u32, t: f64| Text(Rect::new(700, 80 + row * 40, 90, 12), u64::from(t >= 3000.0));
    assert_eq!(ready(&with(|t| (0..10).map(|row| cell(row, t)).collect())), Some(3000.0));
}

/// A ring that grows for 700 ms from each of these times.
fn pulses(starts: [f64; 2]) -> impl Fn(f64) -> Vec<Shape> {
    move |t| {
        let since = starts.iter().map(|start| t - start).find(|since| (0.0..700.0).contains(since));
        Vec::from_iter(since.map(|since| Fill(BADGE.grown(1 + since as u32 / 100), BLUE)))
    }
}

#[test]
fn a_badge_that_pulses_is_no_effect_even_in_step_with_the_action() {
    for starts in [[200.0, 5200.0], [-1800.0, 3200.0], [2500.0, 9000.0]] {
        assert_eq!(ready(&with(pulses(starts))), Some(300.0), "{starts:?}");
    }
}

#[test]
fn page_loads_do_not_make_the_page_ambient() {
    let loads = [-1900.0, 1100.0, 4100.0];
    let film =
        Film::of(|t| vec![Picture(SCREEN.bounds(), loads.partition_point(|&at| at <= t) as u64)]);
    let report = film.with_traffic(Vec::new()).report(&Settings::default());
    assert_eq!((report.ready.at, report.ambient), (Some(4100.0), vec![]));
}

#[test]
fn a_loop_that_the_action_starts_is_ready_unless_a_request_may_be_open() {
    let label = |t: f64| Text(Rect::new(700, 300, 60, 12), (t / 1000.0) as u64);
    let video = |t: f64| Picture(PANEL, (t / 50.0) as u64 % 23);
    for moving in [&label as &dyn Fn(f64) -> Shape, &video] {
        let film = || with(|t| Vec::from_iter((t >= 300.0).then(|| moving(t))));
        let report = film().report(&Settings::default());
        assert_eq!((report.ready.at, report.ambient[0].kind), (Some(300.0), AmbientKind::Started));

        let uploading = film().with_requests(&[(20.0, f64::INFINITY)]);
        let mut unwatched = film();
        unwatched.timeline.network.clear();
        assert_eq!([ready(&uploading), ready(&unwatched)], [None; 2]);
    }
}

#[test]
fn a_fade_over_a_video_does_not_end_it() {
    let film = with(|t| {
        let video = Picture(PANEL, ((t + ACTION_AT) / 50.0) as u64 % 23);
        vec![video, Shade(SCREEN.bounds(), (t.clamp(0.0, 600.0) / 6.0) as u8)]
    });
    assert_eq!(ready(&film), Some(600.0));
}

#[test]
fn a_video_does_not_take_in_the_page_around_it() {
    let film = Film::of(|t| {
        let video = Picture(Rect::new(300, 150, 420, 280), ((t + ACTION_AT) / 50.0) as u64 % 23);
        let around =
            Picture(Rect::new(200, 80, 640, 440), u64::from(t >= 50.0) + u64::from(t >= 600.0));
        vec![around, video]
    });
    assert_eq!((ready(&film), steady_verdict(&film)), (Some(600.0), Verdict::Ok));
    assert_about(
        Some(film.report(&Settings::default()).ambient[0].region),
        Rect::new(300, 150, 420, 280),
    );
}

#[test]
fn what_comes_with_a_later_input_is_that_steps() {
    let clicks = [400.0, 600.0, 800.0, 1000.0];
    let counter = |t: f64| Text(BADGE, clicks.partition_point(|&at| at + 50.0 <= t) as u64);
    for (requests, ready) in [(&[][..], Some(300.0)), (&[(350.0, 1020.0)], None)] {
        let mut film = with(|t| vec![counter(t)]).with_requests(requests);
        film.timeline.options = json!({});
        film.timeline.actions.extend(clicks.map(|at| click(ACTION_AT + at)));
        let report = film.report(&Settings::default());
        assert_eq!((report.ready.earliest, report.ready.at), (300.0, ready));
        assert_ne!(report.wait(Viewpoint::Recorded).verdict, Verdict::Early);
    }
}

#[test]
fn a_frame_of_another_size_is_named_and_not_compared() {
    let taller = Size::new(SCREEN.width, SCREEN.height + 1);
    let film = Film::of(|t| [page(Some(2)), shown(400.0..9000.0, Screen(taller))(t)].concat());
    let report = film.report(&Settings::default());
    assert_eq!(report.odd_frame.map(|frame| (frame.t, frame.size)), Some((2400.0, taller)));
    let doubt = report.ready.doubt.unwrap();
    assert!(doubt.to_string().contains("is 1024x577 px, another size"), "{doubt}");
    let mut blunt = Settings::default();
    blunt.testdriver.change_percent = 50.0;
    assert_eq!(diagnosis(&film.report(&blunt).what_if).1, Some(CauseKind::MissingEvidence));
}

#[test]
fn a_count_of_seconds_gains_a_digit() {
    let film = with(|t| {
        let seconds = ((t + 2700.0) / 2000.0) as u64 + 8;
        let digit = |place: u32, grey| Fill(Rect::new(800 + place * 9, 90, 8, 12), [grey; 3]);
        let units = digit(u32::from(seconds >= 10), (seconds % 2) as u8 * 120 + 60);
        vec![digit(0, 0), units]
    });
    assert_eq!(ready(&film), Some(300.0));
}

#[test]
fn a_video_that_is_scrolled_stays_ambient() {
    let film = with(|t| {
        let y = PANEL.y - (t.clamp(0.0, 300.0) / 3.0) as u32;
        vec![Picture(Rect { y, ..PANEL }, ((t + ACTION_AT) / 50.0) as u64 % 23)]
    });
    assert_eq!(ready(&film), Some(300.0));
}

/// The cursor changes `blink_ms` before the action, and every 500 ms.
fn typing_at_a_block_cursor(blink_ms: f64) -> Film {
    Film::of(|t| {
        let typed = (t / 50.0).clamp(0.0, 6.0) as u32 * 9;
        let is_on = (t + blink_ms).rem_euclid(1000.0) < 500.0;
        let cursor = is_on.then_some(Fill(Rect::new(700 + typed, 90, 9, 18), INK));
        let text = Text(Rect::new(700, 93, 7 + typed, 12), 4);
        page(Some(2)).into_iter().chain([text]).chain(cursor).collect()
    })
}

#[test]
fn a_block_cursor_is_no_effect_whether_or_not_it_was_seen_to_blink() {
    for blink_ms in [0.0, 100.0] {
        let film = typing_at_a_block_cursor(blink_ms).with_traffic(Vec::new());
        // A blink that follows closely on the typing cannot be told from it.
        assert!(ready(&film).is_some_and(|at| (300.0..=500.0).contains(&at)), "{blink_ms}");
        assert_eq!(steady_verdict(&film), Verdict::Ok, "{blink_ms}");
    }
}
