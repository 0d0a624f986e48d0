//! Which steps the commands take for the same, and which wait they count.

use std::{fs, path::Path};

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{Finished, check, copy, finish, stillframe};

/// The skeleton session, whose one step is early, with fields of its header and action replaced.
fn run(to: &Path, header: Value, action: Value) {
    copy("static-skeleton", to.into(), |text| {
        let change = |line: &str| {
            let mut record: Value = serde_json::from_str(line).unwrap();
            let fields = match record["type"].as_str() {
                Some("session") => header.as_object(),
                Some("action") => action.as_object(),
                _ => None,
            };
            record.as_object_mut().unwrap().extend(fields.cloned().unwrap_or_default());
            format!("{record}\n")
        };
        text.lines().map(change).collect()
    });
}

fn in_folder(folder: &Path, line: &str) -> Finished {
    finish(stillframe().current_dir(folder).args(line.split(' ')))
}

#[test]
fn runs_are_paired_within_a_test_and_across_an_inserted_line() {
    let top = tempdir().unwrap();
    for (folder, name, line) in [("1", "pays", 12), ("2", "pays", 13), ("3", "refunds", 12)] {
        let header = json!({ "test": { "file": "a.test.js", "name": name } });
        run(&top.path().join(folder), header, json!({ "location": format!("a.test.js:{line}") }));
    }
    let runs = |rows: &Value| -> Vec<u64> {
        rows.as_array().unwrap().iter().map(|row| row["runs"].as_u64().unwrap()).collect()
    };
    assert_eq!(runs(&check(top.path(), ". --json").json()["ranking"]), [2, 1]);
    assert_eq!(runs(&in_folder(top.path(), "tune . --latency 0 --json").json()["odds"]), [2]);
}

#[test]
fn an_override_that_matches_no_step_is_named() {
    let top = tempdir().unwrap();
    run(&top.path().join("run"), json!({}), json!({ "location": "a.test.js:12" }));
    let steps = json!([{ "step": "a.test.js:12", "rule": "steady" }, { "step": "b.test.js:3" }]);
    fs::write(top.path().join("s.json"), json!({ "steps": steps }).to_string()).unwrap();
    for command in ["replay", "check --what-if", "tune"] {
        let said = in_folder(top.path(), &format!("{command} run --settings s.json")).stderr;
        assert!(
            said.contains(r#""b.test.js:3" match no step"#) && !said.contains("a.test"),
            "{said}"
        );
    }
}

#[test]
fn a_rule_that_is_named_is_the_one_replayed() {
    let top = tempdir().unwrap();
    run(top.path(), json!({}), json!({ "options": { "settle": { "rule": "steady" } } }));
    let verdict = |line| in_folder(top.path(), line).json()["waits"][0]["verdict"].clone();
    assert_eq!(verdict("replay . --json"), "ok");
    assert_eq!(verdict("replay . --json --rule testdriver"), "early");
}

#[test]
fn tune_and_replay_agree_on_a_test_that_does_not_wait() {
    let top = tempdir().unwrap();
    copy("static-skeleton", top.path().join("run"), |text| {
        let find = json!({"type": "lookup", "t": 2500, "command": "find", "description": "a row"});
        format!("{}{find}\n", text.replace(r#""redraw":true"#, r#""redraw":false"#))
    });
    fs::write(top.path().join("video.webm"), b"\x1A\x45\xDF\xA3").unwrap();
    assert_eq!(in_folder(top.path(), "replay run").code, 1);
    let now = &in_folder(top.path(), "tune . --json").json()["candidates"][0];
    assert!(now["label"].as_str().unwrap().contains("as it is now"));
    assert!(now["score"]["early"].as_u64() > Some(0), "{now}");
    assert_eq!(now["score"]["early"], now["score"]["waits"]);
}
