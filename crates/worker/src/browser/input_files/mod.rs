//! Dropped and served files. A read costs about a millisecond however small it is, so small ones
//! are served from larger pieces.

mod batch;
mod open_file;
mod program;

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    io,
    rc::Rc,
};

use stillframe_core::frames::ByteCache;
use stillframe_messages::InputFile;
use stillframe_session::{Files, Reader, RecordingPath, Session, open};
use wasm_bindgen_futures::spawn_local;

use self::{
    batch::{AHEAD_BYTES, Batch},
    open_file::OpenFile,
};
use super::files::{Stretch, missing};

const KEPT_BYTES: usize = 16 << 20;
const AHEAD_FILES: usize = 256;

pub struct InputFiles {
    by_path: HashMap<String, OpenFile>,
    /// The files of each prefetch that is under way, or has failed.
    asked: Rc<RefCell<HashSet<usize>>>,
}

impl InputFiles {
    pub fn new(files: Vec<InputFile>) -> Self {
        let pieces = Rc::new(RefCell::new(ByteCache::new(KEPT_BYTES)));
        let open = |(number, file): (usize, InputFile)| {
            (file.path.clone(), OpenFile { number, file: file.into(), pieces: pieces.clone() })
        };
        Self { by_path: files.into_iter().enumerate().map(open).collect(), asked: Rc::default() }
    }

    pub fn session(
        self: &Rc<Self>,
        recording: &RecordingPath,
        page: Option<usize>,
    ) -> Result<Session, String> {
        open(&(self.clone() as Rc<dyn Files>), recording, page).map_err(|error| error.to_string())
    }

    pub fn listed(&self) -> Vec<InputFile> {
        self.by_path.values().map(|open| InputFile::clone(&open.file)).collect()
    }

    fn named(&self, paths: impl Iterator<Item = String>) -> impl Iterator<Item = &OpenFile> {
        paths.take(AHEAD_FILES).filter_map(|path| self.by_path.get(&path))
    }

    /// Has the first of these at hand by the time that they are read, without waiting for them.
    pub fn prefetch(&self, paths: impl Iterator<Item = String>) {
        let files = Vec::from_iter(self.named(paths));
        let is_due = |file: &&OpenFile| {
            file.lacks_start(u64::MAX) && !self.asked.borrow().contains(&file.number)
        };
        let at_hand = files.iter().take_while(|file| !is_due(file));
        let (count, bytes) = at_hand.fold((0, 0), |sum, file| (sum.0 + 1, sum.1 + file.size()));
        // A request for less would cost as much.
        if count == files.len() || count > AHEAD_FILES / 4 || bytes > AHEAD_BYTES * 2 {
            return;
        }
        let batch = Batch::of(files.into_iter().filter(is_due), u64::MAX);
        let numbers = batch.numbers();
        self.asked.borrow_mut().extend(&numbers);
        let asked = self.asked.clone();
        spawn_local(async move {
            if batch.read().await.is_ok() {
                asked.borrow_mut().retain(|number| !numbers.contains(number));
            }
        });
    }
}

impl Files for InputFiles {
    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.by_path.keys().cloned().collect())
    }

    fn contains(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }

    fn open(&self, path: &str) -> io::Result<Reader> {
        let file = self.by_path.get(path).ok_or_else(missing)?;
        Ok(Stretch::reader(file.clone(), 0, file.size()))
    }

    fn read_ahead(&self, paths: &mut dyn Iterator<Item = String>, bytes: u64) {
        let mut files = self.named(paths).peekable();
        if files.peek().is_some_and(|first| first.lacks_start(bytes)) {
            Batch::of(files.filter(|file| file.lacks_start(bytes)), bytes).read_now().ok();
        }
    }

    fn modified(&self, path: &str) -> Option<f64> {
        self.by_path.get(path)?.file.modified
    }
}
