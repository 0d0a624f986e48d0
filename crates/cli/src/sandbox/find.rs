//! Where Chromium is. `cargo xtask` includes this file too.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};

const PLACES: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];

pub fn find_chromium() -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("STILLFRAME_CHROMIUM") {
        return which::which(&chosen).ok().with_context(|| {
            format!("STILLFRAME_CHROMIUM names {}, which is not a program", chosen.display())
        });
    }
    PLACES.iter().find_map(|place| which::which(place).ok()).context(
        "Chromium was not found. Install it or Chrome, or set STILLFRAME_CHROMIUM to its path",
    )
}
