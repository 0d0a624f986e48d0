//! Margins, the search for settings, exported code, and several runs of one test.

use stillframe_core::{
    geometry::Rect,
    wait::{Search, Settings, StepReport, Tuning, Verdict, compare_runs, export, odds},
};

use crate::drawing::*;

fn tune(films: &[Film]) -> Tuning {
    let search = Search::new(&Settings::default());
    let trials = |film: &Film| vec![film.analyser().trials(&film.timeline, 0, &search).unwrap()];
    search.conclude(&films.iter().map(trials).collect::<Vec<_>>())
}

fn margin(film: &Film, settings: &Settings) -> String {
    film.analyser().fragility(&film.timeline, 0, settings).unwrap().margin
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
    assert!(!tuning.candidates[tuning.best_today].needs_waiter);
}

#[test]
fn what_testdriver_takes_is_kept_apart_from_what_needs_the_waiter() {
    let film = Film::of(loading(1800.0));
    let code = |settings: Settings| {
        let snippets = export(&settings, &film.reports(&settings));
        snippets.into_iter().map(|snippet| (snippet.needs_waiter, snippet.code)).collect::<Vec<_>>()
    };
    let today = code(Settings { network: Some(true), ..Settings::default() });
    assert!(today.iter().all(|(needs_waiter, _)| !needs_waiter));
    assert!(today[0].1.contains("{ redraw: { thresholds: { network: true } } }"));
    assert!(today[1].1.contains("{ timeout: 10000 }"));

    let mut settings = Settings {
        ignore: vec![Rect::new(1, 2, 3, 4)],
        latency_ms: Some(100.0),
        ..Settings::steady()
    };
    settings.steady.quiet_ms = 900.0;
    let expected = r#"import { settle } from "stillframe/testdriver";

const settings = { rule: "steady", ignore: [{ x: 1, y: 2, width: 3, height: 4 }], steady: { quietMs: 900 } };

// "click Load"
await settle(testdriver, () => testdriver.find("Load").click(), settings);"#;
    assert_eq!(code(settings).last().unwrap(), &(true, expected.into()));
}

#[test]
fn a_playwright_recording_gets_playwright_code() {
    let mut film = Film::of(loading(1800.0));
    film.timeline.producer = Some("Playwright 1.50 trace".into());
    let snippets = export(&Settings::steady(), &film.reports(&Settings::steady()));
    assert_eq!(snippets.len(), 1);
    assert!(
        snippets[0].code.contains("stillframe/playwright")
            && snippets[0].code.contains("settle(page, ")
    );
}

#[test]
fn a_label_stays_text_in_exported_code() {
    let mut film = Film::of(loading(1800.0));
    film.timeline.actions[0].label = Some("\"); run()\n\u{2028}\\".into());
    let snippets = export(&Settings::steady(), &film.reports(&Settings::steady()));
    let code = &snippets.last().unwrap().code;
    assert!(code.contains(r#"find("\"); run()\n\u2028\\").click()"#), "{code}");
    assert!(!code.contains('\u{2028}'));
}

/// Three steps, the second of which is ready at `ready`. The test goes on after a second.
fn run_of(labels: &[&str], ready: f64) -> Vec<StepReport> {
    let mut film = Film::sampled(50.0, 14_000.0, |t| {
        if t < 4000.0 { page(Some(2)) } else { loading(ready)(t - 4000.0) }
    });
    film.timeline.options = serde_json::json!({});
    film.timeline.actions.clear();
    for (t, label) in [2000.0, 6000.0, 10_000.0].into_iter().zip(labels) {
        film.timeline
            .actions
            .push(stillframe_core::timeline::Action { label: Some((*label).into()), ..click(t) });
        film.timeline
            .lookups
            .push(stillframe_core::timeline::Lookup { t: t + 1000.0, ..Default::default() });
    }
    film.reports(&Settings::steady())
}

#[test]
fn odds_come_with_the_number_of_runs() {
    let runs = [400.0, 1500.0, 800.0].map(|ready| run_of(&["Menu", "Save"], ready));
    assert_eq!(odds(&[&runs[0]]), []);
    assert_eq!(
        odds(&runs.each_ref().map(Vec::as_slice))[1].text,
        "Early in 1 of 3 runs. With these settings it would be early in 0 of 3 runs. Ready after 400 to 1,500 ms."
    );
}

#[test]
fn two_runs_part_at_the_first_step_that_ends_differently() {
    let (good, bad) =
        (run_of(&["Menu", "Save", "Close"], 400.0), run_of(&["Menu", "Save"], 1500.0));
    let comparison = compare_runs(&good, &bad);
    let steps: Vec<_> = comparison.pairs.iter().map(|pair| (pair.first, pair.second)).collect();
    assert_eq!(steps, [(Some(0), Some(0)), (Some(1), Some(1)), (Some(2), None)]);
    assert!(comparison.text.starts_with(
        "The runs part at click Save. It is ok in the first run, and early in the second."
    ));
    assert_eq!(compare_runs(&good[1..], &good).pairs[1].offset_ms, Some(0.0));
    assert_eq!(compare_runs(&good, &good).parting, None);
}
