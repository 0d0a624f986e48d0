//! Release builds.

use std::{env::consts::EXE_SUFFIX, path::PathBuf};

use anyhow::Result;

use crate::{
    npm, setup,
    shell::{announce, command, root, run, target, words},
    site,
    stamp::unless_current,
};

const SITE_INPUTS: &str = "index.html Trunk.toml www crates/inspector crates/messages \
    crates/protocol crates/video crates/vnc crates/worker";

pub fn everything() -> Result<()> {
    let program = program()?;
    npm::build()?;
    npm::add_program(&program)
}

/// Builds the program with the inspector inside, and returns its path.
pub fn program() -> Result<PathBuf> {
    setup::wasm_tools()?;
    setup::trunk()?;
    announce("Building the inspector");
    unless_current("site", SITE_INPUTS, || {
        run(&mut words("cargo fetch"))?;
        run(&mut site::trunk_build(command("trunk"), root(), &target("site"), true))
    })?;
    announce("Building the program");
    run(words("cargo build --release --package stillframe").env("STILLFRAME_SITE", target("site")))?;
    Ok(program_path())
}

pub fn program_path() -> PathBuf {
    target("release").join(format!("stillframe{EXE_SUFFIX}"))
}
