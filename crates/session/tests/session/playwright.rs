//! Traces from the real Playwright are tested with a browser, in `tests/sources`.

use serde_json::{Value, json};
use stillframe_session::{RecordingPath, Session, Shape, open};

use crate::support::*;

fn frame(page: &str, t: u32) -> Value {
    json!({"type": "screencast-frame", "pageId": page, "file": "a.jpeg", "width": 1280, "height": 720, "timestamp": t})
}

fn call(t: u32, method: &str, params: Value) -> [Value; 3] {
    let id = format!("call@{t}");
    [
        json!({"type": "before", "callId": id, "startTime": t, "class": "Frame", "method": method, "params": params}),
        json!({"type": "input", "callId": id}),
        json!({"type": "after", "callId": id, "endTime": t + 5}),
    ]
}

pub fn tree(events: &[&[Value]]) -> Tree {
    let header = json!({"type": "context-options", "version": 10, "platform": "win32", "title": "a.spec.ts:3 › pays"});
    vec![
        file("trace.trace", format!("{header}\n{}", lines(&events.concat()))),
        file("a.jpeg", png(8, 4, 0)),
    ]
}

fn trace(events: &[&[Value]]) -> Session {
    open_bytes(zip(&tree(events), PACKINGS[3])).unwrap()
}

fn titles(session: &Session) -> Vec<String> {
    let steps = session.timeline().actions.iter();
    steps.map(|it| format!("{} {}", it.command, it.label.as_deref().unwrap_or("-"))).collect()
}

#[test]
fn a_step_starts_at_its_input_and_not_at_the_wait_for_its_element() {
    let [before, input, _] = call(1000, "click", json!({"selector": "internal:role=button"}));
    let log = |time, message| json!({"type": "log", "callId": "call@1000", "time": time, "message": message});
    let mut tree = tree(&[&[
        before,
        log(1001, "waiting for getByRole('button')"),
        frame("p", 1400),
        input,
        log(1500, "  performing click action"),
        log(1510, "  click action done"),
        json!({"type": "after", "callId": "call@1000", "endTime": 1900}),
    ]]);
    let request = json!({"snapshot": {
        "pageref": "p", "_monotonicTime": 1505, "time": 300, "timings": {"receive": 200},
        "request": {"headersSize": 70, "bodySize": -1, "headers": ["SECRET"]}, "response": {"_transferSize": 1000},
    }});
    tree.push(file("trace.network", request.to_string()));
    tree.push(file(
        "trace.stacks",
        r#"{"files": ["C:\\me\\a.spec.ts"], "stacks": [[1000, [[0, 12, 3, ""]]]]}"#,
    ));
    let session = open_tree(&tree).unwrap();
    let timeline = session.timeline();
    assert_eq!(
        (&*timeline.name, &*timeline.os, timeline.resolution.width),
        ("pays", "windows", 1280)
    );
    assert_eq!(titles(&session), ["click getByRole('button')"]);
    let click = &timeline.actions[0];
    assert_eq!(
        (click.input_at, click.t, click.location.as_deref()),
        (Some(500.0), 510.0, Some("a.spec.ts:12"))
    );
    let traffic = [600.0, 750.0, 805.0]
        .map(|t| timeline.network_at(t).map(|it| (it.rx, it.tx, it.pending)).unwrap());
    assert_eq!(
        traffic,
        [(0.0, Some(70.0), Some(1)), (500.0, Some(70.0), Some(1)), (1000.0, Some(70.0), Some(0))]
    );
    assert!(warnings(&session).contains("8x4") && !text_of(&session).contains("SECRET"));
}

#[test]
fn typed_text_never_enters() {
    let mut fill = call(20, "fill", json!({"selector": "#key", "value": "SECRET"}));
    fill[0]["title"] = json!("Fill \"SECRET\"");
    let [never_found, _, mut failed] = call(70, "click", json!({"selector": "#gone"}));
    failed["error"] = json!({"name": "TimeoutError", "message": "SECRET"});
    let session = trace(&[
        &[frame("p", 0)],
        &call(10, "goto", json!({"url": "https://me:SECRET@a.example/in?key=SECRET"})),
        &fill,
        &call(30, "keyboardPress", json!({"key": "Shift+S"})),
        &call(40, "keyboardPress", json!({"key": "Enter"})),
        &call(50, "click", json!({"selector": "text=SECRET"})),
        &call(60, "expect", json!({"selector": "p"})),
        &[never_found, failed],
    ]);
    let expected = [
        "goto https://a.example/in",
        "type #key",
        "pressKeys -",
        "pressKeys Enter",
        "click text=[typed 1]",
    ];
    assert_eq!(titles(&session), expected);
    assert_eq!(
        session.timeline().failure.as_ref().unwrap().message,
        "click #gone failed: TimeoutError"
    );
    assert!(!text_of(&session).contains("SECRET"));
}

