use serde_json::json;

use crate::support::{Finished, corpus, finish, stillframe};

fn lookup(cached: &str, current: &str, options: &[&str]) -> Finished {
    let screens = [cached, current].map(|name| corpus().join(format!("cache/{name}.png")));
    finish(stillframe().arg("match").args(screens).args(options))
}

#[test]
fn a_risky_hit_is_a_hit_with_its_reasons() {
    let options = ["--box", "1197,390,53,27", "--json"];
    let run = lookup("zoom-125.cached", "row-inserted.current", &options);
    let report = run.json();
    assert_eq!(
        (run.code, &report["hit"], &report["strategy"]),
        (0, &json!(true), &json!("pixeldiff"))
    );
    assert_eq!(report["screenDiff"], 0.01635325158613958);
    assert_eq!(report["scoreAtBox"], 1.0);
    assert_eq!(report["best"], json!({"x": 1197, "y": 390, "score": 1.0}));
    assert_eq!(report["risks"][0]["kind"], "look-alikes");
    let text = lookup("zoom-125.cached", "row-inserted.current", &options[..2]).stdout;
    assert!(text.contains("RISK (look-alikes)  11 other places look the same"), "{text}");
}

#[test]
fn a_miss_is_a_finding_and_shows_its_best_candidate() {
    let run = lookup("zoom-125.cached", "zoom-125.current", &["--box", "1228,75,114,36"]);
    assert_eq!(run.code, 1);
    assert!(run.stdout.starts_with("MISS  11 % of the screen differs; 5 % is allowed."), "{run:?}");
    assert!(run.stdout.contains("scale 1.25"), "{run:?}");
}

#[test]
fn without_a_box_only_the_screen_is_tested() {
    let (cached, current) = ("assert-payment-failed.cached", "assert-payment-failed.current");
    let report = lookup(cached, current, &["--json"]).json();
    assert_eq!((&report["hit"], &report["best"]), (&json!(true), &json!(null)));
    assert_eq!(report["risks"][0]["kind"], "screen-changed");
    assert_eq!(lookup(cached, current, &["--screen", "0.0001"]).code, 1);
}

#[test]
fn bad_input_gets_a_clear_message() {
    let cases = [
        ("identical.cached", ["--box", "1300,700,100,100"], "outside the 1366x768 image"),
        ("identical.cached", ["--box", "10,10,0,5"], "the box is empty"),
        ("identical.cached", ["--box", "5,10,20"], "its x, y, width and height"),
        ("identical.cached", ["--screen", "5"], "the screen threshold is 5"),
        ("identical.cached", ["--element", "NaN"], "from 0 to 1"),
        ("identical.crop", ["--box", "0,0,5,5"], "differ in size"),
    ];
    for (current, options, words) in cases {
        let run = lookup("identical.cached", current, &options);
        assert!(run.code == 2 && run.stderr.contains(words), "{run:?}");
    }
}
