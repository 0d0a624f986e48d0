//! The Trunk build of the inspector. The program's build script includes this file too, so that
//! `cargo install` gives the same site as `cargo xtask build`.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// Where `cargo xtask` installs the tools that the machine lacks. Checkouts share it.
pub fn tools_folder() -> PathBuf {
    let usual = || env::home_dir().unwrap_or_default().join(".cache/stillframe/tools");
    env::var_os("STILLFRAME_TOOLS").map_or_else(usual, PathBuf::from)
}

/// `PATH`, with those tools first.
pub fn search_path() -> OsString {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let ours =
        ["bin", "trunk/bin", "binaryen/bin", "rust/bin"].map(|folder| tools_folder().join(folder));
    env::join_paths(ours.into_iter().chain(env::split_paths(&inherited))).unwrap_or(inherited)
}

/// What the program prints for `--version`, if it is there.
pub fn version_of(program: &str) -> Option<String> {
    output_of(Command::new(program).arg("--version"))
}

pub fn has_wasm_target(rustc: impl Into<PathBuf>) -> bool {
    let question = ["--print", "target-libdir", "--target", WASM_TARGET];
    output_of(Command::new(rustc.into()).args(question))
        .is_some_and(|folder| Path::new(&folder).is_dir())
}

fn output_of(command: &mut Command) -> Option<String> {
    let output = command
        .env("PATH", search_path())
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}

/// The program and the library must be of just the same version.
pub fn wasm_bindgen_version(root: &Path) -> String {
    let lock = std::fs::read_to_string(root.join("Cargo.lock")).unwrap_or_default();
    let mut entry = lock.lines().skip_while(|line| *line != r#"name = "wasm-bindgen""#);
    entry.nth(1).and_then(|line| line.split('"').nth(1)).unwrap_or_default().into()
}

pub fn has_wasm_bindgen(root: &Path) -> bool {
    let wanted = wasm_bindgen_version(root);
    version_of("wasm-bindgen").is_some_and(|found| found.split(' ').nth(1) == Some(&wanted))
}

/// Offline, Trunk uses the wasm-bindgen and wasm-opt on `PATH` and downloads nothing, not even
/// crates: run `cargo fetch` first.
pub fn trunk_build(mut trunk: Command, root: &Path, site: &Path, offline: bool) -> Command {
    trunk.current_dir(root).args(["build", "--release", "--dist"]).arg(site);
    trunk.args(offline.then_some("--offline")).env("PATH", search_path());
    // Trunk accepts only `true` or `false` here, and most people set it to 1.
    trunk.env_remove("NO_COLOR");
    trunk
}
