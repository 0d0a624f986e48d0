//! `stillframe check`: judges many recordings, and writes reports for CI.

mod inputs;
mod key_frames;
mod lookups;
mod progress;
mod waits;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use stillframe_core::wait::Rule;

use self::{inputs::Inputs, waits::Judge};
use super::{
    Outcome,
    output::{plain, print_json, save},
    replay::steps::read_settings,
};
use crate::report::{
    Report, html, junit,
    limits::{Kind, Limits},
    markdown, text,
};

#[derive(clap::Args)]
pub struct Args {
    /// Recordings, folders or zips of them, or the JSON results of shards to merge
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Judge every step by a simulated wait, not by what happened
    #[arg(long)]
    what_if: bool,
    /// The rule of the what-if: testdriver or steady [default: testdriver]
    #[arg(long, requires = "what_if")]
    rule: Option<Rule>,
    /// Settings for the what-if, as JSON
    #[arg(long, value_name = "FILE", requires = "what_if")]
    settings: Option<PathBuf>,
    /// How long a screenshot takes to arrive in a simulated wait [default: as recorded, else 0]
    #[arg(long, value_name = "MS")]
    latency: Option<f64>,
    /// A wait is slow if it ends this long after the screen was ready [default: 1500]
    #[arg(long, value_name = "MS")]
    slow_ms: Option<f64>,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    limits: Limits,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports (a FILE of - is standard output)")]
struct Files {
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// The same JSON with key frames, for merging shards
    #[arg(long, value_name = "FILE")]
    json_file: Option<PathBuf>,
    /// One page with each finding's key frames
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// A summary for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Replace reports that exist
    #[arg(long)]
    force: bool,
}

type Writer = fn(&Report, &mut dyn Write) -> Result<()>;

impl Files {
    fn wanted(&self) -> Vec<(&Path, Writer)> {
        let all: [(_, Writer); 4] = [
            (&self.json_file, |report, out| Ok(serde_json::to_writer(out, report)?)),
            (&self.html, |report, out| Ok(html::write(report, out)?)),
            (&self.junit, junit::write),
            (&self.markdown, |report, out| Ok(markdown::write(report, out)?)),
        ];
        all.into_iter().filter_map(|(path, write)| Some((path.as_deref()?, write))).collect()
    }

    /// Before the work, so that none is lost to a slip in a name. Says whether standard output is
    /// taken.
    fn check(&self) -> Result<bool> {
        let mut paths: Vec<_> = self.wanted().into_iter().map(|(path, _)| path).collect();
        for &path in paths.iter().filter(|path| !is_stdout(path)) {
            let name = path.display();
            ensure!(
                self.force || !path.exists(),
                "{name} already exists. Choose another name, or pass --force."
            );
        }
        paths.extend(self.json.then_some(Path::new("-")));
        paths.sort();
        if let Some(pair) = paths.windows(2).find(|pair| pair[0] == pair[1]) {
            bail!("two reports would go to {}. Give each its own file.", pair[0].display());
        }
        Ok(paths.into_iter().any(is_stdout))
    }
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn run(args: Args) -> Result<Outcome> {
    let Args { files, limits, .. } = &args;
    let mut settings = read_settings(args.settings.as_deref())?;
    settings.rule = args.rule.unwrap_or(settings.rule);
    settings.latency_ms = args.latency.or(settings.latency_ms);
    settings.slow_ms = args.slow_ms.unwrap_or(settings.slow_ms);
    settings.validate()?;
    let is_stdout_taken = files.check()?;

    let Inputs { recordings, shards, mut results } = Inputs::gather(&args.paths);
    let judge = Judge { settings, what_if: args.what_if };
    let opened = judge.all(recordings, &mut results);
    lookups::match_all(&opened, &mut results.sessions);
    shards.into_iter().for_each(|shard| results.merge(shard));
    if files.html.is_some() || files.json_file.is_some() {
        key_frames::draw(&opened, &mut results, limits);
    }
    for error in &results.errors {
        eprintln!("stillframe: {}", plain(&error.message));
    }

    let report = Report::new(&results, limits);
    let mut printed = Ok(());
    for (path, write) in files.wanted() {
        if is_stdout(path) {
            printed = write(&report, &mut io::BufWriter::new(io::stdout()));
        } else {
            std::fs::create_dir_all(path.parent().unwrap_or(path))?;
            save(path, files.force, |file| write(&report, file))?;
        }
    }
    if files.json {
        printed = print_json(&report);
    } else if !is_stdout_taken {
        printed = text::write(&report, &mut io::stdout()).map_err(Into::into);
    }
    // A closed pipe ends quietly, but must not turn a failed check into a pass.
    if report.passed {
        return printed.map(|()| Outcome::Fine);
    }
    match report.breaches.iter().find(|breach| breach.kind == Kind::Unreadable) {
        Some(breach) => bail!("{}", breach.message),
        None => Ok(Outcome::Finding),
    }
}
