use serde_json::json;
use stillframe_core::timeline::ImageId;
use stillframe_session::{Files, Record, Zip, record::Action};

use crate::support::*;

fn naming(image: &str) -> String {
    lines(&[HEADER.parse().unwrap(), json!({"type": "frame", "t": 0, "image": image})])
}

#[test]
fn a_path_that_leads_out_is_refused() {
    let paths = [
        "../a.png",
        "frames/../../a.png",
        r"..\a.png",
        "/a.png",
        r"C:\a.png",
        "c:a.png",
        r"\\host\a.png",
        "https://a.example/a.png",
        "",
    ];
    for path in paths {
        assert_refused(open_tree(&tree_with(&naming(path))), &["line 2", "outside the session"]);
    }
}

#[test]
fn entries_that_lead_out_of_a_zip_do_not_exist() {
    let tree = ["../a", "/b", r"c\..\..\d", "e"].map(|path| file(path, "x")).into();
    let zip =
        Zip::new("z".into(), Box::new(std::io::Cursor::new(zip(&tree, PACKINGS[0])))).unwrap();
    assert_eq!(zip.list().unwrap(), ["e"]);
}

#[cfg(unix)]
#[test]
fn links_are_not_followed() {
    use std::{fs, os::unix::fs::symlink};

    let top = tempfile::tempdir().unwrap();
    let (inside, outside) = (top.path().join("session"), top.path().join("private"));
    [&inside, &outside].into_iter().try_for_each(fs::create_dir).unwrap();
    fs::write(outside.join("a.png"), png(16, 8, 1)).unwrap();
    symlink(outside.join("a.png"), inside.join("file.png")).unwrap();
    symlink(&outside, inside.join("folder")).unwrap();
    for path in ["file.png", "folder/a.png"] {
        fs::write(inside.join("session.jsonl"), naming(path)).unwrap();
        let session = stillframe_session::open_path(&inside).unwrap();
        assert!(session.images().bytes(ImageId(0)).unwrap_err().contains("link"));
        assert!(!saved(&session).windows(3).any(|mark| mark == b"PNG"));
    }
}

#[test]
fn saving_copies_only_images() {
    let session =
        open_tree(&vec![file("session.jsonl", naming(".env")), file(".env", "SECRET")]).unwrap();
    assert!(!saved(&session).windows(6).any(|text| text == b"SECRET"));
}

#[test]
fn only_named_fields_are_kept() {
    let options = json!({"apiKey": "SECRET", "redraw": {"enabled": true, "token": "SECRET"}, "cache": "SECRET", "settle": {"key": "SECRET"}});
    let reported = json!({"hit": true, "key": "SECRET", "imageUrl": "https://me:SECRET@a.example/b.png?sig=SECRET#SECRET"});
    let mut session = open_bytes(lines(&[
        json!({"type": "session", "version": 1, "resolution": [1, 1], "options": options}),
        json!({"type": "sdk", "t": 0, "event": "sandbox:sent", "data": {"text": "SECRET", "keys": ["SECRET"]}}),
        json!({"type": "lookup", "t": 0, "command": "find", "description": "d", "sent": options, "reported": reported}),
        json!({"type": "action", "t": 0, "command": "click", "options": {"settle": {"steady": {"quietMs": 900}}}}),
    ]))
    .unwrap();
    session.push(Record::Action(Box::new(Action { options, ..Action::default() }))).unwrap();
    assert!(!text_of(&session).contains("SECRET"), "{}", text_of(&session));
    let timeline = session.timeline();
    assert_eq!(timeline.options, json!({"redraw": {"enabled": true}}));
    assert_eq!(
        timeline.lookups[0].reported,
        json!({"hit": true, "imageUrl": "https://a.example/b.png"})
    );
    assert_eq!(timeline.actions[0].options.settle.as_ref().unwrap().steady.quiet_ms, 900.0);
}
