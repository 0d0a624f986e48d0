use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, sandbox::DEFAULT_RESOLUTION};
use crate::{
    output::log,
    sandbox::find_chromium,
    server::{self, Content, Sandbox, Source},
};

#[derive(clap::Args)]
pub struct Args {
    /// Sessions, traces, videos, screenshots, or folders of them [default: the live demo]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Open on this step
    #[arg(long, value_name = "N", requires = "paths")]
    step: Option<u32>,
    /// Open on this cache lookup of the last recording
    #[arg(long, value_name = "N", requires = "paths")]
    lookup: Option<u32>,
    /// Which page of a trace that has several, from 1 [default: the busiest]
    #[arg(long, value_name = "N", requires = "paths")]
    page: Option<u32>,
    #[command(flatten)]
    server: server::Options,
}

pub fn run(args: Args) -> Result<Exit> {
    let sources = args.paths.iter().map(|path| Source::list(path)).collect::<Result<Vec<_>>>()?;
    let sandbox = if sources.is_empty() { demo() } else { None };
    let choices = [("step", args.step), ("lookup", args.lookup), ("page", args.page)];
    let view = choices.iter().filter_map(|(name, number)| Some(format!("{name}={}", (*number)?)));
    server::run(args.server, Content { sources, view: view.collect(), sandbox })?;
    Ok(Exit::Fine)
}

fn demo() -> Option<Sandbox> {
    let chromium = find_chromium()
        .inspect_err(|error| {
            log(&format!("{error}. Opening a recorded sample instead of the live demo."))
        })
        .ok()?;
    Some(Sandbox { chromium, url: None, resolution: DEFAULT_RESOLUTION })
}
