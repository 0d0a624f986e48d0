use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    rc::Rc,
};

use flate2::{Compression, Crc, write::DeflateEncoder};
use serde_json::Value;
use stillframe_core::{geometry::Size, pixels::Image};
use stillframe_session::{Disk, Error, Files, Memory, Session, discover, open, open_path};

pub type Tree = Vec<(String, Vec<u8>)>;

pub const HEADER: &str =
    r#"{"type":"session","version":1,"name":"n","os":"linux","resolution":[16,8]}"#;

/// With every record and field that version 2 added. Its image is one of version 1's.
pub const VERSION_2: &str = include_str!("../fixtures/version-2.jsonl");

/// A session with every record and field of version 1.
pub fn fixture_path() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/version-1")
}

pub fn fixture() -> Session {
    open_path(&fixture_path()).unwrap()
}

pub fn fixture_text() -> String {
    fs::read_to_string(fixture_path().join("session.jsonl")).unwrap()
}

/// The fixture's images, after a `session.jsonl` with this text.
pub fn tree_with(text: &str) -> Tree {
    let disk = Disk::new(fixture_path());
    let images = disk.list().unwrap().into_iter().filter(|path| path.ends_with(".png"));
    let mut images: Tree = images.map(|path| (path.clone(), disk.read(&path).unwrap())).collect();
    images.sort();
    [vec![file("session.jsonl", text)], images].concat()
}

pub fn file(path: &str, bytes: impl AsRef<[u8]>) -> (String, Vec<u8>) {
    (path.into(), bytes.as_ref().into())
}

pub fn under(folder: &str, tree: &Tree) -> Tree {
    tree.iter().map(|(path, bytes)| file(&format!("{folder}{path}"), bytes)).collect()
}

pub fn memory(tree: &Tree) -> Rc<dyn Files> {
    let files = Memory::default();
    tree.iter().for_each(|(path, bytes)| files.insert(path, bytes));
    Rc::new(files)
}

pub fn open_tree(tree: &Tree) -> Result<Session, Error> {
    let files = memory(tree);
    let found = discover(&files)?;
    assert_eq!(found.len(), 1, "{found:?}");
    open(&files, &found[0], None)
}

/// Under a name that tells nothing.
pub fn open_bytes(bytes: impl AsRef<[u8]>) -> Result<Session, Error> {
    open_tree(&vec![file("input", bytes)])
}

#[track_caller]
pub fn assert_refused(result: Result<Session, Error>, parts: &[&str]) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

pub fn warnings(session: &Session) -> String {
    session.timeline().warnings.iter().map(|warning| format!("{}\n", warning.message)).collect()
}

pub fn text_of(session: &Session) -> String {
    session.records().iter().map(|record| record.to_line()).collect()
}

pub fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

pub fn png(width: u32, height: u32, grey: u8) -> Vec<u8> {
    let pixels = [grey, grey, grey, 255].repeat((width * height) as usize);
    Image::from_rgba(Size::new(width, height), pixels).unwrap().encode_png()
}

pub fn saved(session: &Session) -> Vec<u8> {
    let mut zip = Vec::new();
    session.write_zip(&mut zip, stillframe_session::Storage::Whole).unwrap();
    zip
}

/// The ways in which tools write a zip.
#[derive(Clone, Copy, Debug)]
pub struct Packing {
    pub deflated: bool,
    /// Each file's sizes follow it.
    pub streamed: bool,
}

pub const PACKINGS: [Packing; 4] = [
    Packing { deflated: false, streamed: false },
    Packing { deflated: true, streamed: false },
    Packing { deflated: false, streamed: true },
    Packing { deflated: true, streamed: true },
];

/// Written by hand, so that names stay as given and the reader is not tested against itself.
pub fn zip(tree: &Tree, Packing { deflated, streamed }: Packing) -> Vec<u8> {
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    let short = |number: usize| (number as u16).to_le_bytes().to_vec();
    let long = |number: usize| (number as u32).to_le_bytes().to_vec();
    for (name, bytes) in tree {
        let data = if deflated { deflate(bytes) } else { bytes.clone() };
        let mut crc = Crc::new();
        crc.update(bytes);
        let sizes = [long(crc.sum() as usize), long(data.len()), long(bytes.len())].concat();
        let start = [
            short(20),
            short(8 * usize::from(streamed)),
            short(8 * usize::from(deflated)),
            long(0),
        ]
        .concat();
        let lengths = [short(name.len()), short(0)].concat();
        let name = name.as_bytes();
        directory.extend(
            [b"PK\x01\x02\x14\0", &start[..], &sizes, &lengths, &[0; 10], &long(body.len()), name]
                .concat(),
        );
        let known: &[u8] = if streamed { &[0; 12] } else { &sizes };
        body.extend([b"PK\x03\x04", &start[..], known, &lengths, name, &data].concat());
        if streamed {
            body.extend([b"PK\x07\x08", &sizes[..]].concat());
        }
    }
    let counts =
        [short(tree.len()), short(tree.len()), long(directory.len()), long(body.len())].concat();
    [&body, &directory, &b"PK\x05\x06\0\0\0\0"[..], &counts, &[0; 2]].concat()
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