#[test]
fn a_runner_on_another_machine_is_put_on_the_browsers_clock() {
    let header = |own: u32| json!({"type": "context-options", "version": 8, "wallTime": 1e12, "monotonicTime": own});
    let step = |id: &str, title: &str, t: u32| {
        [
            json!({"type": "before", "callId": id, "class": "Test", "method": "expect", "title": title, "startTime": t, "stack": [{"file": "a.ts", "line": t}]}),
            json!({"type": "after", "callId": id, "endTime": t + 9}),
        ]
    };
    let mut on_page = call(100, "expect", json!({"selector": "p"}));
    on_page[0]["stepId"] = json!("expect@1");
    let mut tree = tree(&[&[header(0), frame("p", 0)], &on_page, &[frame("p", 900)]]);
    let steps = [
        step("expect@1", "Expect \"toBeVisible\"", 5098),
        step("expect@2", "Expect \"not toBe\"", 5300),
    ];
    tree.push(file("test.trace", format!("{}\n{}", header(5000), lines(&steps.concat()))));
    let session = open_tree(&tree).unwrap();
    let calls = session.timeline().calls.iter();
    let calls: Vec<_> =
        calls.map(|it| (&*it.command, it.t, it.retries, it.location.as_deref())).collect();
    assert_eq!(
        calls,
        [
            ("toBeVisible", 100.0, true, Some("a.ts:5098")),
            ("not.toBe", 300.0, false, Some("a.ts:5300"))
        ]
    );
    assert_eq!(session.timeline().passed, None, "the runner's log stops short");
}

#[test]
fn throttling_makes_gaps_and_a_still_screen_does_not() {
    let frames = |times: &[u32]| times.iter().map(|&t| frame("p", t)).collect::<Vec<_>>();
    let click = |t| call(t, "click", json!({"selector": "a"}));
    let still = trace(&[&click(0), &frames(&[10, 220, 2000]), &click(4000)]);
    assert!(still.timeline().gaps.is_empty() && !warnings(&still).contains("throttled"));

    let spinner = trace(&[&click(0), &frames(&[490, 510, 720, 930]), &click(4000)]);
    let timeline = spinner.timeline();
    assert_eq!(timeline.gaps, [526.0, 930.0]);
    assert_eq!((timeline.frames[3].t, timeline.known_until(3)), (1110.0, 4005.0));
    assert!(
        warnings(&spinner).contains("every 200 ms") && warnings(&spinner).contains("out of date")
    );

    let late_repaint = trace(&[&click(0), &frames(&[510, 720, 3000]), &click(4000)]);
    assert_eq!(late_repaint.timeline().gaps, [526.0, 736.0]);
}

#[test]
fn the_busiest_page_is_shown_and_another_can_be_chosen() {
    let tree = tree(&[
        &call(0, "goto", json!({"url": "https://a.example/"})),
        &[frame("first", 10)],
        &call(100, "click", json!({"selector": "a"})),
        &[frame("second", 110)],
        &call(200, "hover", json!({"selector": "b"})),
    ]);
    let files = memory(&vec![file("t", zip(&tree, PACKINGS[1]))]);
    let page = |page| open(&files, &RecordingPath::new("t", Shape::File), page);
    let busiest = page(None).unwrap();
    let pages: Vec<_> = busiest.pages().iter().map(|page| (&*page.label, page.shown)).collect();
    assert_eq!(pages, [("https://a.example/", false), ("Page 2", true)]);
    assert_eq!(titles(&busiest), ["click a", "hover b"]);
    assert_eq!(titles(&page(Some(0)).unwrap()), ["goto https://a.example/"]);
    assert_refused(page(Some(2)), &["only 2 page"]);
}

#[test]
fn says_why_a_trace_does_not_open() {
    assert_refused(open_tree(&tree(&[])), &["no screenshots", "screenshots: true"]);
    assert_refused(open_tree(&tree(&[&[frame("p", 0)]])[..1].into()), &["images are missing"]);
    for (version, cause) in [(3, "too old"), (11, "too new")] {
        assert_refused(
            open_tree(&tree(&[&[json!({"type": "context-options", "version": version})]])),
            &[cause],
        );
    }
    let mut leading_out = frame("p", 1);
    leading_out["file"] = json!("../a.jpeg");
    assert_refused(open_tree(&tree(&[&[frame("p", 0), leading_out]])), &["outside the session"]);
}
