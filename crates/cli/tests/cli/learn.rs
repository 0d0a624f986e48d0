use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::support::{Finished, copy, finish, stillframe};

fn run(folder: &Path, args: &str) -> Finished {
    finish(stillframe().current_dir(folder).args(args.split(' ')))
}

/// Two passing runs of a test whose skeleton stands still until 1,700 ms, and one failed run.
fn runs() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ["passed/1", "passed/2"] {
        copy("static-skeleton", folder.path().join(name), |text| text);
    }
    copy("static-skeleton", folder.path().join("failed"), |text| {
        text.replace(r#""t":8500"#, r#""t":8500,"passed":false"#)
    });
    folder
}

#[test]
fn passing_runs_teach_once_and_a_replay_then_ends_on_the_ready_screen() {
    let folder = runs();
    let run = |args| run(folder.path(), args);
    let nothing = run("learn failed --output waits --json");
    assert_eq!(
        (nothing.code, nothing.json()),
        (1, json!({"runs": 0, "passedOver": 1, "steps": 0, "changed": []}))
    );
    let first = run("learn passed/1 failed --output waits --json").json();
    assert_eq!((&first["steps"], first["changed"].as_array().unwrap().len()), (&json!(1), 1));
    assert_eq!(run("learn passed --output waits --json").json()["changed"], json!([]));

    let replayed = run("replay passed/2 --learned waits --latency 0 --json").json();
    let wait = &replayed["waits"][0];
    assert!((1700.0..1900.0).contains(&wait["endedAt"].as_f64().unwrap()), "{wait}");
    let likeness: Vec<&Value> =
        wait["learned"].as_array().unwrap().iter().map(|poll| &poll["likeness"]).collect();
    assert_eq!([likeness[1], likeness[likeness.len() - 1]], ["on-the-way", "ready"]);
}

#[test]
fn a_damaged_file_is_named_and_left_as_it_is() {
    let folder = runs();
    let learned = run(folder.path(), "learn passed --output waits --json").json();
    let file = learned["changed"][0].as_str().unwrap();
    fs::write(folder.path().join(file), "<<<<<<< ours").unwrap();
    for args in [
        "learn passed --output waits",
        "replay passed/1 --learned waits",
        "check passed --learned waits",
    ] {
        let refused = run(folder.path(), args);
        assert!(refused.code == 2 && (refused.stderr + &refused.stdout).contains(file), "{args}");
    }
    assert_eq!(fs::read_to_string(folder.path().join(file)).unwrap(), "<<<<<<< ours");
    assert!(
        run(folder.path(), "replay passed/1 --learned nowhere").stderr.contains("is not a folder")
    );
}

#[test]
fn tune_offers_learning_only_where_another_run_can_judge_it() {
    let folder = runs();
    assert_eq!(run(folder.path(), "tune passed/1 --json").json()["learned"], Value::Null);
    assert_eq!(run(folder.path(), "tune passed --json").json()["learned"]["early"], 0);
    assert!(run(folder.path(), "tune passed").stdout.contains("learned, from the other runs"));
}
