use std::{fs, path::Path};

use tempfile::tempdir;

use crate::support::{Finished, corpus, finish, stillframe};

fn run(folder: &Path, args: &[&str]) -> Finished {
    finish(stillframe().current_dir(folder).args(args))
}

#[test]
fn a_session_replays_the_same_as_a_zip_and_as_a_folder() {
    let (top, original) = (tempdir().unwrap(), corpus().join("waits/staged-load"));
    let original = original.to_str().unwrap();
    assert_eq!(run(top.path(), &["convert", original, "a.zip", "--json"]).json()["frames"], 4);
    assert_eq!(run(top.path(), &["convert", "a.zip", "b"]).code, 0);
    let waits = |path| run(top.path(), &["replay", path, "--json"]).json()["waits"].clone();
    assert_eq!([waits("a.zip"), waits("b")], [waits(original), waits(original)]);
}

#[test]
fn a_frame_comes_out_of_tiles_as_the_png_that_went_in() {
    let (top, original) = (tempdir().unwrap(), corpus().join("waits/staged-load"));
    let lines = |folder: &Path| fs::read_to_string(folder.join("session.jsonl")).unwrap();
    let frames = |folder: &Path| -> Vec<(String, String)> {
        let records = lines(folder);
        let records = records.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
        let frame = |it: serde_json::Value| {
            Some((it["t"].to_string(), folder.join(it["image"].as_str()?).display().to_string()))
        };
        records.filter_map(frame).collect()
    };
    run(top.path(), &["convert", original.to_str().unwrap(), "tiles"]);
    run(top.path(), &["convert", "tiles", "whole", "--png"]);
    let tiles = frames(&top.path().join("tiles"));
    let whole = frames(&top.path().join("whole"));
    assert_eq!(whole.len(), 4);
    for ((t, expected), (_, png)) in frames(&original).iter().zip(&whole) {
        assert_eq!(run(top.path(), &["frame", "tiles", "a.png", "--at", t, "--force"]).code, 0);
        for image in ["a.png", png] {
            assert_eq!(
                run(top.path(), &["diff", image, expected, "--threshold", "0", "--include-aa"])
                    .code,
                0
            );
        }
    }
    assert!(run(top.path(), &["diff", &tiles[0].1, "a.png"]).stderr.contains("stillframe frame"));
    assert!(
        run(top.path(), &["frame", "tiles", "b.png", "--at", "1e9"])
            .stderr
            .contains("must be from 0 to")
    );
}

#[test]
fn nothing_is_replaced_unasked_or_left_half_written() {
    let (top, images) = (tempdir().unwrap(), corpus().join("waits/staged-load/frames"));
    let convert =
        |args: &[&str]| run(top.path(), &[&["convert", images.to_str().unwrap()], args].concat());
    fs::write(top.path().join("a.zip"), "mine").unwrap();
    assert_eq!(
        [convert(&["a.zip"]).code, convert(&["."]).code, convert(&[".", "--force"]).code],
        [2; 3]
    );
    assert_eq!(run(top.path(), &["convert", "a.zip", "b"]).code, 2);
    assert_eq!(fs::read(top.path().join("a.zip")).unwrap(), b"mine");
    assert!(convert(&["a.zip", "--force"]).stdout.contains("4 frame"));
    assert_eq!(fs::read_dir(top.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn an_interrupted_conversion_leaves_nothing() {
    use std::{process::Command, thread};

    let top = tempdir().unwrap();
    let (from, to) = (top.path().join("from"), top.path().join("to"));
    [&from, &to].iter().try_for_each(fs::create_dir).unwrap();
    let image = fs::read(corpus().join("cache/identical.cached.png")).unwrap();
    for number in 0..2000_u32 {
        let distinct = [&image[..], &number.to_le_bytes()].concat();
        fs::write(from.join(format!("{number}.png")), distinct).unwrap();
    }
    let mut converting =
        stillframe().arg("convert").arg(&from).arg(to.join("copy")).spawn().unwrap();
    let script = r#"until ls "$0"/.tmp*/draft; do kill -0 "$1" || exit; done; kill -INT "$1""#;
    let mut interrupter = Command::new("sh");
    interrupter.args(["-c", script]).arg(&to).arg(converting.id().to_string());
    let interrupter = thread::spawn(move || interrupter.output());
    assert_eq!(converting.wait().unwrap().code(), Some(130));
    interrupter.join().unwrap().unwrap();
    assert_eq!(fs::read_dir(to).unwrap().count(), 0);
}

/// Files past a limit, opened with 1 GB of address space and 20 s of processor time.
#[cfg(target_os = "linux")]
#[test]
fn bombs_are_refused_under_a_cap() {
    use std::{io::Write, process::Command};

    use flate2::{Compression, write::GzEncoder};

    let top = tempdir().unwrap();
    let sparse = |name: &str, start: &str, length: u64| {
        let mut file = fs::File::create(top.path().join(name)).unwrap();
        file.write_all(start.as_bytes()).unwrap();
        file.set_len(length).unwrap();
    };
    let gzip = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let gzip_bomb = |name: &str, start: &str, fill: u8| {
        let bytes = [gzip(start.as_bytes()), gzip(&vec![fill; 4 << 20]).repeat(1000)].concat();
        fs::write(top.path().join(name), bytes).unwrap();
    };
    sparse("line.jsonl", "{", 200 << 20);
    sparse("huge.jsonl", "{", 20 << 30);
    sparse("line.trace", "{\"type\":\"context-options\"}\n", 3 << 30);
    gzip_bomb("string.gz", r#"{"traceEvents":[{"name":""#, b'a');
    gzip_bomb("depth.gz", r#"{"traceEvents":[{"args":"#, b'[');
    gzip_bomb("metadata.gz", r#"{"metadata":""#, b'a');
    // A small zip whose directory says that its one file unpacks to 4 GB.
    let session = corpus().join("waits/no-change");
    run(top.path(), &["convert", session.to_str().unwrap(), "bomb.zip"]);
    let mut zip = fs::read(top.path().join("bomb.zip")).unwrap();
    let size = zip.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap() + 24;
    zip[size..size + 4].fill(0xF0);
    fs::write(top.path().join("bomb.zip"), zip).unwrap();

    for name in [
        "line.jsonl",
        "huge.jsonl",
        "line.trace",
        "string.gz",
        "depth.gz",
        "metadata.gz",
        "bomb.zip",
    ] {
        let capped = r#"ulimit -v 1000000 && ulimit -t 20 && exec "$0" convert "$1" out"#;
        let program = env!("CARGO_BIN_EXE_stillframe");
        let found =
            finish(Command::new("sh").current_dir(top.path()).args(["-c", capped, program, name]));
        assert!(
            found.code == 2 && found.stderr.contains(name) && found.stderr.contains("limit of"),
            "{found:?}"
        );
    }
}
