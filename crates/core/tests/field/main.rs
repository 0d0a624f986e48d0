//! The defaults, on recordings of real programs. `--nocapture` shows the figures and each miss.

mod learned;
mod pack;
mod score;

use std::path::Path;

use self::score::Score;

fn score(programs: &[&str]) -> Score {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/field");
    let mut score = Score::default();
    for program in programs {
        score.add(program, &pack::read(&folder.join(format!("{program}.xz"))));
    }
    println!("\n{}\n{}\n{score}", score.misses.join("\n"), programs.join(", "));
    score
}

#[test]
fn the_five_main_programs_meet_their_targets() {
    let score = score(&["calc", "jupyterlab", "node-red", "streamlit", "wagtail"]);
    assert!(score.ready_right.percent() >= 93.0 && score.unknown.percent() <= 8.0);
    assert!(score.false_alarms.percent() <= 4.0 && score.missed.percent() <= 10.0);
    let [.., screen, bytes, requests] = score.waits;
    for (waits, early, excess_ms) in
        [(screen, 6.0, 1050.0), (bytes, 4.0, 1100.0), (requests, 4.0, 1100.0)]
    {
        assert!(waits.early.percent() <= early && waits.mean_excess() <= excess_ms);
        assert!(waits.timeouts.percent() <= 1.5);
    }
}

fn assert_beats_the_sdk(score: &Score) {
    assert!(score.ready_right.percent() >= 85.0 && score.false_alarms.percent() <= 5.0);
    let [sdk, _, steady @ ..] = score.waits;
    for waits in steady {
        assert!(waits.early.percent() < sdk.early.percent() && waits.mean_excess() <= 1100.0);
    }
}

#[test]
fn three_more_beat_the_sdk() {
    assert_beats_the_sdk(&score(&["code-server", "gimp", "gitea"]));
}

#[test]
fn the_three_recorded_last_beat_the_sdk() {
    assert_beats_the_sdk(&score(&["datasette", "gnumeric", "gradio"]));
}
