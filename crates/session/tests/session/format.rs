use std::{fs, rc::Rc};

use serde_json::json;
use stillframe_core::{
    frames::FrameSource,
    geometry::{Rect, Size},
    timeline::{CallKind, ImageId, Outcome, RequestFailure},
};
use stillframe_session::{
    Memory, Record, Session, Storage, content_name, open_path, record::Action,
};

use crate::support::*;

#[test]
fn version_1_reads_into_the_timeline() {
    let session = fixture();
    let timeline = session.timeline();
    assert_eq!(
        (&*timeline.name, timeline.end, timeline.passed),
        ("Kasse für Gäste", 1000.0, Some(false))
    );
    let frames: Vec<_> =
        timeline.frames.iter().map(|it| (it.t, it.source, it.lossy, it.look)).collect();
    assert_eq!(frames, [(0.0, 0, false, false), (200.0, 1, true, false), (701.0, 0, false, true)]);
    assert_eq!(timeline.gaps, [300.0]);
    assert_eq!(timeline.resolution_at(700.0), Size::new(8, 16));
    assert_eq!((timeline.network[1].rx, timeline.network[1].tx), (900.0, None));
    let click = &timeline.actions[0];
    assert_eq!((click.input_at, click.before), (Some(90.0), Some(timeline.frames[0].image)));
    assert_eq!((click.polls.len(), click.events.len()), (2, 2));
    assert_eq!(click.polls[1].error.as_deref(), Some("no screenshot"));
    assert_eq!(timeline.lookups[0].boxes, [Rect::new(1, 2, 3, 4)]);
    assert_eq!(timeline.lookups[0].cached_image, Some(timeline.frames[1].image));
    assert_eq!(
        session.images().load(timeline.frames[1].image).unwrap().rgba()[..4],
        [128, 128, 128, 255]
    );
}

