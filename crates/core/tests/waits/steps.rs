//! Which step is which, and which override is for it.

use serde_json::json;
use stillframe_core::{
    settings::Settings,
    step::{StepId, pair_steps},
    timeline::{Action, Test, Timeline},
};

/// Each step is a click, written `label@location`. Either may be empty.
fn run(test: &str, steps: &str) -> Timeline {
    let action = |step: &str| {
        let (label, location) = step.split_once('@').unwrap();
        let [label, location] = [label, location].map(|it| (!it.is_empty()).then(|| it.into()));
        Action { command: "click".into(), label, location, ..Action::default() }
    };
    Timeline {
        test: Some(Test { file: String::new(), name: test.into() }),
        actions: steps.split(' ').map(action).collect(),
        ..Timeline::default()
    }
}

/// Each step's call, with a mark for each time that it was made before.
fn pairs<const N: usize>(runs: [Timeline; N]) -> Vec<String> {
    let keys = pair_steps(&runs.each_ref().map(StepId::all));
    let name =
        |key: &stillframe_core::step::StepKey| format!("{}{}", key.call, "'".repeat(key.repeat));
    keys.iter().map(|run| run.iter().map(name).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn steps_of_one_test_are_paired() {
    let cases = [
        ("a page object's line", "Login@p:9 Pay@p:9", "Login@p:9 Pay@p:9", ["0 1", "0 1"]),
        ("a line added above", "Next@a:10 Next@a:11", "Next@a:11 Next@a:12", ["0 1", "0 1"]),
        ("a step added", "Menu@a:1 Save@a:2", "Menu@a:1 New@a:2 Save@a:3", ["0 1", "0 2 1"]),
        ("a branch not taken", "Next@a:1 Next@a:5 Next@a:9", "Next@a:1 Next@a:9", ["0 1 2", "0 2"]),
        ("a run that stopped", "Next@a:1", "Next@a:1 Next@a:5", ["0", "0 1"]),
        ("a label made of data", "Order17@a:4", "Order52@a:4", ["0", "0"]),
        ("a loop", "Row@a:3 Row@a:3", "Row@a:3 Row@a:3 Row@a:3", ["0 0'", "0 0' 0''"]),
        ("no names", "@ Save@ @", "@ @", ["0 1 2", "0 2"]),
        ("another file", "Save@a:1", "Save@b:1", ["0", "1"]),
    ];
    for (what, first, second, expected) in cases {
        assert_eq!(pairs([run("t", first), run("t", second)]), expected, "{what}");
    }
}

#[test]
fn steps_of_different_tests_are_not() {
    let runs = ["profile", "billing", "profile"].map(|test| run(test, "Save@ Close@p:1"));
    assert_eq!(pairs(runs), ["0 1", "2 3", "0 1"]);
}

fn overriding(names: &[&str]) -> Settings {
    let steps: Vec<_> = names.iter().map(|name| json!({ "step": name })).collect();
    Settings::from_json(&json!({ "steps": steps }).to_string()).unwrap()
}

#[test]
fn an_override_fits_by_title_location_both_or_number() {
    let timeline = run("t", "Login@p:9 Pay@p:9 Next@a:11 Next@a:21 @");
    let cases: [(&[&str], _); 6] = [
        (&["p:9"], [Some(0), Some(0), None, None, None]),
        (&["p:9", "click Pay at p:9"], [Some(0), Some(1), None, None, None]),
        (&["click Next", "click #5"], [None, None, Some(0), Some(0), Some(1)]),
        (&["click Next at a:11"], [None, None, Some(0), None, None]),
        (&["click Next at a:20"], [None, None, None, Some(0), None]),
        (&["click Next at b:11"], [None; 5]),
    ];
    for (names, expected) in cases {
        let settings = overriding(names);
        let chosen = [0, 1, 2, 3, 4].map(|step| {
            let chosen = settings.override_for(&timeline, step)?;
            names.iter().position(|name| *name == chosen.step)
        });
        assert_eq!(chosen, expected, "{names:?}");
    }
}

#[test]
fn an_override_that_fits_nothing_is_listed() {
    let settings = overriding(&["a:1", "a:2", "click Save at a:7"]);
    assert_eq!(settings.unmatched_overrides(&run("t", "Save@a:1")), [&settings.steps[1]]);
    assert_eq!(settings.override_at("a:7"), Some(&settings.steps[2]));
}
