//! Installs what the machine lacks, and leaves alone what it has.

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    find::find_chromium,
    shell::{announce, locate, root, run, words},
    site::{self, WASM_TARGET},
};

const TRUNK: &str = "0.21.14";
/// Older ones cannot read the wasm that today's Rust writes.
const OLDEST_WASM_OPT: u32 = 116;
/// conda-forge has no wasm32 library for the oldest Rust that we support.
const CONDA_RUST: &str = "1.96";

/// What any wasm build needs.
pub fn wasm_tools() -> Result<()> {
    if !site::has_wasm_target("rustc") {
        announce(&format!("Installing Rust's {WASM_TARGET} target"));
        let rust = format!("rust={CONDA_RUST} rust-std-{WASM_TARGET}={CONDA_RUST}");
        run(&mut words(&format!("rustup target add {WASM_TARGET}")))
            .or_else(|_| conda("rust", &rust))
            .context("neither rustup nor conda-forge could supply the wasm32 target")?;
    }
    if !site::has_wasm_bindgen(root()) {
        let version = site::wasm_bindgen_version(root());
        announce(&format!("Installing wasm-bindgen {version}"));
        // Unoptimised, it installs in a third of the time and is still quick enough.
        cargo_install(&format!("wasm-bindgen-cli@{version} --debug --bin wasm-bindgen"))?;
    }
    if version_numbers("wasm-opt") < vec![OLDEST_WASM_OPT] {
        announce("Installing wasm-opt");
        conda("binaryen", "binaryen").or_else(|_| cargo_install("wasm-opt"))?;
    }
    Ok(())
}

pub fn trunk() -> Result<()> {
    if version_numbers("trunk") < vec![0, 21] {
        announce("Installing Trunk");
        conda("trunk", &format!("trunk={TRUNK}"))
            .or_else(|_| cargo_install(&format!("trunk@{TRUNK}")))?;
    }
    Ok(())
}

pub fn linters() -> Result<()> {
    if site::version_of("rustfmt").is_none() || site::version_of("cargo-clippy").is_none() {
        announce("Installing rustfmt and clippy");
        run(&mut words("rustup component add rustfmt clippy"))?;
    }
    Ok(())
}

/// Installs the npm packages of a folder, unless they are those of its lock file already.
pub fn npm_packages(folder: &Path) -> Result<()> {
    ensure!(locate("npm").is_some(), "npm was not found. Install Node.js 20.19 or newer");
    let lock = fs::read(folder.join("package-lock.json"))?;
    let installed = folder.join("node_modules/.installed-lock.json");
    if !fs::read(&installed).is_ok_and(|installed| installed == lock) {
        announce("Installing npm packages");
        run(words("npm ci --ignore-scripts --no-audit --no-fund").current_dir(folder))?;
        fs::write(installed, lock)?;
    }
    Ok(())
}

pub fn chromium() -> Result<()> {
    if find_chromium().is_err() {
        system_packages(&["chromium"])?;
    }
    find_chromium().map(drop)
}

/// The real parts that tests run against.
pub fn test_programs() -> Result<()> {
    const NEEDED: &[(&[&str], &str)] = &[
        (&["firefox-esr", "firefox"], "firefox-esr"),
        (&["Xtigervnc"], "tigervnc-standalone-server"),
        (&["tigervncpasswd"], "tigervnc-tools"),
        (&["websockify"], "websockify"),
        (&["xlogo"], "x11-apps"),
        (&["xrandr"], "x11-xserver-utils"),
        (&["ffmpeg"], "ffmpeg"),
    ];
    chromium()?;
    let is_missing = |programs: &[&str]| programs.iter().all(|program| locate(program).is_none());
    let missing: Vec<_> =
        NEEDED.iter().filter(|needed| is_missing(needed.0)).map(|needed| needed.1).collect();
    if missing.is_empty() { Ok(()) } else { system_packages(&missing) }
}

/// By their names in Debian.
fn system_packages(names: &[&str]) -> Result<()> {
    let list = names.join(" ");
    if locate("apt-get").is_none() {
        bail!("install these with your system's package manager, and try again: {list}");
    }
    announce(&format!("Installing {list}"));
    let is_root = words("id -u").output().is_ok_and(|id| id.stdout == b"0\n");
    let apt = format!(
        "{} env DEBIAN_FRONTEND=noninteractive apt-get -q",
        if is_root { "" } else { "sudo" }
    );
    run(&mut words(&format!("{apt} update")))?;
    run(&mut words(&format!("{apt} install -y --no-install-recommends {list}")))
}

fn conda(folder: &str, packages: &str) -> Result<()> {
    ensure!(locate("micromamba").is_some(), "micromamba was not found");
    let mut create = words(&format!("micromamba create -q -y -c conda-forge {packages} -p"));
    run(create.arg(site::tools_folder().join(folder)))
}

fn cargo_install(what: &str) -> Result<()> {
    let mut install = words(&format!("cargo install --locked --force {what} --root"));
    run(install.arg(site::tools_folder()).env_remove("CARGO_TARGET_DIR"))
}

/// Empty, and so older than any other, for a missing program.
fn version_numbers(program: &str) -> Vec<u32> {
    let version = site::version_of(program).unwrap_or_default();
    version.split([' ', '.']).filter_map(|part| part.parse().ok()).collect()
}
