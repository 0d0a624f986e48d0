//! Margins, and the search for settings.

use stillframe_core::{
    diagnose::{Verdict, Viewpoint},
    settings::Settings,
    timeline::{Lookup, Test},
    tune::{Search, Tuning},
};

use crate::drawing::*;

fn tune(films: &[Film]) -> Tuning {
    let search = Search::new(&Settings::default());
    let trials = |film: &Film| vec![film.analyser().trials(&film.timeline, 0, &search).unwrap()];
    search.conclude(&films.iter().map(trials).collect::<Vec<_>>())
}

fn margin(film: &Film, settings: &Settings) -> String {
    film.analyser().fragility(&film.timeline, 0, settings).unwrap().margin.to_string()
}

#[test]
fn the_margin_is_where_the_verdict_turns() {
    let sdk = Settings::default();
    assert_eq!(
        margin(&Film::of(loading(900.0)), &sdk),
        "Goes early if the response takes 110 ms longer."
    );
    assert_eq!(
        margin(&Film::of(loading(1300.0)), &sdk),
        "Is in time only if the response comes 300 ms sooner."
    );
    assert_eq!(
        margin(&Film::of(loading(900.0)), &Settings::steady()),
        "Holds even if the response takes 3,000 ms longer."
    );
}

#[test]
fn a_cell_of_the_map_is_the_what_if_with_its_times() {
    let film = Film::of(loading(900.0));
    let map = film.analyser().fragility(&film.timeline, 0, &Settings::default()).unwrap();
    let cells = &map.cells[2];
    assert!(
        cells.iter().any(|cell| cell.verdict == Verdict::Ok)
            && cells.iter().any(|cell| cell.verdict == Verdict::Early)
    );
    for cell in cells {
        let settings = Settings {
            latency_ms: Some(cell.latency_ms),
            delay_ms: cell.delay_ms,
            ..Settings::default()
        };
        assert_eq!(film.report(&settings).what_if.summary, cell.summary);
    }
}

#[test]
fn tuned_on_five_runs_it_is_never_early_in_twenty_more() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut run = || Film::of(in_two_stages(random.u32(900..2000).into()));
    let tuning = tune(&[run(), run(), run(), run(), run()]);
    assert!(tuning.candidates[0].score.early > 0);
    let held_out = tuning.held_out.unwrap();
    assert_eq!((held_out.runs, held_out.best.early, held_out.per_step.early), (5, 0, 0));
    for film in std::iter::repeat_with(run).take(20) {
        for settings in [&tuning.candidates[tuning.best].settings, &tuning.per_step.settings] {
            assert!(film.report(settings).what_if.wasted_ms.is_some());
        }
    }
}

#[test]
fn nothing_beats_a_candidate_on_the_front() {
    let mut films =
        [Film::of(in_two_stages(800.0)), Film::of(loading(1400.0)), Film::of(in_two_stages(0.0))];
    films
        .iter_mut()
        .zip(["a", "b", "c"])
        .for_each(|(film, name)| film.timeline.actions[0].label = Some(name.into()));
    let tuning = tune(&films);
    assert!(tuning.front.len() > 1 && tuning.held_out.is_none());
    for score in tuning.front.iter().map(|&index| &tuning.candidates[index].score) {
        let mut others = tuning.candidates.iter().map(|other| &other.score);
        assert!(
            !others
                .any(|other| other.early <= score.early
                    && other.mean_wasted_ms < score.mean_wasted_ms)
        );
    }
    let (best, per_step) = (&tuning.candidates[tuning.best].score, &tuning.per_step.score);
    assert_eq!((best.early_within_margin, per_step.early_within_margin), (0, 0));
    assert!(per_step.mean_wasted_ms < best.mean_wasted_ms);
    assert!(!tuning.candidates[tuning.best_today].settings.needs_waiter());
}

#[test]
fn the_test_as_it_is_now_is_what_replay_judges() {
    let mut film = Film::of(in_two_stages(600.0));
    film.timeline.options = serde_json::json!({ "redraw": false });
    film.timeline.lookups.push(Lookup { t: ACTION_AT + 100.0, ..Lookup::default() });
    let report = film.report(&Settings::default());
    assert_eq!(report.wait(Viewpoint::Recorded).verdict, Verdict::Early);
    assert_ne!(report.what_if.verdict, Verdict::Early);
    let now = &tune(&[film]).candidates[0];
    assert_eq!((&*now.label(), now.score.early, now.score.waits), ("the test as it is now", 3, 3));
}

#[test]
fn steps_of_one_name_get_settings_of_their_own() {
    let film = |ready, test: &str| {
        let mut film = Film::of(in_two_stages(ready));
        film.timeline.test = Some(Test { file: String::new(), name: test.into() });
        film
    };
    let films = [film(0.0, "quick"), film(2000.0, "slow")];
    let tuning = tune(&films);
    assert_eq!(tuning.held_out, None);
    let settings = &tuning.per_step.settings;
    let quiet = |film: &Film| settings.override_for(&film.timeline, 0).unwrap().quiet_ms.unwrap();
    assert!(quiet(&films[0]) < 600.0 && quiet(&films[1]) > 2000.0);
}
