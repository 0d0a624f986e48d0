//! Tells the program where its inspector is, and builds one if a release has been given none.

#[path = "../xtask/src/site.rs"]
mod site;

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

fn main() {
    let manifest = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap());
    let root = manifest.ancestors().nth(2).unwrap();
    let embeds = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    let watch = |path: &Path| println!("cargo::rerun-if-changed={}", path.display());
    println!("cargo::rerun-if-env-changed=STILLFRAME_SITE");

    let folder = match env::var_os("STILLFRAME_SITE") {
        Some(given) => {
            let folder = root.join(given);
            if embeds {
                watch(&folder);
            }
            folder
        }
        None if embeds => {
            for source in ["crates", "www", "index.html", "Trunk.toml", "Cargo.lock"] {
                watch(&root.join(source));
            }
            let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
            if let Err(advice) = build_site(root, &out) {
                println!("cargo::error={advice}");
            }
            out.join("site")
        }
        None => root.join("dist"),
    };
    println!("cargo::rustc-env=STILLFRAME_SITE_FOLDER={}", folder.display());
}

fn build_site(root: &Path, out: &Path) -> Result<(), String> {
    let needs = |tool: &str, fix: &str| format!("building the inspector needs {tool}: run `{fix}`");
    if !site::has_wasm_target(env::var_os("RUSTC").unwrap()) {
        let target = site::WASM_TARGET;
        return Err(needs(&format!("the {target} target"), &format!("rustup target add {target}")));
    }
    if site::version_of("trunk").is_none() {
        return Err(needs("Trunk", "cargo install trunk@0.21.14 --locked"));
    }
    // Trunk fetches these two by itself where it can.
    let unfetched = if !site::has_wasm_bindgen(root) {
        let version = site::wasm_bindgen_version(root);
        Some(needs("wasm-bindgen", &format!("cargo install wasm-bindgen-cli@{version} --locked")))
    } else if site::version_of("wasm-opt").is_none() {
        Some(needs("wasm-opt", "cargo install wasm-opt --locked"))
    } else {
        None
    };
    // If this fails, the build below says which crate is missing.
    Command::new(env::var_os("CARGO").unwrap()).arg("fetch").current_dir(root).status().ok();
    let status =
        site::trunk_build(Command::new("trunk"), root, &out.join("site"), unfetched.is_none())
            // Cargo holds the lock on its own target folder, and the flags it hands us are the host's.
            .env("CARGO_TARGET_DIR", out.join("target"))
            .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128")
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .stdout(std::io::stderr())
            .status();
    if status.is_ok_and(|status| status.success()) {
        return Ok(());
    }
    Err(unfetched.unwrap_or_else(|| "`trunk build --release` failed; add -vv to see why".into()))
}
