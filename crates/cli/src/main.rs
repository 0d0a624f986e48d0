//! The `stillframe` program.

// The printing macros panic on a closed pipe.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod commands;
mod learned;
mod output;
mod recordings;
mod report;
mod sandbox;
mod server;
mod source;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use commands::{Exit, check, convert, diff, learn, lookup, replay, serve, slow, tune};

/// Shows why a screenshot-driven UI test waited wrongly, or hit the wrong cache entry.
///
/// With no command, opens the inspector on the given recordings, or on the live demo.
/// Exits with 0 when all is fine, 1 on a finding and 2 on an error.
#[derive(Parser)]
#[command(name = "stillframe", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run Chromium behind TestDriver's sandbox WebSocket, with the inspector attached
    Sandbox(commands::sandbox::Args),
    /// Replay every wait of a recording, and explain each
    Replay(replay::Args),
    /// Compare two images as pixelmatch does
    Diff(diff::Args),
    /// Make one cache lookup, and list the reasons not to trust it
    Match(lookup::Args),
    /// Search for the wait settings that suit your recordings
    Tune(tune::Args),
    /// Write what passing runs show of each step's ready screen, for waits to use
    Learn(learn::Args),
    /// Say why tests failed, how to mend them and what could fail next, with reports for CI
    Check(Box<check::Args>),
    /// Run a Playwright test with one request held back, to prove a race or its fix
    Slow(slow::Args),
    /// Write any recording as a session
    Convert(convert::Args),
    /// Write one frame of a recording as a PNG
    Frame(commands::frame::Args),
}

fn run(cli: Cli) -> anyhow::Result<Exit> {
    match cli.command {
        None => serve::run(cli.serve),
        Some(Command::Sandbox(args)) => commands::sandbox::run(args),
        Some(Command::Replay(args)) => replay::run(args),
        Some(Command::Diff(args)) => diff::run(args),
        Some(Command::Match(args)) => lookup::run(args),
        Some(Command::Tune(args)) => tune::run(args),
        Some(Command::Check(args)) => check::run(*args),
        Some(Command::Learn(args)) => learn::run(args),
        Some(Command::Slow(args)) => slow::run(args),
        Some(Command::Convert(args)) => convert::run(args),
        Some(Command::Frame(args)) => commands::frame::run(args),
    }
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(Exit::Fine) => ExitCode::SUCCESS,
        Ok(Exit::Finding) => ExitCode::from(1),
        Err(error) => {
            output::log(&format!("stillframe: {error:#}"));
            ExitCode::from(2)
        }
    }
}
