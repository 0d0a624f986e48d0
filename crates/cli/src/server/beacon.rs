//! A file that tells this user's recorders where a running inspector is.

use std::{env, fs, io::Write, path::PathBuf, process};

use anyhow::{Context, Result};
use serde_json::json;
use tempfile::NamedTempFile;

/// It holds the token, so only its owner can read it. It is removed when dropped.
pub fn light(publish_address: &str) -> Result<NamedTempFile> {
    let usual = || env::home_dir().map(|home| home.join(".cache/stillframe/inspectors"));
    let folder = env::var_os("STILLFRAME_INSPECTORS").map(PathBuf::from).or_else(usual);
    let folder = folder.context("there is no home folder")?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let mut beacon =
        tempfile::Builder::new().prefix("inspector-").suffix(".json").tempfile_in(folder)?;
    // A killed program leaves its file behind, so recorders first check that the process lives.
    beacon.write_all(
        json!({ "pid": process::id(), "url": publish_address }).to_string().as_bytes(),
    )?;
    Ok(beacon)
}
