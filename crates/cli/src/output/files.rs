//! Files and folders that are written whole or not at all, even on Ctrl-C.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{self, Path, PathBuf},
    process,
    sync::{Mutex, Once},
};

use anyhow::{Context, Result, bail};

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// The folder of the draft that is being written.
static DRAFT_FOLDER: Mutex<Option<PathBuf>> = Mutex::new(None);

/// A device or a pipe, such as `/dev/stdout`. To write to one replaces nothing.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Replaces an existing file only with `force`.
pub fn save(
    path: &Path,
    force: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    if !force && path.exists() && !is_special(path) {
        bail!("{} already exists. Choose another name, or pass --force.", path.display());
    }
    let fill = |file: &Path| {
        let mut out = BufWriter::new(File::create(file)?);
        write(&mut out)?;
        Ok(out.flush()?)
    };
    let saved = match is_special(path) {
        true => fill(path),
        false => through_draft(path, |draft, target| {
            fill(draft)?;
            let draft = tempfile::TempPath::try_from_path(draft)?;
            Ok(if force { draft.persist(target) } else { draft.persist_noclobber(target) }?)
        }),
    };
    saved.with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces nothing but an empty folder.
pub fn save_folder(folder: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let is_empty = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    if !is_empty && folder.symlink_metadata().is_ok() {
        bail!("{} already exists. Choose another name, or remove it.", folder.display());
    }
    let saved = through_draft(folder, |draft, target| {
        fill(draft)?;
        if is_empty {
            fs::remove_dir(target)?;
        }
        Ok(fs::rename(draft, target)?)
    });
    saved.with_context(|| format!("cannot write {}", folder.display()))
}

/// `work` makes the draft and moves it to the target. The draft is in a temporary folder, as what
/// is made inside one gets the user's usual permissions.
fn through_draft(target: &Path, work: impl FnOnce(&Path, &Path) -> Result<()>) -> Result<()> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| _ = ctrlc::set_handler(remove_draft_and_exit));

    // A link is followed, and not replaced.
    let target = target.canonicalize().or_else(|_| path::absolute(target))?;
    let folder = {
        let mut known = DRAFT_FOLDER.lock().unwrap();
        let folder = tempfile::tempdir_in(target.parent().unwrap_or(&target))
            .map_err(|error| io::Error::from(error.kind()))?;
        *known = Some(folder.path().into());
        folder
    };
    let result = work(&folder.path().join("draft"), &target);
    let mut known = DRAFT_FOLDER.lock().unwrap();
    drop(folder);
    *known = None;
    result
}

/// It keeps the lock to the end, so that the writer does not go on to report a failure.
fn remove_draft_and_exit() {
    let known = DRAFT_FOLDER.lock().unwrap();
    if let Some(folder) = &*known {
        // Under another name, the writer can add nothing to it while it is removed.
        fs::rename(folder.join("draft"), folder.join("removed")).ok();
        fs::remove_dir_all(folder).ok();
    }
    process::exit(INTERRUPTED);
}
