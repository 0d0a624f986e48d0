//! The npm package, and the per-platform package that carries the program.

use std::{
    env::consts::{ARCH, OS},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::{
    setup,
    shell::{announce, empty_folder, root, run, target, words},
    site::WASM_TARGET,
    stamp::unless_current,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Those that the release workflow builds, as Node names them.
const PLATFORMS: &[&str] = &["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];
const WASM_FEATURES: &str = "--enable-simd --enable-bulk-memory --enable-nontrapping-float-to-int \
    --enable-sign-ext --enable-reference-types --enable-multivalue";

pub fn build() -> Result<()> {
    setup::wasm_tools()?;
    setup::npm_packages(root())?;
    announce("Building the npm package");
    unless_current("npm", "crates/wasm tsconfig.json package-lock.json LICENSE", compile)
}

fn compile() -> Result<()> {
    let package = target("npm");
    run(&mut words(&format!(
        "cargo build --package stillframe-wasm --profile wasm --target {WASM_TARGET}"
    )))?;
    empty_folder(&package)?;
    bind_wasm(&package.join("wasm"))?;
    run(&mut words("npx --no -- tsc --project crates/wasm"))?;
    add_common_js(&package)?;

    write_manifest(&[])?;
    fs::copy(root().join("crates/wasm/README.md"), package.join("README.md"))?;
    fs::copy(root().join("LICENSE"), package.join("LICENSE"))?;
    Ok(())
}

fn add_common_js(package: &Path) -> Result<()> {
    let files = WalkDir::new(package).into_iter().collect::<Result<Vec<_>, _>>()?;
    run(&mut words("npx --no -- tsc --project crates/wasm/tsconfig.cjs.json"))?;
    let folder = package.join("cjs");
    for types in files.iter().map(|it| it.path()).filter(|it| it.extension() == Some("ts".as_ref()))
    {
        fs::copy(types, folder.join(types.strip_prefix(package)?))?;
    }
    Ok(fs::write(folder.join("package.json"), "{ \"type\": \"commonjs\" }\n")?)
}

fn write_manifest(platforms: &[&str]) -> Result<()> {
    let source = fs::read(root().join("crates/wasm/package.json"))?;
    let mut manifest: Value = serde_json::from_slice(&source)?;
    manifest["version"] = VERSION.into();
    if !platforms.is_empty() {
        manifest["optionalDependencies"] =
            platforms.iter().map(|name| (format!("@stillframe/{name}"), VERSION)).collect();
    }
    Ok(fs::write(target("npm").join("package.json"), format!("{manifest:#}\n"))?)
}

/// The wasm ends up inside a module, so that it loads at once in Node, in a page and through any
/// bundler.
fn bind_wasm(folder: &Path) -> Result<()> {
    let built = target(WASM_TARGET).join("wasm/stillframe_wasm.wasm");
    let mut bindgen =
        words("wasm-bindgen --target web --omit-default-module-path --out-name core --out-dir");
    run(bindgen.arg(folder).arg(built))?;
    let wasm = folder.join("core_bg.wasm");
    run(words(&format!("wasm-opt -O3 {WASM_FEATURES} --output")).arg(&wasm).arg(&wasm))?;
    let base64 = BASE64_STANDARD.encode(fs::read(&wasm)?);
    fs::write(folder.join("base64.js"), format!("export default \"{base64}\";\n"))?;
    fs::write(
        folder.join("base64.d.ts"),
        "declare const base64: string;\nexport default base64;\n",
    )?;
    fs::remove_file(folder.join("core_bg.wasm.d.ts"))?;
    Ok(fs::remove_file(wasm)?)
}

/// Puts this platform's package where npm would install it.
pub fn add_program(program: &Path) -> Result<()> {
    let (os, cpu) = platform();
    let folder = platform_package();
    empty_folder(&folder)?;
    fs::copy(program, folder.join(program.file_name().context("the program has no name")?))?;
    fs::copy(root().join("LICENSE"), folder.join("LICENSE"))?;
    let manifest = json!({
        "name": format!("@stillframe/{os}-{cpu}"),
        "version": VERSION,
        "description": format!("The stillframe program for {os} on {cpu}"),
        "license": env!("CARGO_PKG_LICENSE"),
        "os": [os],
        "cpu": [cpu],
        "preferUnplugged": true,
    });
    Ok(fs::write(folder.join("package.json"), format!("{manifest:#}\n"))?)
}

/// Only a package for the registry names the platforms' packages. Elsewhere they cannot be
/// fetched, and `npm ci` refuses a lock file that lacks them.
pub fn pack(is_for_registry: bool) -> Result<()> {
    announce("Packing the tarballs");
    write_manifest(if is_for_registry { PLATFORMS } else { &[] })?;
    let tarballs = target("tarballs");
    empty_folder(&tarballs)?;
    run(words("npm pack --loglevel warn --pack-destination").args([
        tarballs,
        target("npm"),
        platform_package(),
    ]))
}

fn platform() -> (&'static str, &'static str) {
    let in_node = |name| match name {
        "macos" => "darwin",
        "windows" => "win32",
        "x86_64" => "x64",
        "aarch64" => "arm64",
        same => same,
    };
    (in_node(OS), in_node(ARCH))
}

fn platform_package() -> PathBuf {
    let (os, cpu) = platform();
    target("npm").join(format!("node_modules/@stillframe/{os}-{cpu}"))
}
