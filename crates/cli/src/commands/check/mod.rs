//! `stillframe check`: says why tests failed and what could fail next, and writes reports for CI.

mod accepted;
mod findings;
mod inputs;
mod key_frames;
mod lookups;
mod progress;
mod waits;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use stillframe_core::{diagnose::Viewpoint, settings::Rule, text::count};

use self::{accepted::Accepted, inputs::Inputs, waits::Judge};
use super::Exit;
use crate::{
    learned::Learned,
    output::{is_special, log, print, print_json, save},
    recordings::{UnmatchedOverrides, read_settings},
    report::{
        Report,
        diffs::Diffs,
        html, junit,
        limits::{Kind, Limits},
        markdown, text,
    },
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
    #[command(flatten)]
    learned: Learned,
    /// How long a screenshot takes to arrive in a simulated wait [default: as recorded, else 0]
    #[arg(long, value_name = "MS")]
    latency: Option<f64>,
    /// A wait is slow if it ends this long after the screen was ready [default: 1500]
    #[arg(long, value_name = "MS")]
    slow_ms: Option<f64>,
    /// A list of known findings, which fail nothing
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,
    /// Add every finding of this check to that list
    #[arg(long, requires = "accepted")]
    accept: bool,
    /// Where the tests' code is, to show fixes as diffs in every report [default: here, and only
    /// for the terminal and --patch]
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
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
    /// All fixes as one diff, for `git apply`
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Replace reports that exist
    #[arg(long)]
    force: bool,
}

type Writer = fn(&Report, &mut dyn Write) -> Result<()>;

impl Files {
    fn wanted(&self) -> Vec<(&Path, Writer)> {
        let all: [(_, Writer); 5] = [
            (&self.json_file, |report, out| Ok(serde_json::to_writer(out, report)?)),
            (&self.html, |report, out| Ok(html::write(report, out)?)),
            (&self.junit, junit::write),
            (&self.markdown, |report, out| Ok(markdown::write(report, out)?)),
            (&self.patch, |report, out| Ok(out.write_all(report.diffs.whole.as_bytes())?)),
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
                self.force || !path.exists() || is_special(path),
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

    /// Writes as many as it can, and gives the errors of the rest.
    fn write(&self, report: &Report, is_stdout_taken: bool) -> Vec<anyhow::Error> {
        let to_file = |(path, write): (&Path, Writer)| {
            if is_stdout(path) {
                return print(|out| write(report, out));
            }
            let folder = path.parent().unwrap_or(path);
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot write {}", path.display()))?;
            save(path, self.force, |file| write(report, file))
        };
        let mut results: Vec<_> = self.wanted().into_iter().map(to_file).collect();
        if self.json {
            results.push(print_json(report));
        } else if !is_stdout_taken {
            results.push(print(|out| Ok(text::write(report, out)?)));
        }
        results.into_iter().filter_map(Result::err).collect()
    }
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn run(args: Args) -> Result<Exit> {
    let Args { files, limits, .. } = &args;
    let mut settings = read_settings(args.settings.as_deref())?;
    settings.rule = args.rule.or(args.learned.rule()).unwrap_or(settings.rule);
    settings.latency_ms = args.latency.or(settings.latency_ms);
    settings.slow_ms = args.slow_ms.unwrap_or(settings.slow_ms);
    settings.validate()?;
    let is_stdout_taken = files.check()?;
    let accepted = args.accepted.as_deref().map(|path| Accepted::read(path, args.accept));
    let mut accepted = accepted.transpose()?.unwrap_or_default();
    let source = args.source.as_deref().unwrap_or(Path::new("."));
    ensure!(source.is_dir(), "--source {} is not a folder.", source.display());

    let outputs: Vec<_> = files.wanted().into_iter().map(|(path, _)| path).collect();
    let Inputs { recordings, shards, mut results } = Inputs::gather(&args.paths, &outputs);
    let is_what_if = args.what_if || args.learned.rule().is_some();
    let viewpoint = if is_what_if { Viewpoint::WhatIf } else { Viewpoint::Recorded };
    let judge = Judge {
        settings: &settings,
        viewpoint,
        learned: &args.learned,
        unmatched: UnmatchedOverrides::of(&settings),
    };
    let opened = judge.all(recordings, &mut results);
    judge.unmatched.warn();
    lookups::match_all(&opened, &mut results.sessions);
    results.merge(shards);
    findings::add_all(&mut results.sessions, opened.len());
    if let Some(path) = args.accepted.as_ref().filter(|_| args.accept) {
        let added = count(accepted.add_all(&results.sessions, path)?, "finding");
        log(&format!("Added {added} to {}.", path.display()));
    }
    results.sessions.iter_mut().for_each(|session| accepted.mark(session));
    let diffs = Diffs::of(&results, source);
    if args.source.is_some() {
        diffs.share_with(&mut results);
    }
    if files.html.is_some() || files.json_file.is_some() {
        key_frames::draw(&opened, &mut results, limits);
    }
    results.errors.iter().for_each(|error| log(&format!("stillframe: {}", error.message)));

    let report = Report { diffs, ..Report::new(&results, limits) };
    let mut errors = files.write(&report, is_stdout_taken);
    let is_error = |kind| matches!(kind, Kind::Unreadable | Kind::Unjudged);
    let breaches = report.breaches.iter().filter(|breach| is_error(breach.kind));
    errors.extend(breaches.map(|breach| anyhow::Error::msg(breach.message.clone())));
    let Some(last) = errors.pop() else {
        return Ok(if report.passed { Exit::Fine } else { Exit::Finding });
    };
    errors.iter().for_each(|error| log(&format!("stillframe: {error:#}")));
    Err(last)
}
