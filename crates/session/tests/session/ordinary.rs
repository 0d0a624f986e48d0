//! Files as people really save them give the same session as clean ones.

use serde_json::json;
use stillframe_core::{frames::FrameSource, geometry::Rect};

use crate::support::*;

#[test]
fn untidy_text_reads_the_same() {
    let clean = fixture_text();
    let reversed: String = clean.lines().rev().map(|line| format!("{line}\n")).collect();
    let variants = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        format!("\n{}", clean.replace('\n', "\n \t\n\n")),
        clean.trim_end().into(),
        reversed,
        clean.replace("[16,8]", "[16.0,8.0]").replace("\"pending\":0", "\"pending\":0.0"),
        clean.replace("frames/", r"frames\\"),
        clean.replace("frames/", "./frames/"),
        format!("{clean}{{\"type\":\"frame\",\"t\":1200,\"ima"),
        format!("{clean}{{\"type\":\"frame\",\"t\":12\r\n\0\0\0"),
        format!("{clean}{{\"type\":\"cursor\",\"t\":5000}}\n"),
        clean.replace("\"t\":", "\"later\":[1],\"t\":"),
        clean.replace(
            r#""type":"frame","t":0.0"#,
            r#""type":"frame","lossy":null,"source":null,"t":0"#,
        ),
    ];
    for text in variants {
        assert_eq!(
            open_tree(&tree_with(&text)).unwrap().timeline(),
            fixture().timeline(),
            "{text}"
        );
    }
}

#[test]
fn a_file_that_stops_at_any_byte_keeps_its_whole_lines() {
    let clean = fixture_text().replace("Capture fell", "Captûre fell");
    let mut tree = tree_with("");
    for length in clean.find('\n').unwrap()..clean.len() {
        tree[0].1 = clean.as_bytes()[..length].into();
        let whole = clean.as_bytes()[..=length].iter().filter(|&&byte| byte == b'\n').count();
        assert_eq!(open_tree(&tree).unwrap().records().len(), whole, "{length}");
    }
}

#[test]
fn names_need_not_be_ascii() {
    let text = lines(&[
        HEADER.parse().unwrap(),
        json!({"type": "frame", "t": 0, "image": "画面\\größe 1.png"}),
    ]);
    let tree =
        vec![file("Prüfung/session.jsonl", text), file("Prüfung/画面/größe 1.png", png(16, 8, 9))];
    for session in [open_tree(&tree).unwrap(), open_bytes(zip(&tree, PACKINGS[1])).unwrap()] {
        assert_eq!(session.images().load(session.timeline().frames[0].image).unwrap().rgba()[0], 9);
    }
}

#[test]
fn counters_that_reset_never_fall() {
    let sample = |t, rx, tx: Option<u32>| json!({"type": "network", "t": t, "rx": rx, "tx": tx});
    let samples = [
        sample(0, 500, Some(50)),
        sample(1, 700, None),
        sample(2, 10, Some(5)),
        sample(3, 40, Some(6)),
    ];
    let session = open_bytes(format!("{HEADER}\n{}", lines(&samples))).unwrap();
    let totals: Vec<_> = session.timeline().network.iter().map(|it| (it.rx, it.tx)).collect();
    assert_eq!(
        totals,
        [(500.0, Some(50.0)), (700.0, None), (700.0, Some(50.0)), (730.0, Some(51.0))]
    );
}

#[test]
fn a_missing_image_is_marked_once_and_stays_missing_in_a_copy() {
    let (mut tree, whole) = (tree_with(&fixture_text()), fixture());
    let image = whole.timeline().frames[1].image;
    tree.retain(|(path, _)| **path != *whole.images().path(image));
    let session = open_tree(&tree).unwrap();
    for session in [open_bytes(saved(&session)).unwrap(), session] {
        let warnings = &session.timeline().warnings;
        assert_eq!((warnings.len(), warnings[0].t), (2, 200.0));
        assert!(warnings[0].message.starts_with("1 of 3 images is missing"));
        assert!(session.images().load(image).unwrap_err().ends_with("the file is missing"));
    }
}

#[test]
fn ids_may_be_numbers_and_boxes_may_have_fractions() {
    let session = open_bytes(lines(&[
        HEADER.parse().unwrap(),
        json!({"type": "action", "t": 1, "command": "click", "id": 7}),
        json!({"type": "poll", "t": 2, "action": 7}),
        json!({"type": "lookup", "t": 3, "command": "find", "description": "d",
               "boxes": [{"x": -1.5, "y": 2.5, "width": 4, "height": 1.2}]}),
    ]));
    let timeline = session.unwrap().timeline().clone();
    assert_eq!(timeline.actions[0].polls.len(), 1);
    assert_eq!(timeline.lookups[0].boxes, [Rect::new(0, 2, 3, 2)]);
}
