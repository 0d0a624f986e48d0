//! A folder of learned waits, with a file for each test.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use stillframe_core::{
    memory::{Memory, file_name},
    settings::Rule,
    step::test_name,
    timeline::Timeline,
};

use crate::output::log;

pub fn file_for(folder: &Path, timeline: &Timeline) -> PathBuf {
    folder.join(file_name(&test_name(timeline), timeline.page.unwrap_or(1)))
}

/// `None` for a test that has none yet.
pub fn read(file: &Path) -> Result<Option<Memory>> {
    let memory = match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.map_err(anyhow::Error::from).and_then(|text| Ok(Memory::from_text(&text)?)),
    };
    memory.map(Some).with_context(|| {
        format!("cannot use {}. Delete it to learn that test anew", file.display())
    })
}

#[derive(clap::Args)]
pub struct Learned {
    /// Let steady use what `stillframe learn` wrote there
    #[arg(long = "learned", value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Learned {
    /// To give it is to ask for the rule that can use it.
    pub fn rule(&self) -> Option<Rule> {
        self.folder.as_ref().map(|_| Rule::Steady)
    }

    pub fn memory_for(&self, timeline: &Timeline) -> Result<Option<Arc<Memory>>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        ensure!(folder.is_dir(), "--learned {} is not a folder.", folder.display());
        let memory = read(&file_for(folder, timeline))?;
        if memory.is_none() {
            log(&format!(
                "stillframe: nothing is learned of \"{}\" in {}.",
                test_name(timeline),
                folder.display()
            ));
        }
        Ok(memory.map(Arc::new))
    }
}
