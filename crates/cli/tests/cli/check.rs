use std::fs;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::support::{check, copy, corpus};

/// Two early runs of one test, an early one of another, a timeout and a good wait.
fn suite() -> TempDir {
    let top = tempdir().unwrap();
    let runs = [
        ("a/1", "checkbox-tick"),
        ("a/2", "static-skeleton"),
        ("a/3", "staged-load"),
        ("b/1", "staged-load"),
        ("b/2", "hover-tooltip"),
    ];
    runs.iter().for_each(|(to, name)| copy(name, top.path().join(to), |text| text));
    top
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn ranks_steps_across_runs_and_exits_by_the_limits() {
    let top = suite();
    assert_eq!(check(top.path(), "a b").code, 0);
    let found = check(top.path(), "a b a/1 --json --max-early 0");
    let report = found.json();
    assert_eq!(found.code, 1);
    assert_eq!(
        column(&report["ranking"], "test"),
        json!(["staged-load", "static-skeleton", "checkbox-tick", "hover-tooltip"])
    );
    assert_eq!(column(&report["ranking"], "early"), json!([2, 1, 0, 0]));
    let session = &report["sessions"][2];
    assert_eq!(
        (&session["frames"], &session["lookups"], &session["warnings"]),
        (&json!(4), &json!([]), &json!([]))
    );
    assert_eq!(
        (&session["waits"][0]["verdict"], &session["waits"][0]["whatIf"]),
        (&json!("early"), &json!(true))
    );

    let text = check(top.path(), "a b").stdout;
    assert!(
        text.contains("2 of 2 early")
            && text.contains("early (what-if)")
            && text.contains("3 --step 1"),
        "{text}"
    );
    let limits = [
        ("3", "1", 0),
        ("2", "any", 1),
        ("60%", "20%", 0),
        ("59%", "1", 1),
        ("any", "0", 1),
        ("many", "0", 2),
    ];
    for (early, timeouts, code) in limits {
        let found =
            check(top.path(), &format!("a b --max-early {early} --max-timeouts {timeouts}"));
        assert_eq!(found.code, code, "{found:?}");
    }
}

#[test]
fn a_what_if_fails_nothing_where_the_test_did_not_wait() {
    let top = tempdir().unwrap();
    let with_next_step = |t: u32| {
        move |text: String| {
            let next = json!({"type": "action", "t": t, "command": "click"});
            format!("{}{next}\n", text.replace(r#""redraw":true"#, r#""redraw":false"#))
        }
    };
    // The screen is ready at 3,700 ms.
    copy("static-skeleton", top.path().join("patient"), with_next_step(4900));
    let patient = check(top.path(), "patient --json");
    let waits = &patient.json()["sessions"][0]["waits"];
    assert_eq!((patient.code, &waits[0]["verdict"]), (0, &json!("ok")));
    assert_eq!(
        (column(waits, "whatIf"), column(waits, "counts")),
        (json!([false, true]), json!([true, false]))
    );
    assert_eq!(check(top.path(), "patient --what-if --max-early 0").code, 1);

    copy("static-skeleton", top.path().join("hasty"), |text| {
        let find = json!({"type": "lookup", "t": 2500, "command": "find", "description": "a row"});
        format!("{}{find}\n", text.replace(r#""redraw":true"#, r#""redraw":false"#))
    });
    let hasty = check(top.path(), "hasty");
    assert!(
        hasty.code == 1 && hasty.stdout.contains("early: The next step ran 1,200 ms before"),
        "{hasty:?}"
    );
}

#[test]
fn names_bad_files_and_goes_on() {
    let top = suite();
    fs::write(top.path().join("b/trace.zip"), "oops").unwrap();
    fs::write(top.path().join("b/video.webm"), b"\x1A\x45\xDF\xA3").unwrap();
    let found = check(top.path(), "absent b --json");
    assert_eq!((found.code, found.json()["totals"]["sessions"].as_u64()), (2, Some(2)));
    assert!(
        found.stderr.contains("absent")
            && found.stderr.contains("trace.zip: it is not a recording"),
        "{found:?}"
    );
    assert_eq!(found.json()["skipped"].as_array().unwrap().len(), 1);
    assert_eq!(check(top.path(), "b --max-unreadable 1").code, 0);
    let video = check(top.path(), "b/video.webm --max-unreadable any");
    assert!(video.code == 2 && video.stderr.contains("Open it in the inspector"), "{video:?}");
}

#[test]
fn a_broken_frame_is_named_and_is_not_taken_for_no_change() {
    let top = tempdir().unwrap();
    copy("no-change", top.path().into(), |text| {
        text + r#"{"type":"frame","t":2100,"image":"broken.png"}"#
    });
    fs::write(top.path().join("broken.png"), "oops").unwrap();
    let session = &check(top.path(), ". --json").json()["sessions"][0];
    assert_eq!(session["waits"][0]["verdict"], "unknown");
    assert!(session["warnings"][0].as_str().unwrap().contains("broken.png"), "{session}");
}

#[test]
fn shards_merge_into_the_report_of_one_run() {
    let top = suite();
    for shard in ["a", "b"] {
        check(top.path(), &format!("{shard} --json-file shards/{shard}/results.json"));
    }
    let whole = check(top.path(), "a b --html whole.html --json --max-early 0");
    ["a", "b"].iter().try_for_each(|shard| fs::remove_dir_all(top.path().join(shard))).unwrap();
    let merged = check(top.path(), "shards --html merged.html --json --max-early 0");
    assert_eq!((merged.code, merged.json()), (1, whole.json()));
    let [whole, merged] = ["whole.html", "merged.html"]
        .map(|name| fs::read_to_string(top.path().join(name)).unwrap());
    assert!(whole == merged && merged.matches("<img").count() == 12);
}

#[test]
fn a_report_is_not_replaced_unasked_nor_counted_as_a_recording() {
    let top = suite();
    let first = check(top.path(), "b --json-file b/results.json --json");
    let refused = check(top.path(), "b --json-file b/results.json");
    assert!(refused.code == 2 && refused.stderr.contains("--force"));
    assert_eq!(
        check(top.path(), "b --json-file b/results.json --force --json").json(),
        first.json()
    );
    assert_eq!(check(top.path(), "b --markdown - --json").code, 2);
}

#[test]
fn lists_risky_hits_against_earlier_runs() {
    let top = tempdir().unwrap();
    for (folder, day, screen) in [("newer", 2, "current"), ("older", 1, "cached")] {
        let folder = top.path().join(folder);
        fs::create_dir(&folder).unwrap();
        fs::copy(
            corpus().join(format!("cache/assert-payment-failed.{screen}.png")),
            folder.join("a.png"),
        )
        .unwrap();
        let lines = [
            json!({"type": "session", "version": 1, "resolution": [1366, 768], "startedAt": format!("2026-01-0{day}")}),
            json!({"type": "frame", "t": 0, "image": "a.png"}),
            json!({"type": "lookup", "t": 1, "command": "assert", "description": "it was paid", "cacheKey": "k"}),
        ];
        fs::write(folder.join("session.jsonl"), lines.map(|line| format!("{line}\n")).concat())
            .unwrap();
    }
    let found = check(top.path(), "newer older --json --html report.html");
    let lookup = &found.json()["sessions"][0]["lookups"][0];
    assert_eq!((found.code, &lookup["risks"][0]["kind"]), (1, &json!("screen-changed")));
    assert_eq!(lookup["open"], "stillframe ./older ./newer --lookup 1");
    assert_eq!(
        fs::read_to_string(top.path().join("report.html")).unwrap().matches("<img").count(),
        2
    );
    assert_eq!(check(top.path(), "newer older --max-risky 1").code, 0);
}

#[cfg(unix)]
#[test]
fn labels_and_paths_stay_text() {
    let top = tempdir().unwrap();
    let label = json!("<img src=x>]]> | [a](http://b) @me\n# \u{1b}[2J\u{ffff}").to_string();
    copy("static-skeleton", top.path().join("it's $(x)"), |text| {
        text.replace("\"Customers link\"", &label)
    });
    let found = check(top.path(), ". --html h --junit j --markdown m --max-early 0");
    let [html, junit, markdown] =
        ["h", "j", "m"].map(|name| fs::read_to_string(top.path().join(name)).unwrap());
    for text in [&found.stdout, &html, &junit, &markdown] {
        assert!(!text.contains('\u{1b}') && !text.contains("\n# "), "{text}");
    }
    assert!(
        [&html, &junit, &markdown]
            .iter()
            .all(|text| text.contains("&lt;img src=x&gt;") && !text.contains("<img src=x"))
    );
    assert!(junit.contains(r#"failures="1""#) && !junit.contains('\u{ffff}'));
    assert!(markdown.contains(r"\| \[a\](http:&#8203;//b) @&#8203;me"), "{markdown}");
    assert!(found.stdout.contains(r"stillframe './it'\''s $(x)' --step 1"), "{found:?}");
}

#[test]
fn junit_fails_only_what_is_over_a_limit() {
    let top = suite();
    let xml = check(top.path(), "a --max-timeouts 0 --junit -").stdout;
    assert!(
        xml.contains(r#"tests="3" failures="1""#) && xml.contains(r#"type="no-change""#),
        "{xml}"
    );
}
