use std::fs;

use stillframe_session::{Error, Found, Shape, discover, find, open_path};

use crate::support::*;

const WEBM: &[u8] = b"\x1A\x45\xDF\xA3....";

#[test]
fn finds_each_kind_and_passes_over_the_rest() {
    let image = png(1, 1, 0);
    let others = vec![
        file("run10/expected.json", "{}"),
        file("run10/video.webm", WEBM),
        file("run2/trace.zip", "named, so that opening it says what is wrong"),
        file("run2/test-failed-1.png", &image),
        file("unpacked/trace.trace", ""),
        file("unpacked/resources/a.jpeg", &image),
        file("unpacked/resources/b.jpeg", &image),
        file("unpacked/resources/download.zip", ""),
        file("profile.dat", gzip(br#"{"traceEvents":[]}"#)),
        file("shots/10.png", &image),
        file("shots/9", &image),
        file("package.json", "{}"),
        file("notes.txt", "hello"),
    ];
    let found =
        discover(&*memory(&[under("run10/", &tree_with(HEADER)), others].concat())).unwrap();
    let paths: Vec<_> = found.iter().map(|recording| &*recording.path).collect();
    assert_eq!(
        paths,
        ["profile.dat", "run2/trace.zip", "run10", "run10/video.webm", "shots", "unpacked"]
    );
    assert_eq!(found[4].shape, Shape::Screenshots(vec!["shots/9".into(), "shots/10.png".into()]));
}

#[test]
fn says_what_it_cannot_open() {
    assert!(matches!(open_bytes(WEBM), Err(Error::Video { .. })));
    assert!(matches!(open_bytes(b"\0\0\0\x20ftypisom"), Err(Error::Video { .. })));
    assert_refused(open_bytes(""), &["input: the file is empty"]);
    assert_refused(open_bytes("hello"), &["input: it is not a recording", "Playwright"]);
    assert_refused(open_bytes(r#"{"name": "a"}"#), &["no trace events"]);
    assert_refused(open_bytes(zip(&Tree::new(), PACKINGS[0])), &["holds no recording"]);
    assert_refused(open_path("no/such".as_ref()), &["no/such", "Check the path"]);
}

#[test]
fn a_path_may_lead_into_a_zip_of_many() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.zip");
    let tree = [under("a/", &tree_with(HEADER)), vec![file("b/c.zip", saved(&fixture()))]].concat();
    fs::write(&path, zip(&tree, PACKINGS[1])).unwrap();
    assert_refused(open_path(&path), &["2 recordings"]);
    assert_eq!(open_path(&path.join("a")).unwrap().timeline().name, "n");
    assert_eq!(open_path(&path.join("b/c.zip")).unwrap().timeline(), fixture().timeline());
    assert!(open_path(&path.join("b/d.zip")).is_err());
}

#[test]
fn images_named_one_by_one_are_one_recording() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["10.png", "2.png", "unnamed.png"].map(|name| folder.path().join(name));
    paths.iter().for_each(|path| fs::write(path, png(1, 1, 0)).unwrap());
    let found: Vec<Found> = find(&paths[..2]).into_iter().map(Result::unwrap).collect();
    let shapes: Vec<_> = found.into_iter().map(|found| found.recording.shape).collect();
    assert_eq!(shapes, [Shape::Screenshots(vec!["2.png".into(), "10.png".into()])]);
}
