//! Times Stillframe beside its peers. The suites are in `bench/suites/`.

use anyhow::Result;

use crate::{
    build,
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

/// The peers are pinned in `package.json`. A lock file would hold their programs for one platform.
fn install_peers() -> Result<()> {
    let mut install = words("npm install --no-package-lock --ignore-scripts --no-audit --no-fund");
    run(install.current_dir(root().join("bench")))
}