#[test]
fn saving_loses_nothing() {
    let (original, folder) = (fixture(), tempfile::tempdir().unwrap());
    original.write_folder(folder.path(), Storage::Whole).unwrap();
    let upgraded = fixture_text().replace(r#""version":1"#, r#""version":2"#);
    assert_eq!(fs::read_to_string(folder.path().join("session.jsonl")).unwrap(), upgraded);
    assert!(original.write_folder(folder.path(), Storage::Whole).is_err(), "nothing is replaced");
    for copy in [open_path(folder.path()).unwrap(), open_bytes(saved(&original)).unwrap()] {
        assert_eq!(copy.records()[1..], original.records()[1..]);
        assert_eq!(copy.timeline(), original.timeline());
        for id in (0..3).map(ImageId) {
            let bytes = copy.images().bytes(id).unwrap();
            assert_eq!(content_name(&bytes), *original.images().path(id));
        }
    }
}

#[test]
fn version_2_reads_into_the_timeline_and_is_saved_as_it_is() {
    let session = open_tree(&tree_with(VERSION_2)).unwrap();
    let timeline = session.timeline();
    assert_eq!((timeline.runner.as_deref(), timeline.attempt), (Some("playwright"), Some(2)));
    assert_eq!((timeline.passed, timeline.outcome), (Some(false), Some(Outcome::TimedOut)));
    let click = &timeline.actions[0];
    assert_eq!((click.called_at, click.target), (Some(40.0), Some(Rect::new(1, 2, 3, 4))));
    assert_eq!(click.callers, ["checkout.spec.ts:12"]);
    let kinds: Vec<_> = timeline.calls.iter().map(|call| call.kind).collect();
    assert_eq!(kinds, [CallKind::Group, CallKind::Read, CallKind::Other, CallKind::Wait]);
    assert_eq!(timeline.requests[0].failure, Some(RequestFailure::Aborted));
    assert_eq!(text_of(&open_bytes(saved(&session)).unwrap()), VERSION_2);
}

#[test]
fn a_requests_address_loses_its_secrets_whoever_wrote_it() {
    let line =
        r#"{"type":"request","t":1,"url":"https://me:SECRET@a.example/in?key=SECRET#SECRET"}"#;
    let session = open_tree(&tree_with(&format!("{HEADER}\n{line}\n"))).unwrap();
    assert_eq!(session.timeline().requests[0].url, "https://a.example/in");
}

#[test]
fn a_runners_word_replaces_a_failure_that_was_guessed() {
    let guessed = r#"{"type":"end","t":9,"error":{"t":5,"message":"caught"}}"#;
    let told = r#"{"type":"end","t":9,"outcome":"passed"}"#;
    let session = open_tree(&tree_with(&format!("{HEADER}\n{guessed}\n{told}\n"))).unwrap();
    assert_eq!((session.timeline().passed, &session.timeline().failure), (Some(true), &None));
}

#[test]
fn a_live_session_grows_and_has_one_end() {
    let files = Rc::new(Memory::default());
    let mut session = Session::new(files.clone());
    let images = session.images();
    session.push(serde_json::from_str(HEADER).unwrap()).unwrap();
    session
        .push(serde_json::from_value(json!({"type": "end", "t": 5, "passed": true})).unwrap())
        .unwrap();
    session.push(Record::end(10.0)).unwrap();
    session.push(Record::frame(20.0, files.add_image(&png(16, 8, 7)))).unwrap();
    assert_eq!(images.load(session.timeline().frames[0].image).unwrap().rgba()[0], 7);
    assert!(session.push(Record::frame(f64::NAN, "a.png".into())).is_err());
    let text = text_of(&open_bytes(saved(&session)).unwrap());
    assert_eq!(
        text.lines().skip(2).collect::<Vec<_>>(),
        [r#"{"type":"end","t":20.0,"passed":true}"#]
    );
}

#[test]
fn actions_are_added_moved_and_removed() {
    let mut session = fixture();
    let commands = |session: &Session| -> Vec<_> {
        session.timeline().actions.iter().map(|it| format!("{} {}", it.command, it.t)).collect()
    };
    let frames = session.timeline().frames.clone();
    assert_eq!(
        session.add_action(Action { t: 50.0, command: "scroll".into(), ..Action::default() }),
        Ok(0)
    );
    assert_eq!(session.move_action(1, 800.5), Ok(2));
    assert_eq!(commands(&session), ["scroll 50", "hover 750", "click 800.5"]);
    assert_eq!(
        (session.timeline().actions[2].input_at, session.timeline().actions[2].polls.len()),
        (Some(790.0), 0)
    );
    assert!(session.move_action(0, f64::INFINITY).is_err() && session.move_action(9, 0.0).is_err());
    session.remove_action(1);
    assert_eq!(commands(&open_bytes(saved(&session)).unwrap()), ["scroll 50", "click 800.5"]);
    assert_eq!(session.timeline().frames, frames);
}

#[test]
fn a_refusal_names_the_file_the_line_the_cause_and_the_cure() {
    let cases = [
        (r#"{"type":"frame","image":"a.png"}"#, "missing field `t`"),
        (r#"{"type":"gap","t":"soon"}"#, "expected a number"),
        (r#"{"type":"gap","t":1769200989026}"#, "milliseconds from the start"),
        (r#"{"type":"gap","t":1} trailing"#, "not JSON"),
        (r#"{"type":"Gap ","t":1}"#, "must be written \"gap\""),
        ("{\"type\":\"gap\",\n\"t\":1}", "stops in the middle"),
        (r#"{"type":"resize","t":1,"resolution":[0,8]}"#, "resolution"),
        (&HEADER.replace("linux", "mac"), "a second session"),
    ];
    for (line, cause) in cases {
        let text = format!("{HEADER}\n\n{line}\n{{\"type\":\"end\",\"t\":9}}\n");
        assert_refused(open_tree(&tree_with(&text)), &["session.jsonl, line 3: ", cause]);
    }
    let newer = r#"{"type":"session","version":3,"screens":[]}"#;
    assert_refused(open_tree(&tree_with(newer)), &["line 1", "version 3", "Update Stillframe"]);
    assert_refused(open_tree(&tree_with("")), &["no `session` line"]);
    let utf16: Vec<u8> =
        format!("\u{feff}{HEADER}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(open_tree(&vec![file("session.jsonl", utf16)]), &["Save the file as UTF-8"]);
}

#[test]
fn a_line_torn_by_a_full_disk_costs_only_a_gap() {
    let frame = |t: u32| format!(r#"{{"type":"frame","t":{t},"image":"a.png"}}"#);
    let torn = &frame(200)[..20];
    for between in ["", "\n"] {
        let text = format!("{HEADER}\n{}\n{torn}{between}{}\n", frame(100), frame(900));
        let session =
            open_tree(&vec![file("session.jsonl", text), file("a.png", png(16, 8, 0))]).unwrap();
        let times: Vec<_> = session.timeline().frames.iter().map(|frame| frame.t).collect();
        assert_eq!((times, &session.timeline().gaps), (vec![100.0, 900.0], &vec![100.0]));
        assert!(warnings(&session).contains("Line 3 is cut short"));
    }
}
