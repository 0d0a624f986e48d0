//! What sparse, broken, noisy or mixed footage can and cannot tell.

use serde_json::json;
use stillframe_core::{
    diagnose::{Basis, CauseKind, Verdict, Viewpoint},
    geometry::Size,
    settings::Settings,
    timeline::{Frame, Lookup, Resize},
};

use crate::drawing::{Shape::*, *};

fn every(step: u32) -> impl Iterator<Item = f64> {
    (0..8500).step_by(step as usize).map(f64::from)
}

fn without_redraw(mut film: Film) -> Film {
    film.timeline.options = json!({});
    film
}

#[test]
fn single_screenshots_give_a_range() {
    let report = Film::of(loading(1800.0)).looked_at(every(300)).report(&Settings::default());
    assert_eq!((report.ready.earliest, report.ready.latest), (1600.0, Some(1900.0)));
    assert_eq!(report.ready.to_string(), "Ready between 1,600 and 1,900 ms");
    assert_eq!(diagnosis(&report.what_if), (Verdict::Early, Some(CauseKind::Spinner)));
    assert_eq!(
        report.what_if.summary.to_string(),
        "Would return at least 600 ms before the screen was ready."
    );
}

#[test]
fn a_step_that_ends_between_two_screenshots_is_unknown() {
    let mut film =
        without_redraw(Film::of(in_two_stages(1500.0)).looked_at([0.0, 2100.0, 5000.0, 8000.0]));
    film.timeline.lookups.push(Lookup { t: 3000.0, ..Lookup::default() });
    let report = film.report(&Settings::default());
    assert_eq!(report.ready.at, None);
    assert_eq!(
        diagnosis(report.wait(Viewpoint::Recorded)),
        (Verdict::Unknown, Some(CauseKind::MissingEvidence))
    );
}

#[test]
fn one_screenshot_seen_twice_is_not_a_still_screen() {
    let film = Film::of(loading(3000.0)).looked_at(every(700));
    let mut settings = Settings::steady();
    // With no traffic to go by this makes 600 ms, which fits between two screenshots.
    settings.steady.quiet_ms = 450.0;
    assert_eq!(film.report(&settings).what_if.verdict, Verdict::Unknown);
}

#[test]
fn a_gap_is_not_a_still_screen() {
    let mut film = Film::of(in_two_stages(3000.0));
    film.timeline.gaps.push(2200.0);
    assert_eq!(film.report(&Settings::default()).what_if.verdict, Verdict::Unknown);
    film.timeline.frames.pop();
    let report = film.report(&Settings::steady());
    assert_eq!((report.ready.latest, report.what_if.verdict), (None, Verdict::Unknown));
}

#[test]
fn throttled_capture_is_still_evidence() {
    let mut film = Film::sampled(200.0, 8500.0, loading(1800.0));
    let throttled = film.timeline.frames.iter().filter(|frame| (2100.0..3800.0).contains(&frame.t));
    film.timeline.gaps = throttled.map(|frame| frame.t + 16.0).collect();
    let report = film.report(&Settings { latency_ms: Some(50.0), ..Settings::default() });
    assert_eq!((report.ready.at, report.what_if.verdict), (Some(1800.0), Verdict::Early));
}

#[test]
fn a_broken_frame_is_never_no_change() {
    for until in [3000.0, f64::INFINITY] {
        let film =
            Film::of(|t| if (50.0..until).contains(&t) { vec![Broken] } else { page(Some(2)) });
        for settings in [Settings::default(), Settings::steady()] {
            let report = film.report(&settings);
            assert_eq!((report.ready.at, report.what_if.verdict), (None, Verdict::Unknown));
            assert!(
                report.what_if.cause.unwrap().to_string().contains("50 ms is missing or broken")
            );
        }
    }
}

#[test]
fn codec_noise_is_not_motion() {
    let mut film = Film::sampled(100.0, 6000.0, |t| {
        [loading(1800.0)(t), vec![Noise((t + 2000.0) as u64)]].concat()
    });
    film.timeline.frames.iter_mut().for_each(|frame| frame.lossy = true);
    let report = film.report(&Settings::steady());
    assert_eq!((report.ready.at, report.what_if.verdict), (Some(1800.0), Verdict::Ok));
}

#[test]
fn boxes_are_in_pixels_of_the_screen() {
    let mut film = Film::of(in_two_stages(2000.0));
    film.timeline.resolution = Size::new(2048, 1152);
    let region = film.report(&Settings::default()).what_if.cause.unwrap().region;
    assert_about(region, CONTENT.rescaled(SCREEN, film.timeline.resolution));
}

