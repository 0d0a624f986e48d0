use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::support::*;

fn event(name: &str, ms: u32, data: Value) -> Value {
    json!({"name": name, "ph": "X", "ts": 5_000_000 + ms * 1000, "args": {"data": data}})
}

fn shot(ms: u32, grey: u8) -> Value {
    let snapshot = BASE64_STANDARD.encode(png(16, 8, grey));
    json!({"name": "Screenshot", "ph": "O", "ts": 5_000_000 + ms * 1000, "args": {"snapshot": snapshot}})
}

pub fn events() -> Value {
    let input = |ms, kind| event("EventDispatch", ms, json!({"type": kind}));
    let network = |name, ms, bytes| {
        event(
            name,
            ms,
            json!({"requestId": "1", "encodedDataLength": bytes, "url": "https://a.example/list?key=SECRET", "requestMethod": "GET", "statusCode": 200}),
        )
    };
    json!([
        {"name": "process_name", "ph": "M", "ts": 0},
        shot(500, 1), shot(0, 0), shot(600, 1),
        input(80, "mousedown"), input(100, "click"), input(101, "click"),
        {"name": "EventTiming", "ph": "b", "ts": 5_099_000, "args": {"data": {"type": "click"}}},
        input(700, "keydown"), input(800, "keydown"),
        network("ResourceSendRequest", 110, 0), network("ResourceReceiveResponse", 150, 0),
        network("ResourceReceivedData", 200, 3000),
        network("ResourceReceivedData", 300, 1000), network("ResourceFinish", 310, 400),
        event("RunTask", 2000, json!({})),
    ])
}

#[test]
fn gives_frames_input_and_traffic_on_the_wire() {
    let session = open_bytes(events().to_string()).unwrap();
    let timeline = session.timeline();
    let frames: Vec<_> = timeline.frames.iter().map(|it| (it.t, it.image.0, it.lossy)).collect();
    assert_eq!(frames, [(0.0, 0, true), (500.0, 1, true), (600.0, 1, true)]);
    let steps: Vec<_> =
        timeline.actions.iter().map(|it| (&*it.command, it.input_at, it.t)).collect();
    assert_eq!(steps, [("click", Some(80.0), 101.0), ("type", Some(700.0), 800.0)]);
    let traffic = [150.0, 250.0, 400.0]
        .map(|t| timeline.network_at(t).map(|it| (it.rx, it.tx, it.pending)).unwrap());
    assert_eq!(traffic, [(0.0, None, Some(1)), (300.0, None, Some(1)), (400.0, None, Some(0))]);
    let request = &timeline.requests[0];
    assert_eq!((&*request.method, &*request.url), ("GET", "https://a.example/list"));
    assert_eq!((request.t, request.end, request.status), (110.0, Some(310.0), Some(200)));
    assert_eq!((timeline.end, timeline.gaps.len()), (2000.0, 0));
    assert!(warnings(&session).contains("TX is unknown") && !text_of(&session).contains("SECRET"));
}

#[test]
fn a_key_that_clicks_a_button_is_one_step() {
    let commands = |inputs: &[(u32, &str)]| -> Vec<String> {
        let inputs =
            inputs.iter().map(|(ms, kind)| event("EventDispatch", *ms, json!({"type": kind})));
        let session = open_bytes(Value::from_iter(inputs.chain([shot(0, 0)])).to_string()).unwrap();
        session.timeline().actions.iter().map(|action| action.command.clone()).collect()
    };
    assert_eq!(commands(&[(100, "keydown"), (101, "click")]), ["type"]);
    assert_eq!(
        commands(&[(100, "keydown"), (150, "mousedown"), (160, "click")]),
        ["type", "click"]
    );
}

#[test]
fn every_wrapping_reads_the_same() {
    let bare = events().to_string();
    let wrapped = format!(
        r#"{{"metadata": {{"pad": "{}"}}, "version": 1, "traceEvents": {:#}}}"#,
        "x".repeat(3 << 20),
        events()
    );
    let open_ended = format!("{},\n", bare.trim_end_matches(']'));
    let expected = open_bytes(&bare).unwrap();
    for bytes in [gzip(wrapped.as_bytes()), format!("\u{feff}{wrapped}").into(), open_ended.into()]
    {
        assert_eq!(open_bytes(bytes).unwrap().timeline(), expected.timeline());
    }
}

#[test]
fn the_stop_at_450_frames_is_a_gap() {
    let mut events: Vec<_> = (0..450).map(|n| shot(n * 10, 0)).collect();
    events.push(event("RunTask", 9000, json!({})));
    let session = open_bytes(json!(events).to_string()).unwrap();
    assert_eq!((session.timeline().known_until(449), session.timeline().end), (4490.0, 9000.0));
    assert!(warnings(&session).contains("after 450"));
}

#[test]
fn a_trace_that_stops_at_any_byte_says_so() {
    let whole = format!(r#"{{"traceEvents":{}}}"#, events()).replace("5000000", "5.0e6");
    let first_shot = whole.find("5500000}").unwrap() + 8;
    for length in first_shot..whole.len() - 1 {
        let session = open_bytes(&whole[..length]).unwrap();
        assert!(warnings(&session).contains("cut off") && session.timeline().gaps.len() == 1);
    }
}

#[test]
fn says_why_a_trace_does_not_open() {
    let no_shots = json!([event("RunTask", 0, json!({}))]).to_string();
    assert_refused(open_bytes(no_shots), &["no screenshots", "devtools.screenshot"]);
    assert_refused(
        open_bytes(format!("[{},\n\n{{oops}}]", shot(0, 0))),
        &["input, line 3: not JSON"],
    );
}
