//! `stillframe diff`: compares two images.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use stillframe_core::{
    geometry::{Rect, Size},
    pixels::{self, Comparison, Diff, DiffOptions, DiffStyle, Image, Region},
};

use super::{
    Exit,
    images::{parse_box, read_pair},
};
use crate::output;

/// Changes this close are reported as one region.
const REGION_GAP: u32 = 12;
const MOST_REGIONS_PRINTED: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// A PNG, JPEG or WebP image
    a: PathBuf,
    /// Another. If their sizes differ, the part that they share is compared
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
    /// The pixels that differ, but under the threshold or as anti-aliasing.
    uncounted: u64,
    sizes: [Size; 2],
    /// From the top left. The shares are of this.
    compared: Size,
}

pub fn run(args: Args) -> Result<Exit> {
    let (a, b) = read_pair(&args.a, &args.b)?;
    let sizes = [a.size(), b.size()];
    let compared =
        Size::new(sizes[0].width.min(sizes[1].width), sizes[0].height.min(sizes[1].height));
    let shared = |image: Image| {
        if image.size() == compared { Ok(image) } else { image.crop(compared.bounds()) }
    };
    let (a, b) = (shared(a)?, shared(b)?);
    let options =
        DiffOptions { threshold: args.threshold, include_aa: args.include_aa, ignore: args.ignore };
    let Comparison { counted, raw } = pixels::compare(&a, &b, &options, 0).with_context(|| {
        format!("cannot compare {} with {}", args.a.display(), args.b.display())
    })?;
    if let Some(path) = &args.output {
        let picture = pixels::diff_image(&a, &b, &options, &DiffStyle::default())?;
        output::save(path, args.force, |file| Ok(file.write_all(&picture.encode_png())?))?;
    }

    let (diff, regions) = (Diff::from(&counted), counted.regions(REGION_GAP));
    let report = Report { diff, regions, uncounted: raw.pixels() - diff.pixels, sizes, compared };
    if args.json {
        output::print_json(&report)?;
    } else {
        output::print(|out| describe(out, &report, &options))?;
    }
    Ok(if counted.is_empty() && sizes[0] == sizes[1] { Exit::Fine } else { Exit::Finding })
}

fn describe(out: &mut dyn Write, report: &Report, options: &DiffOptions) -> Result<()> {
    let &Report { diff, ref regions, uncounted, sizes: [a, b], compared } = report;
    let differ = |pixels: u64| match pixels {
        1 => "1 pixel differs".into(),
        _ => format!(
            "{pixels} pixels differ ({:.4} %)",
            pixels as f64 * 100.0 / compared.area() as f64
        ),
    };
    if a != b {
        writeln!(
            out,
            "The sizes differ, {a} and {b}. This compares the {compared} at their top left."
        )?;
    }
    match (diff.pixels, uncounted) {
        (0, 0) if !options.ignore.is_empty() => {
            writeln!(out, "No pixel differs outside the ignored boxes.")?
        }
        (0, 0) => writeln!(out, "No pixel differs{}.", if a == b { "" } else { " there" })?,
        (0, _) => writeln!(out, "No pixel counts as different.")?,
        (pixels, _) => writeln!(out, "{}.", differ(pixels))?,
    }
    for Region { bounds, pixels } in regions.iter().take(MOST_REGIONS_PRINTED) {
        writeln!(out, "  {pixels:>8} in {} at {},{}", bounds.size(), bounds.x, bounds.y)?;
    }
    match regions.len().saturating_sub(MOST_REGIONS_PRINTED) {
        0 => {}
        1 => writeln!(out, "  and 1 smaller region")?,
        more => writeln!(out, "  and {more} smaller regions")?,
    }
    if uncounted > 0 {
        let (pixels, threshold) = (differ(uncounted), options.threshold);
        writeln!(
            out,
            "Not counted: {pixels} under the threshold of {threshold}, or as anti-aliasing."
        )?;
    }
    Ok(())
}
