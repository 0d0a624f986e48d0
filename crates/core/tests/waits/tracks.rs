use stillframe_core::{
    geometry::{Rect, Size},
    measure::{BurstSearch, FrameState, HeatSearch, traffic_track},
    settings::Settings,
    timeline::{NetworkSample, Timeline},
};

use crate::drawing::{Shape::*, *};

#[test]
fn broken_and_resized_frames_are_told_from_still_ones() {
    let film = Film::of(|t| match t {
        ..0.0 => page(None),
        ..100.0 => vec![Broken],
        ..200.0 => [page(None), vec![Fill(Rect::new(512, 288, 512, 288), INK)]].concat(),
        _ => vec![Screen(Size::new(576, 1024))],
    });
    let mut analyser = film.analyser();
    let diffs = [0, 1, 2, 3].map(|index| {
        analyser.meter.frame_diff(&film.timeline, index, &Settings::default()).unwrap()
    });
    assert_eq!(
        diffs.each_ref().map(|diff| (diff.state, diff.percent)),
        [
            (FrameState::First, None),
            (FrameState::Broken, None),
            (FrameState::Compared, Some(25.0)),
            (FrameState::Resized, None)
        ]
    );
    assert_eq!(
        (diffs[2].previous, &diffs[2].regions[..]),
        (Some(0), &[Rect::new(512, 288, 512, 288)][..])
    );
}

#[test]
fn the_heat_map_is_hottest_at_the_spinner() {
    let film = Film::of(loading(1800.0));
    let mut search = HeatSearch::new(&film.timeline, 0.0, 8500.0);
    film.analyser().meter.heat_map(&film.timeline, &mut search).unwrap();
    let map = search.map;
    let at = |x: u32, y: u32| map.counts[(y / map.cell * map.columns + x / map.cell) as usize];
    assert_eq!((map.frames, at(900, 500), at(100, 205)), (36, 0, 2));
    assert!(at(310, 310) > 20 && at(310, 310) <= map.peak);
}

#[test]
fn bursts_of_change_are_offered_as_steps_and_a_clock_is_not() {
    let clock = |t: f64| Text(Rect::new(900, 16, 8, 12), ((t + 2500.0) / 1000.0) as u64);
    let page = |t: f64| if t < 4200.0 { loading(1800.0)(t) } else { page(Some(9)) };
    let film = Film::of(|t| [page(t), vec![clock(t)]].concat());
    let mut search = BurstSearch::default();
    film.analyser().meter.find_bursts(&film.timeline, &mut search).unwrap();
    let bursts: Vec<_> = search.bursts.iter().map(|burst| (burst.t, burst.end)).collect();
    assert_eq!(bursts, [(2050.0, 3800.0), (6200.0, 6200.0)]);
}

#[test]
fn a_spinner_that_loses_some_frames_is_still_one_burst() {
    let stalled = |t: f64| if (300.0..600.0).contains(&t) { 300.0 } else { t };
    let film = Film::of(|t| loading(1800.0)(stalled(t)));
    let mut search = BurstSearch::default();
    film.analyser().meter.find_bursts(&film.timeline, &mut search).unwrap();
    let bursts: Vec<_> = search.bursts.iter().map(|burst| (burst.t, burst.end)).collect();
    assert_eq!(bursts, [(2050.0, 3800.0)]);
}

#[test]
fn traffic_is_in_bytes_a_second() {
    let film = Film::of(|_| page(None)).with_traffic(vec![
        (500.0, 1000.0, 50.0),
        (1000.0, 0.0, 0.0),
        (6000.0, 100.0, 0.0),
    ]);
    let points = traffic_track(&film.timeline, &Settings::default());
    assert_eq!((points[1].rx, points[1].tx, points[1].rx_z), (2000.0, Some(100.0), 1.0));
    assert!(points[2].rx_z < 0.0);
    assert_eq!((points[3].from, points[3].rx), (5500.0, 200.0));
}

#[test]
fn pushed_traffic_is_not_spread_over_the_silence_before_it() {
    let sample = |t, tx, pending| NetworkSample {
        t,
        rx: 0.0,
        tx: Some(tx),
        pending: Some(pending),
        newest: None,
    };
    let network = vec![sample(0.0, 0.0, 0), sample(2000.0, 500.0, 1), sample(4000.0, 500.0, 0)];
    let points = traffic_track(&Timeline { network, ..Timeline::default() }, &Settings::default());
    assert_eq!((points[1].from, points[1].tx), (1950.0, Some(10_000.0)));
}

#[test]
fn a_request_that_ends_as_its_last_bytes_come_is_no_longer_in_flight() {
    let sample =
        |t, rx, pending| NetworkSample { t, rx, tx: None, pending: Some(pending), newest: None };
    let network = vec![sample(0.0, 0.0, 1), sample(900.0, 70.0, 1), sample(900.0, 80.0, 0)];
    let points = traffic_track(&Timeline { network, ..Timeline::default() }, &Settings::default());
    assert_eq!(Vec::from_iter(points.iter().map(|it| it.pending)), [Some(1), Some(0)]);
}
