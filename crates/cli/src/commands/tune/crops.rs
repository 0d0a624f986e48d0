//! Pictures of what came late, as a terminal cannot show them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use stillframe_core::{frames::FrameSource, text::code::Snippet};
use stillframe_session::Found;

use crate::output;

/// For each snippet, the file of its crop.
pub fn save(
    runs: &[Found],
    snippets: &[Snippet],
    folder: Option<&Path>,
    force: bool,
) -> Result<Vec<Option<PathBuf>>> {
    let mut numbers = 1..;
    let save = |snippet: &Snippet| {
        let Some((crop, folder)) = snippet.crop.zip(folder) else { return Ok(None) };
        let whole = runs[crop.run].open(None)?.images().load(crop.image).ok();
        let Some(image) = whole.and_then(|whole| crop.cut_from(&whole)) else { return Ok(None) };
        let path = folder.join(format!("late-{}.png", numbers.next().unwrap_or(0)));
        fs::create_dir_all(folder).with_context(|| format!("cannot write {}", path.display()))?;
        output::save(&path, force, |file| Ok(file.write_all(&image.encode_png())?))?;
        Ok(Some(path))
    };
    snippets.iter().map(save).collect()
}
