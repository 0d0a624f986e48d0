//! `stillframe diff`: compares two images.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, Result};
use serde::Serialize;
use stillframe_core::{
    geometry::Rect,
    pixels::{self, Diff, DiffOptions, DiffStyle, Image, Region},
};

use super::{Outcome, output};

/// Changes this close are reported as one region.
const REGION_GAP: u32 = 12;
const MOST_REGIONS_PRINTED: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// A PNG, JPEG or WebP image
    a: PathBuf,
    /// Another of the same size
    b: PathBuf,
    /// The colour distance that a pixel must pass to count, from 0 to 1
    #[arg(long, value_name = "T", default_value_t = DiffOptions::default().threshold, allow_negative_numbers = true)]
    threshold: f64,
    /// Count the pixels that look like anti-aliasing too
    #[arg(long)]
    include_aa: bool,
    /// Leave out a box; may be repeated
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse_box, allow_hyphen_values = true)]
    ignore: Vec<Rect>,
    /// Draw the differences in red, and anti-aliasing in yellow
    #[arg(long, value_name = "PNG")]
    output: Option<PathBuf>,
    /// Replace the output file if it exists
    #[arg(long)]
    force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    diff: Diff,
    regions: Vec<Region>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (a, b) = read_pair(&args.a, &args.b)?;
    let options =
        DiffOptions { threshold: args.threshold, include_aa: args.include_aa, ignore: args.ignore };
    let changes = pixels::changes(&a, &b, &options).with_context(|| {
        format!("cannot compare {} with {}", args.a.display(), args.b.display())
    })?;
    if let Some(path) = &args.output {
        let picture = pixels::diff_image(&a, &b, &options, &DiffStyle::default())?;
        output::save(path, args.force, |file| Ok(file.write_all(&picture.encode_png())?))?;
    }

    let report = Report { diff: Diff::from(&changes), regions: changes.regions(REGION_GAP) };
    if args.json {
        output::print_json(&report)?;
    } else {
        print(&report)?;
    }
    Ok(if changes.is_empty() { Outcome::Fine } else { Outcome::Finding })
}

fn print(Report { diff, regions }: &Report) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match diff.pixels {
        0 => writeln!(out, "No pixel differs.")?,
        1 => writeln!(out, "1 pixel differs.")?,
        pixels => writeln!(out, "{pixels} pixels differ ({:.4} %).", diff.share * 100.0)?,
    }
    for Region { bounds, pixels } in regions.iter().take(MOST_REGIONS_PRINTED) {
        writeln!(out, "  {pixels:>8} in {} at {},{}", bounds.size(), bounds.x, bounds.y)?;
    }
    match regions.len().saturating_sub(MOST_REGIONS_PRINTED) {
        0 => Ok(()),
        1 => writeln!(out, "  and 1 smaller region"),
        more => writeln!(out, "  and {more} smaller regions"),
    }
}

/// Decodes both at once, as that is most of the time.
pub(super) fn read_pair(a: &Path, b: &Path) -> Result<(Image, Image)> {
    let read = |path: &Path| {
        let decode = || anyhow::Ok(Image::decode(&fs::read(path)?)?);
        decode().with_context(|| format!("cannot read {}", path.display()))
    };
    thread::scope(|scope| {
        let second = scope.spawn(|| read(b));
        Ok((read(a)?, second.join().expect("decoding does not panic")?))
    })
}

pub(super) fn parse_box(text: &str) -> Result<Rect, &'static str> {
    let numbers: Result<Vec<u32>, _> = text.split(',').map(|part| part.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[x, y, width, height]) => Ok(Rect::new(x, y, width, height)),
        _ => Err("a box is four whole numbers of 0 or more, such as 353,596,112,37"),
    }
}
