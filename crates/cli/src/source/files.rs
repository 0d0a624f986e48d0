//! Finds the file that a recorded `file:line` means.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use ignore::WalkBuilder;
use stillframe_core::{races::Step, step::file_and_line};

use super::outline::{Call, Outline};

/// A check that is run in a home folder must not search all of it.
const MOST_ENTRIES: usize = 100_000;
const LARGEST_BYTES: u64 = 4 << 20;

pub struct File {
    /// From the root, with forward slashes.
    pub path: String,
    pub outline: Outline,
}

/// A recording names files, but only those found under the root are ever read.
pub struct Files {
    root: PathBuf,
    paths: OnceCell<Vec<PathBuf>>,
    read: RefCell<HashMap<PathBuf, Option<Rc<File>>>>,
}

impl Files {
    pub fn under(root: &Path) -> Self {
        Self { root: root.into(), paths: OnceCell::new(), read: RefCell::default() }
    }

    /// The one file of that name in which the line has a call that `fits`. A trace keeps no folders.
    pub fn with_call(
        &self,
        location: &str,
        fits: impl Fn(&Call) -> bool,
    ) -> Option<(Rc<File>, usize)> {
        let (name, line) = file_and_line(location);
        let named = self.paths().iter().filter(|path| path.ends_with(name));
        let mut found = named.filter_map(|path| {
            let file = self.read(path)?;
            let at = file.outline.calls_on(line?).find(|call| fits(call))?.name_at;
            Some((file, at))
        });
        found.next().filter(|_| found.next().is_none())
    }

    /// The call that made a step. There is none where the file has been edited since.
    pub fn call_of(&self, step: &Step) -> Option<(Rc<File>, usize)> {
        self.with_call(step.id.location.as_ref()?, |call| {
            is_method_of(&step.id.command, &call.name)
        })
    }

    fn paths(&self) -> &[PathBuf] {
        self.paths.get_or_init(|| {
            let mut walk = WalkBuilder::new(&self.root);
            let entries = walk.filter_entry(|entry| entry.file_name() != "node_modules").build();
            let files = entries
                .take(MOST_ENTRIES)
                .flatten()
                .filter(|it| it.file_type().is_some_and(|it| it.is_file()));
            files.map(ignore::DirEntry::into_path).collect()
        })
    }

    fn read(&self, path: &Path) -> Option<Rc<File>> {
        let read = || {
            path.metadata().ok().filter(|it| it.len() <= LARGEST_BYTES)?;
            let outline = Outline::new(path, fs::read_to_string(path).ok()?)?;
            let parts = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str());
            Some(Rc::new(File { path: parts.collect::<Option<Vec<_>>>()?.join("/"), outline }))
        };
        self.read.borrow_mut().entry(path.into()).or_insert_with(read).clone()
    }
}

/// A session has one command for several of Playwright's methods.
fn is_method_of(command: &str, method: &str) -> bool {
    let others: &[&str] = match command {
        "sleep" => &["waitForTimeout"],
        "type" => &["fill", "clear", "pressSequentially", "insertText"],
        "pressKeys" => &["press"],
        "doubleClick" => &["dblclick", "click"],
        "rightClick" | "middleClick" => &["click"],
        "hover" => &["move"],
        "scroll" => &["wheel", "scrollIntoViewIfNeeded"],
        "keyDown" | "mouseDown" => &["down"],
        "keyUp" | "mouseUp" => &["up"],
        "check" | "uncheck" => &["setChecked"],
        "dragAndDrop" => &["dragTo"],
        "count" => &["all"],
        "query" => &["$", "$$", "elementHandles"],
        "evaluateAll" => &["allTextContents", "allInnerTexts", "$$eval"],
        "evaluate" => &["evaluateHandle", "$eval"],
        "waitFor" => &["waitForSelector"],
        "waitForNavigation" => &["waitForURL"],
        "waitForEvent" => &["waitForResponse", "waitForRequest"],
        "expect" => return method.starts_with("to"),
        _ => &[],
    };
    method == command.trim_start_matches("not.") || others.contains(&method)
}
