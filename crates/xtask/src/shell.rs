//! Running other programs.

use std::{
    env,
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::site;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in crates/")
}

/// Where results are left.
pub fn target(name: &str) -> PathBuf {
    root().join("target").join(name)
}

pub fn locate(program: impl AsRef<OsStr>) -> Option<PathBuf> {
    which::which_in(program, Some(site::search_path()), root()).ok()
}

/// Runs in the repository's root, and finds the tools that were installed for it.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(locate(&program).unwrap_or_else(|| program.as_ref().into()));
    command
        .current_dir(root())
        .env("PATH", site::search_path())
        .env("CARGO_TARGET_DIR", target(""));
    // Cargo sets these for this program. Build scripts that read them would run again and again.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            command.env_remove(name);
        }
    }
    command
}

/// A command whose arguments have no spaces in them.
pub fn words(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = command(words.next().unwrap_or_default());
    command.args(words);
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).file_stem().unwrap_or_default();
    let parts = [program].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy);
    let line = parts.collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot run `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

pub fn announce(step: &str) {
    eprintln!("\n==> {step}");
}

pub fn empty_folder(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)
}
