//! Ambient motion that is seen only briefly, and the effects that look like it.

use stillframe_core::{diagnose::Verdict, geometry::Rect, settings::Settings};

use crate::drawing::{Shape::*, *};

const PANEL: Rect = Rect::new(660, 200, 300, 160);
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
    for (place, slides) in [(PANEL, 2), (STRIP, 3)] {
        let film = with(|t| vec![Picture(place, ((t + ACTION_AT) / 3000.0) as u64 % slides)]);
        assert_eq!(ready(&film), Some(300.0));
        let film = film.with_traffic(request(3020.0, 800.0, 5960.0, 40_000.0));
        assert_eq!(ready(&film), Some(4000.0));
    }
}

#[test]
fn a_toast_that_comes_and_goes_is_no_banner() {
    let toast = |t| Vec::from_iter((1000.0..4000.0).contains(&t).then_some(Fill(STRIP, INK)));
    assert_eq!(ready(&with(toast)), Some(4000.0));
}

#[test]
fn a_minute_turns_at_the_edge_of_the_screen() {
    let digit = |y| with(|t| vec![Text(Rect::new(980, y, 8, 12), u64::from(t >= 4200.0))]);
    assert_eq!(ready(&digit(556)), Some(300.0));
    assert_eq!(ready(&digit(300)), Some(4200.0));
}

#[test]
fn a_count_of_seconds_gains_a_digit() {
    let film = with(|t| {
        let seconds = ((t + 2700.0) / 2000.0) as u64 + 8;
        let digit = |place: u32, grey| Fill(Rect::new(800 + place * 9, 90, 8, 12), [grey; 3]);
        let units = digit(u32::from(seconds >= 10), seconds as u8 * 10);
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
    assert_eq!(steady_verdict(&film), Verdict::Ok);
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
fn a_block_cursor_that_was_seen_to_blink_stays_ambient_after_typing() {
    let wait = typing_at_a_block_cursor(100.0).report(&Settings::steady()).what_if;
    assert!((300.0..1300.0).contains(&wait.ended_ms), "{}", wait.ended_ms);
}

#[test]
fn a_block_cursor_that_was_not_is_learned_during_the_wait() {
    let film = typing_at_a_block_cursor(0.0);
    assert_eq!(ready(&film), Some(300.0));
    assert_eq!(steady_verdict(&film), Verdict::Slow);
}

#[test]
fn a_grey_block_holds_steady_unless_it_has_text() {
    let block = Fill(PANEL, [230; 3]);
    let loading = with(|t| match t {
        ..50.0 => Vec::new(),
        ..2100.0 => vec![block],
        _ => vec![Picture(PANEL, 1)],
    });
    let label = Text(Rect::new(760, 260, 100, 12), 5);
    let finished = with(|t| if t < 50.0 { Vec::new() } else { vec![block, label] });
    assert_eq!([steady_verdict(&loading), steady_verdict(&finished)], [Verdict::Ok; 2]);
}
