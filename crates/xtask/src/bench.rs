//! Times Stillframe beside its peers. The suites are in `bench/suites/`.

use anyhow::Result;

use crate::{
    build, setup,
    shell::{announce, root, run, words},
};

/// With no names, every suite runs.
pub fn run_suites(names: &[String]) -> Result<()> {
    build::everything()?;
    install_peers()?;
    announce("Timing");
    let mut bench = words("node --import tsx bench/main.ts");
    run(bench.args(names).env("STILLFRAME_BIN", build::program_path()))
}

/// Needs the npm package built.
pub fn typecheck() -> Result<()> {
    install_peers()?;
    run(&mut words("npx --no -- tsc --project bench"))
}

fn install_peers() -> Result<()> {
    setup::npm_packages(&root().join("bench"))
}
