//! `stillframe slow`: runs a command, and has the Playwright recorder in it hold a request back.

use std::{ffi::OsString, num::NonZeroU32, process::Command};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use stillframe_core::text::{count, ms};

use super::Exit;
use crate::output::log;

#[derive(clap::Args)]
pub struct Args {
    /// Such as 'GET /api/orders/*', where * is any one part of the path
    request: String,
    /// How long to hold it before it is sent
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..=600_000))]
    by: u32,
    /// Which of each page's requests that match
    #[arg(long, value_name = "N", default_value = "1")]
    nth: NonZeroU32,
    /// What runs the test, which must call `record` from stillframe/playwright
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(Args { request, by, nth, command }: Args) -> Result<Exit> {
    let (method, path) = (request.trim().split_once(' ').filter(|(_, path)| path.starts_with('/')))
        .context("give the request as its method and path, such as 'GET /api/orders'")?;
    // Without word from the recorder, a pass would prove nothing.
    let tally = tempfile::NamedTempFile::new()?;
    let order = json!({ "method": method.to_uppercase(), "path": path, "nth": nth, "ms": by, "tally": tally.path() });
    let name = command[0].to_string_lossy();
    let program = which::which(&command[0]).with_context(|| format!("cannot run {name}"))?;
    let status = Command::new(program)
        .args(&command[1..])
        .env("STILLFRAME_SLOW", order.to_string())
        .status();
    let status = status.with_context(|| format!("cannot run {name}"))?;

    let heard = std::fs::read_to_string(tally.path())?;
    ensure!(
        !heard.is_empty(),
        "no page was recorded, so nothing was held back. Add this to the test's file, with record \
         from \"stillframe/playwright\": test.beforeEach(({{ page }}, testInfo) => {{ record(page, testInfo); }});"
    );
    let held = heard.lines().filter(|&line| line == "held").count();
    ensure!(
        held > 0,
        "request {nth} for {request} was not held back, so this run proves nothing. The page did not \
         send it, or a service worker or a route of the test's own answered it."
    );
    let outcome = if status.success() { "passed" } else { "failed" };
    log(&format!(
        "With {request} held back for {} ({}), the run {outcome}.",
        ms(by.into()),
        count(held, "time")
    ));
    Ok(if status.success() { Exit::Fine } else { Exit::Finding })
}
