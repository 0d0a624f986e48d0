//! `stillframe replay`: replays every wait of a recording, and explains each.

mod json;
mod replayed;
mod text;

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use stillframe_core::{
    diagnose::Viewpoint,
    settings::{Rule, Settings},
};
use stillframe_session::Found;

use self::replayed::Replayed;
use super::Exit;
use crate::{
    learned::Learned,
    output::{print, print_json},
    recordings::{OpenRecording, UnmatchedOverrides, progress_bar, read_settings},
};

#[derive(clap::Args)]
pub struct Args {
    /// A session, a Playwright or Chrome trace, or a folder of screenshots
    path: PathBuf,
    /// The wait rule of a what-if [default: what really happened, else testdriver]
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
    /// A JSON file of settings, such as `tune --output` writes
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    learned: Learned,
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
        settings.rule = self.rule.or(self.learned.rule()).unwrap_or(settings.rule);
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

    /// Any option about the wait asks what if.
    fn viewpoint(&self) -> Viewpoint {
        let asks = self.rule.or(self.learned.rule()).is_some()
            || !self.latency.is_empty()
            || self.screen.or(self.network).is_some()
            || self.settings.is_some();
        if asks { Viewpoint::WhatIf } else { Viewpoint::Recorded }
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let (variants, viewpoint) = (args.variants()?, args.viewpoint());
    let page = args.page.map(|page| page as usize - 1);
    let recording =
        OpenRecording::open(Found::only(&args.path)?, page)?.recalling(&args.learned)?;
    let progress = progress_bar();
    let steps = recording.map_steps(&progress, |analyser, timeline, step| {
        let replay = |settings| {
            let report = analyser.report(timeline, step, settings)?;
            let fragility = args.fragility.then(|| analyser.fragility(timeline, step, settings));
            Ok(Replayed { report, fragility: fragility.transpose()?, viewpoint })
        };
        variants.iter().map(replay).collect::<Result<Vec<_>, _>>()
    });
    progress.finish_and_clear();
    let (steps, timeline) = (steps?, recording.session.timeline());

    if args.json {
        print_json(&json::of(timeline, &steps))?;
    } else {
        print(|out| Ok(text::write(out, timeline, &steps, args.polls)?))?;
    }
    let unmatched = UnmatchedOverrides::of(&variants[0]);
    unmatched.see(timeline);
    unmatched.warn();
    let mut verdicts = steps.iter().flatten().filter_map(Replayed::verdict);
    Ok(if verdicts.any(|verdict| verdict.is_finding()) { Exit::Finding } else { Exit::Fine })
}
