//! The findings' fixes as diffs. They quote the tests' code, which can hold what a test types, so
//! they go into a report that is shared only when asked for.

use std::{collections::HashMap, path::Path};

use super::{results::Results, tests::Tests};
use crate::source::Patch;

#[derive(Default)]
pub struct Diffs {
    /// A note and a diff, by the finding's id.
    pub by_finding: HashMap<String, (&'static str, String)>,
    /// Those of all findings that are not accepted.
    pub whole: String,
}

impl Diffs {
    pub fn of(results: &Results, root: &Path) -> Self {
        let (mut patch, tests) = (Patch::of_files_under(root), Tests::of(results));
        let counted = tests.findings().map(|it| it.finding).filter(|finding| finding.counts());
        let by_finding =
            counted.filter_map(|it| Some((it.id.clone(), patch.add(it.race.as_ref()?)?)));
        Self { by_finding: by_finding.collect(), whole: patch.whole() }
    }

    pub fn share_with(&self, results: &mut Results) {
        let sessions = results.sessions.iter_mut();
        for finding in sessions.flat_map(|it| it.failure.iter_mut().chain(&mut it.latent)) {
            if let Some((fix, (note, diff))) =
                finding.fix.as_mut().zip(self.by_finding.get(&finding.id))
            {
                (fix.note, fix.diff) = ((*note).into(), Some(diff.clone()));
            }
        }
    }
}
