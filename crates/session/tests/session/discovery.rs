use std::fs;

use stillframe_session::{Found, Shape, discover, find, open_path};

use crate::support::*;

const WEBM: &[u8] = b"\x1A\x45\xDF\xA3....";
const LFS_POINTER: &str =
    "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";

fn paths_in(tree: &Tree) -> Vec<String> {
    discover(&memory(tree)).unwrap().iter().map(|found| found.full_path()).collect()
}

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
    let found = discover(&memory(&[under("run10/", &tree_with(HEADER)), others].concat())).unwrap();
    let paths: Vec<_> = found.iter().map(|recording| &*recording.path).collect();
    assert_eq!(
        paths,
        ["profile.dat", "run2/trace.zip", "run10", "run10/video.webm", "shots", "unpacked"]
    );
    assert_eq!(found[4].shape, Shape::Screenshots(vec!["shots/9".into(), "shots/10.png".into()]));
}

#[test]
fn says_what_it_cannot_open() {
    assert_refused(open_bytes(WEBM), &["this is a video", "in the inspector"]);
    assert_refused(open_bytes(b"\0\0\0\x20ftypisom"), &["this is a video"]);
    assert_refused(open_bytes(LFS_POINTER), &["Git LFS", "git lfs pull"]);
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

#[test]
fn what_a_test_runner_or_a_killed_job_leaves_behind_is_no_recording() {
    let image = png(1, 1, 0);
    let hashed = |digit: &str| format!("playwright-report/data/{}.png", digit.repeat(40));
    let images = [
        "test-results/pays/cart-actual.png",
        "test-results/pays/cart-expected.png",
        "test-results/pays/cart-diff.png",
        "cart.spec.ts-snapshots/a.png",
        "cart.spec.ts-snapshots/b.png",
        &hashed("a"),
        &hashed("b"),
    ];
    let session = tree_with(HEADER);
    let tree = [
        under("run/", &session),
        under(".tmpA1b2C3/", &session),
        images.map(|it| file(it, &image)).into(),
    ];
    assert_eq!(paths_in(&tree.concat()), ["run"]);
}

#[test]
fn a_chrome_trace_is_found_however_much_comes_before_its_events() {
    let padding = "x".repeat(100_000);
    let trace = format!(r#"{{"metadata":{{"maps":"{padding}"}},"traceEvents":[]}}"#);
    let other = format!(r#"{{"metadata":{{"maps":"{padding}"}},"results":[]}}"#);
    let tree = vec![
        file("a.json", &trace),
        file("b.json", other),
        file("c.json.gz", gzip(trace.as_bytes())),
    ];
    assert_eq!(paths_in(&tree), ["a.json", "c.json.gz"]);
}
