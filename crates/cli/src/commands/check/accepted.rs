//! The findings that a team knows of, and does not want to fail the build.

use std::{collections::BTreeSet, fs, path::Path};

use anyhow::{Context, Result};

use crate::{
    output::{plain, save},
    report::results::{CheckedLookup, CheckedSession},
};

const HEADING: &str =
    "# Findings that `stillframe check --accepted` lets pass. Delete a line once it is mended.";

/// A text file with a finding on each line, so that it can be reviewed and merged.
#[derive(Default)]
pub struct Accepted {
    text: String,
    ids: BTreeSet<String>,
}

fn line(id: &str) -> String {
    plain(id).trim().into()
}

fn lookup_id(test: &str, lookup: &CheckedLookup) -> String {
    format!("risky | {test} | {}", lookup.title())
}

impl Accepted {
    pub fn read(path: &Path, may_be_new: bool) -> Result<Self> {
        let text = match may_be_new && !path.exists() {
            true => format!("{HEADING}\n"),
            false => fs::read_to_string(path).with_context(|| {
                format!("cannot read the accepted findings in {}", path.display())
            })?,
        };
        let ids = text.trim_start_matches('\u{feff}').lines().map(|it| it.trim().into()).collect();
        Ok(Self { text, ids })
    }

    /// Adds every finding that counts to the end of the file, and gives how many were new.
    pub fn add_all(&mut self, sessions: &[CheckedSession], path: &Path) -> Result<usize> {
        let ids = sessions.iter().flat_map(|session| {
            let races = session.findings().filter(|it| it.explained).map(|it| line(&it.id));
            let risky = session.lookups.iter().filter(|lookup| lookup.risky);
            races.chain(risky.map(|lookup| line(&lookup_id(session.test(), lookup))))
        });
        let new: BTreeSet<_> = ids.filter(|id| !self.ids.contains(id)).collect();
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let lines = self.text.lines().chain(new.iter().map(String::as_str));
        self.text = lines.flat_map(|line| [line, newline]).collect();
        save(path, true, |file| Ok(file.write_all(self.text.as_bytes())?))?;
        self.ids.extend(new.iter().cloned());
        Ok(new.len())
    }

    /// Marks what it lets pass, and flags the sessions that have anything else.
    pub fn mark(&self, session: &mut CheckedSession) {
        let test = session.test().to_owned();
        for finding in session.failure.iter_mut().chain(&mut session.latent) {
            finding.accepted = finding.explained && self.ids.contains(&line(&finding.id));
        }
        for lookup in &mut session.lookups {
            lookup.accepted = lookup.risky && self.ids.contains(&line(&lookup_id(&test, lookup)));
        }
        session.flagged = session.findings().any(|it| it.counts())
            || session.lookups.iter().any(|it| it.counts());
    }
}
