//! `stillframe replay`: replays every wait of a recording, and explains each.

pub mod steps;
pub mod text;

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use stillframe_core::wait::{Analyser, Basis, Fragility, Rule, Settings, StepReport, WaitReport};
use stillframe_session::Found;

use self::steps::{Recording, progress_bar, read_settings};
use super::{Outcome, output::print_json};

#[derive(clap::Args)]
pub struct Args {
    /// A session, a Playwright or Chrome trace, or a folder of screenshots
    path: PathBuf,
    /// The wait rule [default: testdriver]
    #[arg(long, value_parser = PossibleValuesParser::new(["testdriver", "steady"]).try_map(|name| name.parse::<Rule>()))]
    rule: Option<Rule>,
    /// How long a screenshot takes to arrive. Each wait is replayed at each [default: as recorded,
    /// else 0]
    #[arg(long, value_name = "MS,...", value_delimiter = ',', allow_negative_numbers = true)]
    latency: Vec<f64>,
    /// The screen check [default: as recorded]
    #[arg(long, value_parser = switch())]
    screen: Option<bool>,
    /// The network check [default: as recorded, and on for steady]
    #[arg(long, value_parser = switch())]
    network: Option<bool>,
    /// A JSON file of settings, such as `stillframe tune --output` writes
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Also replay each wait with the app slower and faster, to find its margin
    #[arg(long)]
    fragility: bool,
    /// Show each poll with its conditions
    #[arg(long)]
    polls: bool,
    /// Which page of a trace that has several, from 1 [default: the busiest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    page: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn switch() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|state| state == "on")
}

impl Args {
    /// One for each latency.
    fn variants(&self) -> Result<Vec<Settings>> {
        let mut settings = read_settings(self.settings.as_deref())?;
        settings.rule = self.rule.unwrap_or(settings.rule);
        settings.screen = self.screen.or(settings.screen);
        settings.network = self.network.or(settings.network);
        let mut latencies: Vec<_> = self.latency.iter().copied().map(Some).collect();
        if latencies.is_empty() {
            latencies.push(settings.latency_ms);
        }
        let variants =
            latencies.iter().map(|&latency_ms| Settings { latency_ms, ..settings.clone() });
        Ok(variants
            .map(|variant| variant.validate().map(|()| variant))
            .collect::<Result<_, _>>()?)
    }

    fn asks_what_if(&self) -> bool {
        self.rule == Some(Rule::Steady)
            || !self.latency.is_empty()
            || self.screen.or(self.network).is_some()
            || self.settings.is_some()
    }
}

/// One step at one latency.
pub struct Replay {
    report: StepReport,
    fragility: Option<Fragility>,
    asks_what_if: bool,
}

impl Replay {
    /// The wait that really ran, unless there was none or another was asked for.
    fn wait(&self) -> &WaitReport {
        let recorded = self.report.actual.as_ref().filter(|wait| wait.basis == Basis::Recorded);
        recorded.filter(|_| !self.asks_what_if).unwrap_or(&self.report.what_if)
    }

    /// What the exit code goes by.
    fn judged(&self) -> &WaitReport {
        if self.asks_what_if { &self.report.what_if } else { self.report.headline() }
    }

    fn to_json(&self) -> Value {
        let report = &self.report;
        let mut entry = wait_json(self.wait());
        for (name, value) in [
            ("command", json!(report.command)),
            ("label", json!(report.label)),
            ("location", json!(report.location)),
            ("t", json!(report.t)),
            ("readyAt", json!(report.ready.at)),
            ("ready", json!(report.ready)),
            ("ambient", json!(report.ambient)),
            ("actual", json!(report.actual.as_ref().map(wait_json))),
            ("fragility", json!(self.fragility)),
        ] {
            entry[name] = value;
        }
        entry
    }
}

fn wait_json(wait: &WaitReport) -> Value {
    json!({
        "basis": wait.basis,
        "rule": wait.rule,
        "screen": wait.screen,
        "network": wait.network,
        "latency": wait.latency_ms,
        "polls": wait.polls.iter().map(|poll| poll.status).collect::<Vec<_>>(),
        "complete": wait.complete,
        "endedAt": wait.ended_ms,
        "verdict": wait.verdict,
        "summary": wait.summary,
        "cause": wait.cause,
        "earlyMs": wait.early_ms,
        "wastedMs": wait.wasted_ms,
        "disagreements": wait.disagreements,
    })
}

/// Writes 500 where serde would write 500.0, as JavaScript does.
pub fn with_whole_numbers(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            fields.into_iter().map(|(k, v)| (k, with_whole_numbers(v))).collect()
        }
        Value::Array(items) => items.into_iter().map(with_whole_numbers).collect(),
        _ => match value.as_f64() {
            Some(number) if number == number as i64 as f64 => (number as i64).into(),
            _ => value,
        },
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let (variants, asks_what_if) = (args.variants()?, args.asks_what_if());
    let page = args.page.map(|page| page as usize - 1);
    let recording = Recording::open(Found::only(&args.path)?, page)?;
    let progress = progress_bar();
    let steps = recording.map_steps(&progress, |analyser, timeline, step| {
        let replay = |settings| {
            let assess = if args.polls { Analyser::report } else { Analyser::brief };
            let report = assess(analyser, timeline, step, settings)?;
            let fragility = args.fragility.then(|| analyser.fragility(timeline, step, settings));
            Ok(Replay { report, fragility: fragility.transpose()?, asks_what_if })
        };
        variants.iter().map(replay).collect::<Result<Vec<_>, _>>()
    });
    progress.finish_and_clear();
    let (steps, timeline) = (steps?, recording.session.timeline());

    if args.json {
        let waits: Vec<Value> = steps.iter().flatten().map(Replay::to_json).collect();
        let warnings: Vec<_> = timeline.warnings.iter().map(|warning| &warning.message).collect();
        print_json(&with_whole_numbers(json!({ "waits": waits, "warnings": warnings })))?;
    } else {
        text::print(timeline, &steps)?;
    }
    let has_finding = steps.iter().flatten().any(|replay| replay.judged().verdict.is_finding());
    Ok(if has_finding { Outcome::Finding } else { Outcome::Fine })
}
