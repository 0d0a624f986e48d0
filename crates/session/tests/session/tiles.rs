//! Sessions that hold only what changed.

use std::rc::Rc;

use stillframe_core::{
    frames::{FrameSource, Frames},
    geometry::Size,
    pixels::Image,
    timeline::ImageId,
};
use stillframe_session::{Files, Memory, Record, Session, Storage, Zip, record::Header};

use crate::support::{Tree, open_bytes, open_tree, png, warnings};

/// A dot that crosses a patterned screen, a screenshot of another size, and a broken one.
fn images(shade: u8) -> Vec<Vec<u8>> {
    let frame = |step: usize| {
        let mut rgba: Vec<_> =
            (0..200 * 70 * 4).map(|at: usize| (at * at / 977) as u8 ^ shade).collect();
        rgba[(40 * 200 + step * 9) * 4..][..16].fill(255);
        Image::from_rgba(Size::new(200, 70), rgba).unwrap().encode_png()
    };
    (0..20).map(frame).chain([png(50, 17, 9), png(200, 70, 3)[..60].into()]).collect()
}

fn session_of(images: &[Vec<u8>]) -> Session {
    let files = Rc::new(Memory::default());
    let mut session = Session::new(files.clone());
    session.push(Record::Session(Box::new(Header::new("dot", "", Size::new(200, 70))))).unwrap();
    for (image, t) in images.iter().zip(0..) {
        session.push(Record::frame(t.into(), files.add_image(image))).unwrap();
    }
    session
}

fn zip(session: &Session, storage: Storage) -> Vec<u8> {
    let mut zip = Vec::new();
    session.write_zip(&mut zip, storage).unwrap();
    zip
}

fn tree(session: &Session) -> Tree {
    let zip = Zip::new(String::new(), Box::new(std::io::Cursor::new(zip(session, Storage::Tiles))))
        .unwrap();
    zip.list().unwrap().into_iter().map(|path| (path.clone(), zip.read(&path).unwrap())).collect()
}

#[test]
fn every_frame_is_the_same_through_tiles_and_back_in_any_order() {
    let originals = images(0);
    let mut session = session_of(&originals);
    let whole = zip(&session, Storage::Whole).len();
    for storage in [Storage::Tiles, Storage::Tiles, Storage::Whole, Storage::Tiles] {
        let saved = zip(&session, storage);
        assert_eq!(saved.len() < whole / 5, storage == Storage::Tiles);
        session = open_bytes(saved).unwrap();
        let mut frames = Frames::new(session.images(), 1 << 20);
        for id in (0..66).map(|turn| turn * 7 % 22) {
            let expected = Image::decode(&originals[id as usize]).ok();
            assert_eq!(frames.get(ImageId(id)).as_deref(), expected.as_ref());
        }
        assert!(frames.fault(ImageId(21)).unwrap().contains("damaged or cut short"));
    }
}

#[test]
fn a_frame_whose_source_is_lost_damaged_or_anothers_is_broken_and_says_which() {
    let (own, other) = (tree(&session_of(&images(0))), tree(&session_of(&images(1))));
    let first = |tree: &Tree| open_tree(tree).unwrap().images().path(ImageId(0)).to_string();
    let (path, foreign) = (first(&own), first(&other));
    let bytes = |tree: &Tree, path: &str| tree.iter().find(|it| it.0 == path).unwrap().1.clone();
    let mut damaged = bytes(&own, &path);
    damaged[100] ^= 1;
    let cases = [
        (None, "missing"),
        (Some(damaged), "checksum"),
        (Some(bytes(&other, &foreign)), "another recording"),
    ];
    for (replacement, cause) in cases {
        let mut tree = own.clone();
        tree.retain(|it| it.0 != path);
        tree.extend(replacement.map(|bytes| (path.clone(), bytes)));
        let session = open_tree(&tree).unwrap();
        let fault = session.images().load(ImageId(5)).unwrap_err();
        assert!(fault.contains(&path["frames/".len()..]) && fault.contains(cause), "{fault}");
        assert!(session.images().load(ImageId(20)).is_ok());
        assert_eq!(warnings(&session).contains("missing"), cause == "missing");
    }
}

#[test]
fn saving_keeps_the_sources_that_no_line_names() {
    let originals = images(0);
    let mut tree = tree(&session_of(&originals));
    let lines = &mut tree.iter_mut().find(|it| it.0 == "session.jsonl").unwrap().1;
    let all: Vec<_> = lines.split_inclusive(|&byte| byte == b'\n').collect();
    *lines = [all[0], all[10]].concat();
    let copy = open_bytes(zip(&open_tree(&tree).unwrap(), Storage::Tiles)).unwrap();
    assert_eq!(copy.images().load(ImageId(0)).ok(), Image::decode(&originals[9]).ok());
}
