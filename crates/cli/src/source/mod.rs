//! Fixes as diffs of the test's own source, where that is at hand.

mod files;
mod mend;
mod outline;

use std::{collections::BTreeMap, path::Path};

use similar::TextDiff;
use stillframe_core::{diagnose::Driver, races::Race, text::code::playwright::note};

use self::{
    files::Files,
    mend::{Edit, Mender, Part},
};

/// Gathers the fixes of many races into one change.
pub struct Patch {
    files: Files,
    edits: Vec<Edit>,
}

impl Patch {
    pub fn of_files_under(root: &Path) -> Self {
        Self { files: Files::under(root), edits: Vec::new() }
    }

    /// Gives a note on this race's fix, and its own diff. Where an earlier fix has changed the same
    /// lines, that one stays.
    pub fn add(&mut self, race: &Race) -> Option<(&'static str, String)> {
        if race.driver != Driver::Playwright {
            return None;
        }
        let is_taken =
            |name: &str| self.edits.iter().any(|it| it.text.contains(&format!("const {name} ")));
        let mender = Mender { files: &self.files, race };
        let (remedy, mut edits) = mender.edits(&is_taken)?;
        let told = (note(remedy), diff(&edits));
        let clashes = |edit: &Edit, old: &Edit| {
            let overlaps = edit.place.start < old.place.end && old.place.start < edit.place.end;
            edit.file.path == old.file.path
                && (overlaps || (&edit.place, edit.part) == (&old.place, old.part))
        };
        edits.retain(|edit| {
            edit.part != Part::Import || !self.edits.iter().any(|old| clashes(edit, old))
        });
        if !edits.iter().any(|edit| self.edits.iter().any(|old| clashes(edit, old))) {
            self.edits.extend(edits);
        }
        Some(told)
    }

    /// For `git apply` or `patch -p1`, in the root.
    pub fn whole(&self) -> String {
        diff(&self.edits)
    }
}

fn diff(edits: &[Edit]) -> String {
    let mut by_file = BTreeMap::<&str, Vec<&Edit>>::new();
    edits.iter().for_each(|edit| by_file.entry(&edit.file.path).or_default().push(edit));
    let of_file = |(path, mut edits): (&str, Vec<&Edit>)| {
        let old = &edits[0].file.outline.text;
        let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
        edits.sort_by_key(|edit| (edit.place.start, edit.part, edit.place.end));
        let (mut new, mut copied) = (String::new(), 0);
        for edit in edits {
            new += &old[copied..edit.place.start];
            new += &edit.text.replace("\r\n", "\n").replace('\n', newline);
            copied = edit.place.end;
        }
        new += &old[copied..];
        let lines = TextDiff::from_lines(old.as_str(), new.as_str());
        lines
            .unified_diff()
            .context_radius(1)
            .header(&format!("a/{path}"), &format!("b/{path}"))
            .to_string()
    };
    by_file.into_iter().map(of_file).collect()
}
