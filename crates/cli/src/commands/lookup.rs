//! `stillframe match`: one cache lookup, and the reasons not to trust it.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use stillframe_core::{
    cache::{self, Candidate, Measurement, Miss, Strategy, Thresholds, Verdict},
    geometry::Rect,
    pixels::{Match, Region},
};

use super::{
    Exit,
    images::{parse_box, read_pair},
};
use crate::output::{self, WordedRisk};

#[derive(clap::Args)]
pub struct Args {
    /// The screenshot that the entry was made from
    cached: PathBuf,
    /// The screenshot that is looked up
    current: PathBuf,
    /// The element on the cached screenshot. Without it only the screens are tested, as for assert
    #[arg(long = "box", value_name = "X,Y,W,H", value_parser = parse_box, allow_hyphen_values = true)]
    rect: Option<Rect>,
    /// The largest share of pixels that may differ, from 0 to 1
    #[arg(long, value_name = "S", default_value_t = Thresholds::default().screen, allow_negative_numbers = true)]
    screen: f64,
    /// The least score of the element, from 0 to 1
    #[arg(long, value_name = "E", default_value_t = Thresholds::default().element, allow_negative_numbers = true)]
    element: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    hit: bool,
    strategy: Option<Strategy>,
    miss: Option<Miss>,
    message: String,
    place: Option<Candidate>,
    risks: Vec<WordedRisk>,
    thresholds: Thresholds,
    screen_diff: f64,
    score_at_box: Option<f64>,
    /// At scale 1.
    best: Option<Match>,
    scales: &'a [Candidate],
    rivals: &'a [Candidate],
    changed: &'a [Region],
}

pub fn run(args: Args) -> Result<Exit> {
    let thresholds = Thresholds::checked(args.screen, args.element)?;
    let (cached, current) = read_pair(&args.cached, &args.current)?;
    let measured = cache::measure(&cached, &current, args.rect).with_context(|| {
        format!("cannot match {} against {}", args.current.display(), args.cached.display())
    })?;
    let verdict = cache::judge(&measured, thresholds);
    if args.json {
        let element = measured.element.as_ref();
        let scales = element.map_or(&[][..], |element| &element.scales);
        output::print_json(&Report {
            hit: verdict.hit,
            strategy: verdict.strategy,
            miss: verdict.miss,
            message: verdict.to_string(),
            place: verdict.place,
            risks: verdict.risks.iter().map(WordedRisk::from).collect(),
            thresholds,
            screen_diff: measured.screen_diff,
            score_at_box: element.map(|element| element.at_box.score),
            best: scales.first().map(|&Candidate { rect, score, .. }| Match {
                x: rect.x,
                y: rect.y,
                score,
            }),
            scales,
            rivals: element.map_or(&[], |element| &element.rivals),
            changed: &measured.changed,
        })?;
    } else {
        output::print(|out| describe(out, &measured, &verdict))?;
    }
    Ok(if verdict.hit { Exit::Fine } else { Exit::Finding })
}

fn describe(out: &mut dyn Write, measured: &Measurement, verdict: &Verdict) -> Result<()> {
    match verdict.strategy {
        Some(strategy) => writeln!(out, "HIT ({})  {verdict}", strategy.name())?,
        None => writeln!(out, "MISS  {verdict}")?,
    }
    if let Some(element) = &measured.element {
        for (name, place) in [("cached place", &element.at_box), ("best candidate", &element.best)]
        {
            let Candidate { rect, scale, score } = place;
            writeln!(
                out,
                "  {name:<15}{score:>8.5}  {} at {},{}, scale {scale}",
                rect.size(),
                rect.x,
                rect.y
            )?;
        }
    }
    for risk in &verdict.risks {
        writeln!(out, "RISK ({})  {risk}", risk.kind().name())?;
    }
    Ok(())
}
