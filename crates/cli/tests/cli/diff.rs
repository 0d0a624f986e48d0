use std::{fs, process::Command};

use serde_json::json;
use stillframe_core::{geometry::Rect, pixels::Image};

use crate::support::{corpus, finish, stillframe};

fn diff(a: &str, b: &str) -> Command {
    let mut command = stillframe();
    command.current_dir(corpus().join("cache")).args(["diff", a, b]);
    command
}

fn clock() -> Command {
    diff("identical.cached.png", "clock-changed.current.png")
}

#[test]
fn a_difference_is_counted_and_is_a_finding() {
    let run = finish(clock().arg("--json"));
    assert_eq!((run.code, &run.json()["pixels"]), (1, &json!(142)));
    assert_eq!(run.json()["share"], 142.0 / (1366.0 * 768.0));
    assert!(finish(&mut clock()).stdout.starts_with("142 pixels differ (0.0135 %).\n"));
}

#[test]
fn options_change_what_counts() {
    let ignoring = finish(clock().args(["--ignore", "1100.5,0,9999,50.0"]));
    assert!(
        ignoring.code == 0 && ignoring.stdout.starts_with("No pixel differs outside"),
        "{ignoring:?}"
    );
    let lenient = finish(clock().args(["--threshold", "1"]));
    assert!(lenient.code == 0 && !lenient.stdout.contains("No pixel differs."), "{lenient:?}");
    assert!(
        finish(clock().args(["--threshold", "1", "--json"])).json()["uncounted"].as_u64()
            >= Some(142)
    );
    assert!(finish(clock().args(["--include-aa", "--json"])).json()["pixels"].as_u64() > Some(142));
}

#[test]
fn the_picture_marks_each_counted_pixel_and_replaces_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("diff.png");
    assert_eq!(finish(clock().arg("--output").arg(&path)).code, 1);
    let picture = Image::decode(&fs::read(&path).unwrap()).unwrap();
    assert_eq!(picture.rgba().chunks(4).filter(|pixel| *pixel == [255, 0, 0, 255]).count(), 142);
    assert_eq!(finish(clock().arg("--output").arg(&path)).code, 2);
    assert_eq!(finish(clock().arg("--force").arg("--output").arg(&path)).code, 1);
}

#[test]
fn bad_input_names_the_file_and_the_cause() {
    let cases = [
        ("nowhere.png", "cannot read nowhere.png"),
        ("cases.json", "cases.json: this is not a PNG, JPEG or WebP image"),
    ];
    for (b, words) in cases {
        let run = finish(&mut diff("identical.cached.png", b));
        assert!(run.code == 2 && run.stderr.contains(words), "{run:?}");
    }
    assert!(finish(clock().args(["--threshold", "-1"])).stderr.contains("from 0 to 1"));
}

#[test]
fn images_of_two_sizes_are_compared_where_both_are() {
    let folder = tempfile::tempdir().unwrap();
    let page =
        Image::decode(&fs::read(corpus().join("cache/identical.cached.png")).unwrap()).unwrap();
    let shorter = folder.path().join("shorter.png");
    fs::write(&shorter, page.crop(Rect::new(0, 0, 1366, 600)).unwrap().encode_png()).unwrap();
    let compare = || diff("clock-changed.current.png", shorter.to_str().unwrap());
    let run = finish(compare().arg("--json"));
    assert_eq!((run.code, &run.json()["pixels"]), (1, &json!(142)));
    assert_eq!(run.json()["compared"], json!([1366, 600]));
    assert!(finish(&mut compare()).stdout.contains("1366x768 and 1366x600"));
}
