use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use stillframe_core::geometry::Rect;

use crate::support::{Finished, bundled_corpus, corpus, finish, stillframe};

fn sessions() -> Vec<PathBuf> {
    let entries = fs::read_dir(corpus().join("waits")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn session(name: &str) -> PathBuf {
    corpus().join("waits").join(name)
}

fn read(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn replay(session: &Path, flags: &str) -> Finished {
    finish(stillframe().arg("replay").arg(session).args(flags.split_whitespace()))
}

fn waits(session: &Path, flags: &str) -> Vec<Value> {
    replay(session, &format!("--json {flags}")).json()["waits"].as_array().unwrap().clone()
}

#[test]
fn every_poll_and_result_is_the_sdks() {
    for session in sessions() {
        let expected = read(session.join("expected.json"));
        let runs = expected["runs"].as_array().unwrap();
        for runs in runs.chunk_by(|a, b| a["screen"] == b["screen"] && a["network"] == b["network"])
        {
            let [screen, network] =
                ["screen", "network"].map(|name| if runs[0][name] == true { "on" } else { "off" });
            let latencies: Vec<_> = runs.iter().map(|run| run["latency"].to_string()).collect();
            let flags =
                format!("--screen {screen} --network {network} --latency {}", latencies.join(","));
            let waits = waits(&session, &flags);
            assert_eq!(waits.len(), runs.len());
            for (wait, run) in waits.iter().zip(runs) {
                for part in ["latency", "polls", "complete"] {
                    assert_eq!(wait[part], run[part], "{} {flags}", session.display());
                }
            }
        }
    }
}

#[test]
fn ready_times_and_early_returns_agree_with_the_truth() {
    for session in sessions() {
        let truth = read(session.join("truth.json"));
        let ready = truth["readyAt"].as_f64().unwrap();
        let boxes = |list: &Value, part: fn(&Value) -> &Value| -> Vec<Rect> {
            list.as_array()
                .unwrap()
                .iter()
                .map(|it| serde_json::from_value(part(it).clone()).unwrap())
                .collect()
        };
        for wait in waits(&session, "--latency 0,100,250") {
            let name = session.display();
            assert!((wait["readyAt"].as_f64().unwrap() - ready).abs() <= 100.0, "{name}");
            let is_early = wait["complete"]["timeElapsed"].as_f64().unwrap() < ready;
            assert_eq!(wait["verdict"] == "early", is_early, "{name}");
            assert_eq!(wait["verdict"] == "ok", wait["cause"].is_null(), "{name}");
            let (found, real) =
                (boxes(&wait["ambient"], |it| &it["region"]), boxes(&truth["ambient"], |it| it));
            assert_eq!(found.len(), real.len(), "{name}");
            assert!(
                found.iter().all(|&found| real.iter().any(|real| real.contains(found))),
                "{name}"
            );
        }
    }
}

#[test]
fn each_bundled_session_gets_the_cause_that_its_truth_describes() {
    assert_causes(|name| bundled_corpus().join("waits").join(name).exists());
}

#[test]
#[ignore = "needs the whole corpus, in STILLFRAME_CORPUS"]
fn each_other_session_gets_the_cause_that_its_truth_describes() {
    assert_causes(|name| !bundled_corpus().join("waits").join(name).exists());
}

fn assert_causes(is_chosen: impl Fn(&str) -> bool) {
    let at = |x, y, width, height| Some(Rect::new(x, y, width, height));
    let table = at(232, 146, 1110, 576);
    let cases = [
        ("big-spinner", "", "early", "spinner", at(739, 347, 96, 96), "96 px spinner"),
        ("button-spinner", "", "early", "spinner", at(374, 606, 18, 18), "18 px spinner"),
        ("chart-grow", "", "early", "slowed-animation", at(288, 386, 1021, 228), "z at -1.00"),
        ("checkbox-tick", "", "no-change", "small-change", at(240, 354, 14, 14), "over 0.1 %"),
        ("clock-and-heartbeat", "--latency 450", "slow", "poll-interval", None, "950 ms apart"),
        ("focus-window", "--network on", "network-never-settled", "idle-network", None, "idle"),
        ("hover-tooltip", "--network on", "network-never-settled", "idle-network", None, "idle"),
        (
            "looping-video",
            "--network on",
            "never-stable",
            "never-stops",
            at(232, 173, 320, 141),
            "by itself",
        ),
        ("modal-fade", "--network on", "network-never-settled", "idle-network", None, "idle"),
        ("no-change", "", "no-change", "nothing-changed", None, "changed nothing"),
        ("page-navigation", "", "early", "late-change", at(0, 52, 1366, 714), "at 2,400 ms"),
        ("row-highlight", "", "no-change", "faint-change", at(232, 383, 1110, 41), "too faintly"),
        (
            "scroll-lazy-cards",
            "--settings hasty.json",
            "early",
            "request-in-flight",
            at(233, 445, 1102, 239),
            "A placeholder",
        ),
        ("slow-slide", "", "early", "slowed-animation", at(839, 52, 527, 716), "until 1,600 ms"),
        ("staged-load", "", "early", "request-in-flight", at(232, 323, 1110, 419), "at 2,100 ms"),
        ("static-skeleton", "", "early", "request-in-flight", table, "A placeholder stood still"),
        ("tab-switch", "--latency 250", "slow", "poll-interval", None, "750 ms apart"),
        ("type-autocomplete", "--latency 600", "slow", "slow-capture", None, "600 ms"),
    ];
    let chosen: Vec<_> = cases.iter().filter(|case| is_chosen(case.0)).collect();
    assert!(!chosen.is_empty());
    let folder = tempfile::tempdir().unwrap();
    let hasty = json!({ "rule": "steady", "network": false, "steady": { "quietMs": 300, "placeholderMs": 0 } });
    fs::write(folder.path().join("hasty.json"), hasty.to_string()).unwrap();
    for &(name, flags, verdict, kind, region, words) in chosen {
        let mut replay = stillframe();
        replay.current_dir(&folder).args(["replay", "--json"]).args(flags.split_whitespace());
        let wait = &finish(replay.arg(session(name).canonicalize().unwrap())).json()["waits"][0];
        let cause = &wait["cause"];
        assert_eq!([&wait["verdict"], &cause["kind"]], [verdict, kind], "{name}: {cause}");
        assert!(cause["message"].as_str().unwrap().contains(words), "{name}: {cause}");
        let found: Option<Rect> = serde_json::from_value(cause["region"].clone()).unwrap();
        let is_close = |(a, b): (Rect, Rect)| a.grown(8).contains(b) && b.grown(8).contains(a);
        assert!(found.zip(region).map_or(found == region, is_close), "{name}: {cause}");
    }
}

#[test]
fn steady_beats_the_sdk() {
    let score = |flags: &str| {
        let (mut early, mut excess) = (0.0, Vec::new());
        for session in sessions() {
            let ready = read(session.join("truth.json"))["readyAt"].as_f64().unwrap();
            for wait in waits(&session, &format!("{flags} --latency 0,100,250")) {
                match wait["complete"]["timeElapsed"].as_f64().unwrap() - ready {
                    ..0.0 => early += 1.0,
                    late => excess.push(late),
                }
            }
        }
        (early, excess.iter().sum::<f64>() / excess.len() as f64)
    };
    let (sdk, steady) = (score("--network on"), score("--rule steady"));
    assert!(steady.0 <= sdk.0 / 2.0 && steady.1 <= sdk.1 / 3.0, "{steady:?} against {sdk:?}");
    let (sdk, steady) = (score(""), score("--rule steady --network off"));
    assert!(steady.0 <= sdk.0 * 0.6 && steady.1 <= sdk.1 / 2.0, "{steady:?} against {sdk:?}");
}

#[test]
fn the_text_explains_and_the_exit_code_tells() {
    let early = replay(&session("big-spinner"), "--polls --fragility");
    assert_eq!(early.code, 1);
    for words in [
        "EARLY  what if: testdriver",
        "1,200 ms before the screen was ready",
        "Poll 3 at 1,000 ms",
        "1,200 ms sooner",
    ] {
        assert!(early.stdout.contains(words), "{words} is not in {}", early.stdout);
    }
    assert_eq!(replay(&session("big-spinner"), "--rule steady").code, 0);
}

#[test]
fn bad_flags_are_errors() {
    for (flags, words) in
        [("--latency -5", "latencyMs is -5"), ("--latency NaN", "NaN"), ("--rule fast", "steady")]
    {
        let refused = replay(&session("no-change"), flags);
        assert!(refused.code == 2 && refused.stderr.contains(words), "{refused:?}");
    }
}

/// The skeleton session's screens, with other records.
fn rewritten(options: Value, records: &[Value]) -> tempfile::TempDir {
    let (folder, source) = (tempfile::tempdir().unwrap(), session("static-skeleton"));
    fs::create_dir(folder.path().join("frames")).unwrap();
    let mut lines = vec![
        json!({ "type": "session", "version": 1, "name": "x", "os": "linux", "resolution": [1366, 768], "options": options }),
    ];
    for line in fs::read_to_string(source.join("session.jsonl")).unwrap().lines() {
        let record: Value = serde_json::from_str(line).unwrap();
        if let Some(image) = record["image"].as_str() {
            fs::copy(source.join(image), folder.path().join(image)).unwrap();
            lines.push(record);
        }
    }
    lines.push(
        json!({ "type": "action", "t": 2000, "id": "a", "command": "click", "label": "\u{1b}[2J" }),
    );
    let skeleton = lines[2]["image"].clone();
    lines.extend(records.iter().cloned().map(|mut record| {
        record["image"] = skeleton.clone();
        record
    }));
    lines.push(json!({ "type": "end", "t": 8500 }));
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    fs::write(folder.path().join("session.jsonl"), text).unwrap();
    folder
}

#[test]
fn recorded_polls_come_first_unless_a_what_if_is_asked_for() {
    let polls = [2110, 2720, 3333].map(|t| json!({ "type": "poll", "t": t, "action": "a" }));
    let folder = rewritten(json!({ "redraw": true }), &polls);
    let facts =
        |wait: &Value| json!([wait["basis"], wait["complete"]["timeElapsed"], wait["verdict"]]);
    assert_eq!(facts(&waits(folder.path(), "")[0]), json!(["recorded", 1333, "early"]));
    let what_if = &waits(folder.path(), "--latency 250")[0];
    assert_eq!(facts(what_if), json!(["simulated", 2500, "ok"]));
    assert_eq!(facts(&what_if["actual"]), json!(["recorded", 1333, "early"]));
}

#[test]
fn with_redraw_off_the_rule_still_runs_beside_what_happened() {
    let lookup = json!({ "type": "lookup", "t": 3360, "command": "find", "description": "Total" });
    let folder = rewritten(json!({}), &[lookup]);
    assert_eq!(waits(folder.path(), "")[0]["complete"]["timeElapsed"], 1000);
    let text = replay(folder.path(), "").stdout;
    assert!(text.contains("The next step ran 340 ms before the screen was ready."), "{text}");
    assert!(!text.contains('\u{1b}'));
}
