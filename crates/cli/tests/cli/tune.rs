use std::fs;

use crate::support::{corpus, finish, stillframe};

#[test]
fn the_settings_that_it_writes_mend_the_waits() {
    let folder = tempfile::tempdir().unwrap();
    let sessions = ["big-spinner", "staged-load", "checkbox-tick"]
        .map(|name| corpus().join("waits").join(name));
    for (name, flags) in [("best.json", &[][..]), ("steps.json", &["--per-step"])] {
        let file = folder.path().join(name);
        let tuned =
            finish(stillframe().arg("tune").args(&sessions).args(flags).arg("--output").arg(&file));
        assert_eq!(tuned.code, 0, "{tuned:?}");
        assert!(
            tuned.stdout.contains("await settle(testdriver, async () => {"),
            "{}",
            tuned.stdout
        );
        for session in &sessions {
            let replayed = finish(
                stillframe()
                    .arg("replay")
                    .arg(session)
                    .args(["--latency", "0,250", "--settings"])
                    .arg(&file),
            );
            assert_eq!(replayed.code, 0, "{}", replayed.stdout);
        }
    }
}

#[test]
fn several_runs_give_odds_and_a_held_out_result() {
    let session = corpus().join("waits/static-skeleton");
    let json = finish(stillframe().arg("tune").args([&session, &session]).args([
        "--latency",
        "0",
        "--json",
    ]))
    .json();
    assert_eq!(json["candidates"][0]["score"]["early"], 2);
    assert_eq!(json["heldOut"]["best"]["early"], 0);
    assert_eq!(json["odds"][0]["whatIfEarly"], 2);
    assert_eq!(json["settings"]["rule"], "steady");
}

#[test]
fn a_bad_settings_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("wait.json");
    fs::write(&file, "\u{feff}{\n\"quiet\": 5}").unwrap();
    let refused = finish(
        stillframe().arg("tune").arg(corpus().join("waits/no-change")).arg("--settings").arg(&file),
    );
    assert_eq!(refused.code, 2);
    assert!(
        ["wait.json", "`quiet`", "line 2"].iter().all(|words| refused.stderr.contains(words)),
        "{refused:?}"
    );
}
