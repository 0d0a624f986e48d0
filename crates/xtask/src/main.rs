//! Sets up, builds, tests and packages Stillframe.

mod bench;
mod build;
#[path = "../../cli/src/sandbox/find.rs"]
mod find;
mod npm;
mod setup;
mod shell;
mod site;
mod stamp;
mod verify;

use std::{env, process::ExitCode};

use anyhow::{Result, bail};

const USAGE: &str = "\
usage: cargo xtask COMMAND

Each command first installs what it needs and the machine lacks.

  run [ARGS]  build, then open the inspector; ARGS go to `stillframe`
  test        build, then run every test
  lint        rustfmt, clippy, ESLint and tsc
  build       leave target/release/stillframe, target/site/ and target/npm/
  npm         leave only target/npm/, without the native program
  package     build, then leave the npm tarballs in target/tarballs/
              --for-registry: the main one depends on every platform's
  bench       time Stillframe beside its peers";

fn run(command: &str, args: &[String]) -> Result<()> {
    match command {
        "run" => {
            if let Err(error) = setup::chromium() {
                eprintln!("{error:#}");
            }
            shell::run(
                shell::command(build::program()?).current_dir(env::current_dir()?).args(args),
            )
        }
        "test" => verify::test(),
        "lint" => verify::lint(),
        "build" => build::everything(),
        "npm" => npm::build(),
        "bench" => bench::run_suites(args),
        "package" => build::everything().and_then(|()| npm::pack(args == ["--for-registry"])),
        _ => bail!("there is no command `{command}`\n\n{USAGE}"),
    }
}

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let Some((command, args)) = args.split_first().filter(|(first, _)| !first.ends_with("help"))
    else {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    };
    match run(command, args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error:#}");
            ExitCode::FAILURE
        }
    }
}
