//! Writing to the terminal and to files.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use anyhow::{Context, Result, bail};
use serde::Serialize;

/// Text from a recording must not be able to move the cursor or recolour the terminal.
pub fn plain(text: &str) -> String {
    let shown = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(shown).collect()
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)?;
    Ok(())
}

/// Writes a whole file or none, and replaces an existing one only with `force`.
pub fn save(
    path: &Path,
    force: bool,
    write: impl FnOnce(&mut BufWriter<&mut File>) -> Result<()>,
) -> Result<()> {
    if !force && path.exists() {
        bail!("{} already exists. Choose another name, or pass --force.", path.display());
    }
    let attempt = || {
        let folder = std::path::absolute(path)?.with_file_name("");
        // Unlike a plain temporary file, this one gets the user's usual permissions.
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let mut writer = BufWriter::new(draft.as_file_mut());
        write(&mut writer)?;
        writer.flush()?;
        drop(writer);
        if force { draft.persist(path) } else { draft.persist_noclobber(path) }?;
        anyhow::Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}
