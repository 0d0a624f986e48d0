use std::path::PathBuf;

use anyhow::Result;

use super::{Outcome, sandbox::DEFAULT_RESOLUTION};
use crate::{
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
    #[command(flatten)]
    server: server::Options,
}

pub fn run(args: Args) -> Result<Outcome> {
    let sources = args.paths.iter().map(|path| Source::list(path)).collect::<Result<Vec<_>>>()?;
    let sandbox = if sources.is_empty() { demo() } else { None };
    server::run(args.server, Content { sources, step: args.step, sandbox })?;
    Ok(Outcome::Fine)
}

fn demo() -> Option<Sandbox> {
    let chromium = find_chromium()
        .inspect_err(|error| {
            eprintln!("{error}. Opening a recorded sample instead of the live demo.")
        })
        .ok()?;
    Some(Sandbox { chromium, url: None, resolution: DEFAULT_RESOLUTION })
}
