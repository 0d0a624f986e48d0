use std::{cell::Cell, io, rc::Rc};

use stillframe_core::timeline::ImageId;
use stillframe_session::{
    Files, Memory, Reader, Record, RecordingPath, Session, Shape, discover, open,
};

use crate::support::*;

#[test]
fn a_zip_packed_again_reads_the_same() {
    let tree = tree_with(&fixture_text());
    let litter =
        vec![file("a/", ""), file("__MACOSX/a/._session.jsonl", "x"), file("a/.DS_Store", "x")];
    let windows = under("a/b/", &tree)
        .iter()
        .map(|(path, bytes)| file(&path.replace('/', "\\"), bytes))
        .collect();
    for packing in PACKINGS {
        let nested = vec![file("run/inner.zip", zip(&tree, packing))];
        for tree in [
            &tree,
            &[litter.clone(), under("a/", &tree)].concat(),
            &under("./", &tree),
            &windows,
            &nested,
        ] {
            let session = open_bytes(zip(tree, packing)).unwrap();
            assert_eq!(session.timeline(), fixture().timeline());
            assert_eq!(session.images().bytes(ImageId(2)), fixture().images().bytes(ImageId(2)));
        }
    }
}

#[test]
fn a_zip_cut_off_anywhere_gives_what_it_holds_and_says_so() {
    let tree = tree_with(&fixture_text());
    for whole in PACKINGS.map(|packing| zip(&tree, packing)).into_iter().chain([saved(&fixture())])
    {
        let mut most = (0, 0);
        for length in (4..whole.len()).step_by(7) {
            let session = match open_bytes(&whole[..length]) {
                Ok(session) => session,
                refused => {
                    assert_eq!(most, (0, 0), "a shorter part opened");
                    assert_refused(refused, &["cut off"]);
                    continue;
                }
            };
            assert!(warnings(&session).contains("cut off"));
            let images = session.images();
            let present: Vec<_> =
                (0..images.count()).map(ImageId).filter(|&id| !images.is_missing(id)).collect();
            assert!(present.iter().all(|&id| images.bytes(id) == fixture().images().bytes(id)));
            let held = (session.timeline().frames.len(), present.len());
            assert!(held >= most);
            most = held;
        }
        assert_eq!(most, (3, 3));
    }
}

#[test]
fn a_cut_that_loses_the_lines_leaves_the_images() {
    let mut tree = tree_with(&fixture_text());
    tree.rotate_left(1);
    let whole = zip(&tree, PACKINGS[0]);
    let cut = whole.windows(13).position(|name| name == b"session.jsonl").unwrap();
    let session = open_bytes(&whole[..cut]).unwrap();
    assert_eq!(session.timeline().frames.len(), 3);
    assert!(
        warnings(&session).contains("session.jsonl is missing")
            && warnings(&session).contains("cut off")
    );
}

#[test]
fn a_cut_zip_of_zips_is_not_taken_for_its_last_whole_one() {
    let inner = saved(&fixture());
    let outer =
        zip(&["a", "b", "c"].map(|name| file(&format!("{name}.zip"), &inner)).into(), PACKINGS[2]);
    let files = memory(&vec![file("all", &outer[..inner.len() * 3 - 300])]);
    let recordings = discover(&files).unwrap();
    let is_cut = |recording| warnings(&open(&files, recording, None).unwrap()).contains("cut off");
    assert_eq!(recordings.iter().map(is_cut).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn a_damaged_image_is_reported_and_not_decoded() {
    let mut bytes = zip(&tree_with(&fixture_text()), PACKINGS[0]);
    let pixels = bytes.windows(4).position(|chunk| chunk == b"IDAT").unwrap() + 8;
    bytes[pixels] ^= 1;
    let images = open_bytes(bytes).unwrap().images();
    let faults: Vec<_> = (0..3).filter_map(|id| images.bytes(ImageId(id)).err()).collect();
    assert!(matches!(&faults[..], [only] if only.contains("damaged")), "{faults:?}");
}

/// In a browser each read may be a request.
struct Counted<T>(T, Rc<Cell<usize>>);

impl Files for Counted<Rc<dyn Files>> {
    fn list(&self) -> io::Result<Vec<String>> {
        self.0.list()
    }

    fn contains(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    fn open(&self, path: &str) -> io::Result<Reader> {
        Ok(Box::new(Counted(self.0.open(path)?, self.1.clone())))
    }
}

impl io::Read for Counted<Reader> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.set(self.1.get() + 1);
        self.0.read(buffer)
    }
}

impl io::Seek for Counted<Reader> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn opening_takes_a_few_reads_and_an_image_one() {
    let images = Rc::new(Memory::default());
    let mut session = Session::new(images.clone());
    session.push(serde_json::from_str(HEADER).unwrap()).unwrap();
    for n in 0..3000_u32 {
        session
            .push(Record::frame(n.into(), images.add_image(&n.to_le_bytes().repeat(99))))
            .unwrap();
    }
    let reads = Rc::new(Cell::new(0));
    let files: Rc<dyn Files> =
        Rc::new(Counted(memory(&vec![file("a", saved(&session))]), reads.clone()));
    let session = open(&files, &RecordingPath::new("a", Shape::File), None).unwrap();
    assert!(reads.take() <= 6);
    assert_eq!(session.images().bytes(ImageId(1234)).unwrap()[..4], 1234_u32.to_le_bytes());
    assert_eq!(reads.get(), 1);
}
