use fastrand::Rng;
use serde_json::json;
use stillframe_core::timeline::ImageId;
use stillframe_session::{Record, Session, discover, open};

use crate::{chrome, playwright, support::*};

#[test]
fn records_pushed_in_any_order_make_the_same_timeline() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let mut events = vec![HEADER.parse().unwrap()];
        for t in 0..60 {
            events.push(match rng.u8(..6) {
                0 => json!({"type": "action", "t": t, "command": "click", "id": t}),
                1 => json!({"type": "poll", "t": t, "action": rng.u8(..60)}),
                2 => json!({"type": "sdk", "t": t, "event": "redraw:status"}),
                3 => json!({"type": "frame", "t": t, "image": "a.png"}),
                4 => json!({"type": "gap", "t": t}),
                _ => json!({"type": "network", "t": t, "rx": rng.u8(..), "tx": rng.bool().then(|| rng.u8(..))}),
            });
        }
        let tree = vec![file("session.jsonl", lines(&events)), file("a.png", "")];
        let mut pushed = Session::new(memory(&tree));
        rng.shuffle(&mut events);
        for event in events {
            pushed.push(serde_json::from_value::<Record>(event).unwrap()).unwrap();
        }
        assert_eq!(pushed.timeline(), open_tree(&tree).unwrap().timeline(), "seed {seed}");
        assert!(pushed.timeline().network.is_sorted_by_key(|sample| sample.rx));
    }
}

#[test]
fn a_spoiled_file_is_refused_or_gives_a_session_that_can_be_saved() {
    let frame = json!({"type": "screencast-frame", "pageId": "p", "file": "a.jpeg", "width": 9, "height": 9, "timestamp": 5});
    let mut samples =
        vec![fixture_text().into_bytes(), VERSION_2.into(), chrome::events().to_string().into()];
    samples.push(zip(&playwright::tree(&[&[frame]]), PACKINGS[0]));
    samples.extend(PACKINGS.map(|packing| zip(&tree_with(&fixture_text()), packing)));
    let mut opened = 0;
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = samples[rng.usize(..samples.len())].clone();
        for _ in 0..rng.u8(1..4) {
            let at = rng.usize(..bytes.len());
            match rng.u8(..4) {
                0 => bytes.truncate(at + 1),
                1 => bytes.insert(at, rng.choice(*b"-e9.\"{}\n").unwrap()),
                _ => bytes[at] = rng.choice([0, 0xFF, b'9', rng.clone().u8(..)]).unwrap(),
            }
        }
        let files = memory(&vec![file("input", bytes)]);
        let first = discover(&files).and_then(|found| open(&files, &found[0], None));
        let Ok(session) = first else { continue };
        opened += 1;
        let _ = session.images().bytes(ImageId(0));
        let mut copy = Vec::new();
        if session.write_zip(&mut copy, stillframe_session::Storage::Tiles).is_ok() {
            let copy = open_bytes(copy).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(
                copy.timeline().frames.len(),
                session.timeline().frames.len(),
                "seed {seed}"
            );
        }
    }
    assert!(opened > 500, "{opened}");
}
