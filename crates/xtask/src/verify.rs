//! Linters and tests.

use std::{env, fs};

use anyhow::{Result, ensure};

use crate::{
    build,
    find::find_chromium,
    npm, setup,
    shell::{announce, root, run, target, words},
    site::WASM_TARGET,
};

const NATIVE_ONLY: &str = "--exclude stillframe --exclude xtask";

pub fn lint() -> Result<()> {
    setup::linters()?;
    setup::wasm_tools()?;
    announce("Linting Rust");
    run(&mut words("cargo fmt --all --check"))?;
    let clippy = "cargo clippy --locked --workspace --all-targets";
    run(&mut words(&format!("{clippy} -- -D warnings")))?;
    run(&mut words(&format!("{clippy} {NATIVE_ONLY} --target {WASM_TARGET} -- -D warnings")))?;

    // This type-checks the package's source, and leaves the types that the rest imports.
    npm::build()?;
    announce("Linting TypeScript");
    run(&mut words("npm run --silent lint"))?;
    run(&mut words("npm run --silent typecheck"))?;
    crate::bench::typecheck()?;
    let compiled = root().join("www/demo/demo.js");
    let committed = fs::read(&compiled)?;
    run(&mut words("npm run --silent demo"))?;
    ensure!(
        fs::read(&compiled)? == committed,
        "www/demo/demo.js was out of date. Commit the new one"
    );
    Ok(())
}

pub fn test() -> Result<()> {
    setup::test_programs()?;
    build::everything()?;
    npm::pack(false)?;
    let mut failed = Vec::new();
    // The ignored tests are those that need data from outside the repository.
    let has_data =
        ["STILLFRAME_CORPUS", "STILLFRAME_PUBLIC"].map(env::var_os).iter().all(Option::is_some);
    let ignored = if has_data { "-- --include-ignored" } else { "" };
    let rust = format!("cargo test --workspace --no-fail-fast {ignored}");
    for (what, line) in [
        ("Rust", &*rust),
        ("the npm package and the sandbox", "npx --no -- vitest run"),
        ("the inspector", "npx --no -- playwright test"),
    ] {
        announce(&format!("Testing {what}"));
        let mut tests = words(line);
        tests.env("STILLFRAME_BIN", build::program_path()).env("STILLFRAME_SITE", target("site"));
        if let Err(error) = run(tests.env("STILLFRAME_CHROMIUM", find_chromium()?)) {
            eprintln!("{error:#}");
            failed.push(what);
        }
    }
    ensure!(failed.is_empty(), "tests failed for {}", failed.join(", and for "));
    Ok(())
}