#[test]
fn a_new_size_is_a_change() {
    let turned = Size::new(SCREEN.height, SCREEN.width);
    let mut film = Film::of(|t| {
        [page(Some(2)), Vec::from_iter((t >= 400.0).then_some(Screen(turned)))].concat()
    });
    film.timeline.resizes.push(Resize { t: 2400.0, resolution: turned });
    let report = film.report(&Settings::steady());
    assert_eq!((report.ready.at, report.what_if.verdict), (Some(400.0), Verdict::Ok));
}

#[test]
fn sources_are_not_compared_with_each_other() {
    let mut film = Film::of(loading(1800.0));
    let tinted = |shapes: &Vec<Shape>| [shapes.clone(), vec![Shade(SCREEN.bounds(), 30)]].concat();
    let offset = film.shapes.len() as u32;
    film.shapes.extend(film.shapes.clone().iter().map(tinted));
    let screenshot = |t: f64| {
        let mut frame = *film.timeline.frame_at(t).unwrap();
        frame.image.0 += offset;
        Frame { t: t + 1.0, source: 1, look: true, ..frame }
    };
    let screenshots: Vec<Frame> = every(130).map(screenshot).collect();
    film.timeline.frames.extend(screenshots);
    film.timeline.frames.sort_by(|a, b| a.t.total_cmp(&b.t));
    let report = film.report(&Settings::steady());
    assert_eq!((report.ready.at, report.what_if.verdict), (Some(1800.0), Verdict::Ok));
}

#[test]
fn a_step_with_no_wait_ends_at_the_next_lookup() {
    let mut film = without_redraw(Film::of(loading(1800.0)));
    film.timeline.lookups.push(Lookup { t: 3460.0, ..Lookup::default() });
    let report = film.report(&Settings::steady());
    let actual = report.wait(Viewpoint::Recorded);
    assert_eq!((actual.basis, actual.verdict), (Basis::NextCommand, Verdict::Early));
    assert_eq!(actual.summary.to_string(), "The next step ran 340 ms before the screen was ready.");
    assert_eq!((report.what_if.basis, report.what_if.verdict), (Basis::Simulated, Verdict::Ok));
}

#[test]
fn motion_or_a_request_that_outlasts_the_next_action_is_early() {
    let spinner = Film::of(loading(1800.0));
    let request =
        Film::of(in_two_stages(1800.0)).with_traffic(request(2020.0, 800.0, 3760.0, 9000.0));
    for (film, cause) in [(spinner, CauseKind::Spinner), (request, CauseKind::RequestInFlight)] {
        let mut film = without_redraw(film);
        film.timeline.actions.push(click(2700.0));
        let report = film.report(&Settings::default());
        assert_eq!(diagnosis(report.wait(Viewpoint::Recorded)), (Verdict::Early, Some(cause)));
        assert_eq!((report.ready.at, report.what_if.verdict), (None, Verdict::Unknown));
    }
}

#[test]
fn open_traffic_does_not_claim_a_change_that_came_with_the_next_action() {
    let traffic = request(2020.0, 800.0, 3310.0, 9000.0);
    let mut film = without_redraw(Film::of(in_two_stages(1250.0)).with_traffic(traffic));
    film.timeline.actions.push(click(3150.0));
    assert_ne!(film.report(&Settings::default()).wait(Viewpoint::Recorded).verdict, Verdict::Early);
}

#[test]
fn the_next_actions_effect_is_not_this_ones() {
    let mut film = without_redraw(Film::of(in_two_stages(1250.0)));
    film.timeline.actions.push(click(3200.0));
    let reports = film.reports(&Settings::default());
    assert_eq!([reports[0].ready.at, reports[1].ready.at], [Some(50.0); 2]);
    assert_eq!(reports[0].wait(Viewpoint::Recorded).verdict, Verdict::Ok);
}

#[test]
fn a_session_with_no_frames_is_unknown() {
    let mut film = Film::of(|_| page(None));
    film.timeline.frames.clear();
    for settings in [Settings::default(), Settings::steady()] {
        assert_eq!(film.report(&settings).what_if.verdict, Verdict::Unknown);
    }
}

#[test]
fn stillness_is_counted_only_up_to_the_next_action() {
    let mut film =
        without_redraw(Film::of(|t| page(Some(2 + u64::from(t >= 50.0) + u64::from(t >= 520.0)))));
    film.timeline.actions.push(click(ACTION_AT + 150.0));
    film.timeline.frames[2].t = ACTION_AT + 520.0;
    let doubt = film.report(&Settings::default()).ready.doubt.unwrap();
    assert_eq!(
        doubt.to_string(),
        "The next action starts at 150 ms, only 100 ms after the last change."
    );
}
