use serde_json::{Value, json};
use stillframe_core::{
    geometry::Rect,
    options::{ActionOptions, Switches},
    settings::{Rule, Settings},
};

fn switches(client: Value, command: Value) -> [bool; 3] {
    let Switches { enabled, screen, network } =
        ActionOptions::parse(&command).switches(Switches::of_client(&client));
    [enabled, screen, network]
}

#[test]
fn every_spelling_of_the_clients_options() {
    let cases = [
        (json!(null), [false, true, false]),
        (json!({ "redraw": true }), [true, true, false]),
        (json!({ "redraw": false, "redrawThreshold": 0.1 }), [false, true, false]),
        (json!({ "redraw": null, "redrawThreshold": 0.1 }), [false, true, false]),
        (json!({ "redrawThreshold": 0 }), [true, true, false]),
        (json!({ "redrawThreshold": { "networkMonitor": true } }), [true, true, true]),
        (json!({ "redraw": { "enabled": false } }), [false, true, false]),
        (
            json!({ "redraw": { "screenRedraw": false, "networkMonitor": true } }),
            [true, false, true],
        ),
        (
            json!({ "redraw": { "thresholds": { "screen": 0 }, "screenRedraw": false } }),
            [true, true, false],
        ),
        (
            json!({ "redraw": { "thresholds": { "screen": false, "network": 1 } } }),
            [true, false, true],
        ),
    ];
    for (client, expected) in cases {
        assert_eq!(switches(client.clone(), json!(null)), expected, "{client}");
    }
}

#[test]
fn every_spelling_of_a_commands_options() {
    let client = json!({ "redraw": { "screenRedraw": false, "networkMonitor": true } });
    let cases = [
        (json!({ "redraw": false }), [true, false, true]),
        (json!({ "redraw": {}, "redrawEnabled": false }), [true, true, false]),
        (json!({ "redrawEnabled": false }), [false, false, true]),
        (json!({ "redrawScreenRedraw": true }), [true, true, true]),
        (json!({ "redrawNetworkMonitor": false }), [true, false, false]),
        (json!({ "redrawScreenRedraw": false, "redrawDiffThreshold": 5 }), [true, true, true]),
    ];
    for (command, expected) in cases {
        assert_eq!(switches(client.clone(), command.clone()), expected, "{command}");
    }
}

#[test]
fn only_what_differs_from_the_defaults_is_written() {
    let written = json!({
        "rule": "steady",
        "steady": { "quietMs": 900 },
        "ignore": [{ "x": 0, "y": 0, "width": 5, "height": 5 }],
        "steps": [{ "step": "a.test.js:3", "network": false }],
    });
    let settings = Settings::from_json(&written.to_string()).unwrap();
    assert_eq!(settings.to_json(), written);
    assert_eq!(settings.overridden(settings.override_at("a.test.js:3")).network, Some(false));
    assert_eq!(Settings::default().to_json(), json!({}));
}

#[test]
fn settle_runs_steady_unless_told_otherwise() {
    let rule = |options| Settings::for_settle(&options).unwrap().rule;
    assert_eq!([rule(json!(null)), rule(json!({}))], [Rule::Steady; 2]);
    assert_eq!(rule(json!({ "rule": "testdriver" })), Rule::TestDriver);
}

#[test]
fn bad_settings_are_refused_by_name() {
    let error = |json: &str| Settings::from_json(json).unwrap_err().to_string();
    assert_eq!(
        error(r#"{"steady":{"intervalMs":0}}"#),
        "steady.intervalMs is 0, but must be from 10 to 600000"
    );
    assert!(error(r#"{"quietMs":5}"#).contains("unknown field `quietMs`"));
    assert!(
        error(r#"{"steady":{"minPixels":1.5}}"#)
            .starts_with("steady.minPixels: 1.5 is not a whole")
    );
    assert!(error(r#"{"ignore":[{"x":"1"}]}"#).starts_with("ignore[0].x: invalid type"));
    assert!(
        error(r#"{"ignore":[{"x":1,"y":2,"width":0,"height":3}]}"#).contains("at 1, 2 is empty")
    );
    assert!(Settings { latency_ms: Some(f64::NAN), ..Settings::default() }.validate().is_err());
}

#[test]
fn numbers_are_taken_as_pages_and_other_languages_write_them() {
    let json =
        r#"{"steady":{"minPixels":10.0},"ignore":[{"x":-3,"y":10.5,"width":10.0,"height":4.25}]}"#;
    let settings = Settings::from_json(json).unwrap();
    assert_eq!((settings.steady.min_pixels, settings.ignore), (10, vec![Rect::new(0, 10, 7, 5)]));
}
