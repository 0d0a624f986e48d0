//! What `check` and `tune` say of runs that failed.

use std::{fs, path::Path};

use serde_json::json;
use tempfile::{TempDir, tempdir};

use crate::support::{check, copy, finish, stillframe};

/// The screen is ready at 3,700 ms.
fn run(top: &Path, folder: &str, description: &str, found_at: u32) {
    copy("static-skeleton", top.join(folder), |text| {
        let passed = found_at > 3700;
        let find = json!({"type": "lookup", "t": found_at, "command": "find", "description": description, "passed": passed, "location": "a.test.js:9"});
        let end = json!({"type": "end", "t": 8000, "passed": passed});
        let lines = text.lines().filter(|line| !line.contains(r#""end""#));
        format!(
            "{}\n{find}\n{end}\n",
            lines.collect::<Vec<_>>().join("\n").replace(r#""redraw":true"#, r#""redraw":false"#)
        )
    });
}

fn flaky(description: &str) -> TempDir {
    let top = tempdir().unwrap();
    run(top.path(), "runs/failed", description, 2500);
    run(top.path(), "runs/passed", description, 4500);
    top
}

#[test]
fn leads_with_the_test_that_flaked_in_every_format() {
    let top = flaky("a row");
    let report = check(top.path(), "runs --json").json();
    let [failed, passed] = [0, 1].map(|at| &report["sessions"][at]);
    assert_eq!((&failed["passed"], &failed["flagged"]), (&json!(false), &json!(true)));
    assert_eq!((&passed["failure"], &passed["flagged"]), (&json!(null), &json!(false)));
    assert_eq!(
        (&failed["failure"]["explained"], &failed["failure"]["reader"]),
        (&json!(true), &json!("a.test.js:9"))
    );
    assert_eq!(
        report["tests"],
        json!([{"name": "static-skeleton", "runs": 2, "passed": 1, "failed": 1}])
    );

    let found = check(top.path(), "runs --html h --junit j --markdown m");
    assert!(found.code == 1 && found.stdout.starts_with("Why tests failed"), "{found:?}");
    let [html, junit, markdown] =
        ["h", "j", "m"].map(|name| fs::read_to_string(top.path().join(name)).unwrap());
    for text in [&found.stdout, &html, &junit, &markdown] {
        assert!(text.contains("1.2 s too soon") && text.contains("testdriver.find("), "{text}");
    }
    assert!(html.contains("What came late") && junit.contains(r#"failures="1""#));
    assert_eq!(check(top.path(), "runs --max-races 50%").code, 0);
}

#[test]
fn an_accepted_finding_fails_nothing_and_a_new_one_does() {
    let top = flaky("a row");
    assert_eq!(check(top.path(), "runs --accepted known.txt").code, 2);
    assert_eq!(check(top.path(), "runs --accepted known.txt --accept").code, 0);
    let known = top.path().join("known.txt");
    let list = fs::read_to_string(&known).unwrap();
    assert!(
        list.ends_with("race | static-skeleton | click Customers link | find a row in a.test.js\n"),
        "{list}"
    );

    fs::write(&known, format!("\u{feff}{}", list.replace('\n', " \r\n"))).unwrap();
    let found = check(top.path(), "runs --accepted known.txt --json");
    assert_eq!((found.code, &found.json()["sessions"][0]["flagged"]), (0, &json!(false)));
    run(top.path(), "runs/other", "a column", 2500);
    assert_eq!(check(top.path(), "runs --accepted known.txt").code, 1);
}

#[test]
fn runs_in_different_shards_are_held_against_each_other() {
    let top = flaky("a row");
    for run in ["failed", "passed"] {
        check(top.path(), &format!("runs/{run} --json-file shards/{run}.json"));
    }
    let [whole, merged] =
        ["runs", "shards"].map(|it| check(top.path(), &format!("{it} --html -")).stdout);
    assert_eq!(whole, merged);
    assert!(merged.contains("flaky, 1 of 2 runs") && merged.contains("<img"), "{merged}");

    let shard = top.path().join("shards/failed.json");
    fs::write(&shard, fs::read_to_string(&shard).unwrap().replace(r#""cause":0"#, r#""cause":99"#))
        .unwrap();
    let refused = check(top.path(), "shards");
    assert!(refused.code == 2 && refused.stderr.contains("failed.json"), "{refused:?}");
}

#[test]
fn a_description_stays_text_in_a_finding_and_its_fix() {
    let top = flaky("```\n# <img src=x> @me \"); run(\" \u{1b}[2J");
    let found = check(top.path(), "runs --html h --junit j --markdown m");
    let [html, junit, markdown] =
        ["h", "j", "m"].map(|name| fs::read_to_string(top.path().join(name)).unwrap());
    for text in [&found.stdout, &html, &junit, &markdown] {
        assert!(!text.contains('\u{1b}') && !text.contains("\n# <"), "{text}");
    }
    assert!(!html.contains("<img src=x") && found.stdout.contains(r#"\"); run(\""#));
    let (prose, code) = markdown.split_once("````js").unwrap();
    assert!(
        !prose.contains("<img") && !prose.contains("@me") && code.contains("\n````\n"),
        "{markdown}"
    );
}

#[test]
fn tune_saves_a_crop_of_what_came_late() {
    let top = flaky("a row");
    let tuned =
        finish(stillframe().current_dir(top.path()).args(["tune", "runs", "--crops", "late"]));
    assert!(tuned.stdout.contains("late-1.png shows it"), "{tuned:?}");
    assert!(fs::read(top.path().join("late/late-1.png")).unwrap().starts_with(b"\x89PNG"));
}
