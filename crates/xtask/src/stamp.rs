//! Skips a build step whose inputs are as they were. Trunk, wasm-opt and tsc never do by themselves.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

use anyhow::Result;
use walkdir::WalkDir;

use crate::{
    shell::{root, target},
    site::version_of,
};

/// What every wasm build reads: the libraries under it, its settings, and these steps themselves.
const SHARED_INPUTS: &str = "Cargo.toml Cargo.lock .cargo crates/xtask \
    crates/core crates/photo crates/pixels crates/session";

/// Runs `build`, unless `target/OUTPUT` was made from the same `inputs` by the same tools.
pub fn unless_current(
    output: &str,
    inputs: &str,
    build: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    ["rustc", "wasm-bindgen", "wasm-opt"].map(version_of).hash(&mut hasher);
    std::env::var_os("RUSTFLAGS").hash(&mut hasher);
    for input in SHARED_INPUTS.split_whitespace().chain(inputs.split_whitespace()) {
        hash_tree(&root().join(input), &mut hasher)?;
    }
    let (file, stamp) = (target(&format!("{output}.stamp")), format!("{:x}", hasher.finish()));
    if target(output).exists() && fs::read_to_string(&file).is_ok_and(|old| old == stamp) {
        eprintln!("target/{output} is up to date");
        return Ok(());
    }
    // A build that fails halfway must not pass for the earlier one.
    fs::create_dir_all(target(""))?;
    fs::write(&file, "")?;
    build()?;
    Ok(fs::write(file, stamp)?)
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> Result<()> {
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != "tests") {
        let entry = entry?;
        if entry.file_type().is_file() {
            (entry.path(), fs::read(entry.path())?).hash(hasher);
        }
    }
    Ok(())
}
