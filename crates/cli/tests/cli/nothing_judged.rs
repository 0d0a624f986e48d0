//! `check` never passes what it did not judge.

use std::{fs, path::Path};

use tempfile::tempdir;

use crate::support::{Finished, check, copy, corpus};

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 1\n";

#[track_caller]
fn assert_not_judged(found: &Finished, cause: &str) {
    let said = format!("{}{}", found.stdout, found.stderr);
    assert!(found.code == 2 && said.contains(cause) && !said.contains("Passed"), "{found:?}");
}

fn with_each_frame(spoil: impl Fn(&Path)) -> Finished {
    let top = tempdir().unwrap();
    copy("hover-tooltip", top.path().join("run"), |text| text);
    assert_eq!(check(top.path(), "run").code, 0);
    let frames: Vec<_> = fs::read_dir(top.path().join("run/frames")).unwrap().collect();
    frames.into_iter().for_each(|frame| spoil(&frame.unwrap().path()));
    check(top.path(), "run")
}

#[test]
fn frames_that_cannot_be_read_are_an_error() {
    assert_not_judged(&with_each_frame(|frame| fs::remove_file(frame).unwrap()), "missing");
    assert_not_judged(&with_each_frame(|frame| fs::write(frame, LFS_POINTER).unwrap()), "Git LFS");
}

#[cfg(unix)]
#[test]
fn frames_that_link_out_of_the_session_are_an_error() {
    let outside = tempdir().unwrap();
    let found = with_each_frame(|frame| {
        let moved = outside.path().join(frame.file_name().unwrap());
        fs::rename(frame, &moved).unwrap();
        std::os::unix::fs::symlink(moved, frame).unwrap();
    });
    assert_not_judged(&found, "link");
}

#[test]
fn recordings_without_steps_are_an_error() {
    let top = tempdir().unwrap();
    copy("hover-tooltip", top.path().join("run"), |text| text.lines().next().unwrap().into());
    assert_not_judged(&check(top.path(), "run"), "othing was judged");
    fs::create_dir(top.path().join("art")).unwrap();
    fs::copy(corpus().join("cache/identical.crop.png"), top.path().join("art/logo.png")).unwrap();
    assert_not_judged(&check(top.path(), "art"), "othing was judged");
}

#[test]
fn a_pass_with_no_wait_that_counts_says_so() {
    let top = tempdir().unwrap();
    copy("hover-tooltip", top.path().into(), |text| {
        text.replace(r#""redraw":true"#, r#""redraw":false"#)
    });
    let found = check(top.path(), ".");
    assert!(found.code == 0 && found.stdout.contains("0 waits, 1 step with no wait"), "{found:?}");
}

#[test]
fn a_shard_counts_beside_images_and_recordings() {
    let top = tempdir().unwrap();
    copy("static-skeleton", top.path().join("early"), |text| text);
    assert_eq!(check(top.path(), "early --json-file all/shard.json --max-early 0").code, 1);
    for name in ["a.png", "b.png"] {
        fs::copy(corpus().join("cache/identical.crop.png"), top.path().join("all").join(name))
            .unwrap();
    }
    assert_eq!(check(top.path(), "all --max-early 0").code, 1);
    copy("hover-tooltip", top.path().join("all/fine"), |text| text);
    let mixed = check(top.path(), "all --json --max-early 0");
    assert_eq!((mixed.code, mixed.json()["totals"]["judged"].as_u64()), (1, Some(2)));
}

#[test]
fn a_shard_that_is_empty_or_cut_off_is_an_error() {
    let top = tempdir().unwrap();
    copy("hover-tooltip", top.path().join("all/fine"), |text| text);
    let whole = check(top.path(), "all --json").stdout;
    for length in [0, 3, whole.len() / 2] {
        fs::write(top.path().join("all/shard.json"), &whole[..length]).unwrap();
        assert_not_judged(&check(top.path(), "all"), "shard.json");
    }
}
