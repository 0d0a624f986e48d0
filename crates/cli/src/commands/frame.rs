//! `stillframe frame`: writes one frame of a recording as a PNG.

use std::path::PathBuf;

use anyhow::{Context, Error, Result, ensure};
use stillframe_core::{frames::FrameSource, text::clock};
use stillframe_session::Found;

use super::Exit;
use crate::output::{plain, print, save};

#[derive(clap::Args)]
pub struct Args {
    /// A session, a trace or a folder of screenshots
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The PNG to write
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// The moment, in milliseconds from the start [default: the end]
    #[arg(long, value_name = "MS")]
    at: Option<f64>,
    /// Which page of a trace that has several, from 1 [default: the busiest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    page: Option<u32>,
    /// Replace the output file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let session = Found::only(&args.input)?.open(args.page.map(|page| page as usize - 1))?;
    let timeline = session.timeline();
    let t = args.at.unwrap_or(timeline.end);
    ensure!(
        (0.0..=timeline.end).contains(&t),
        "--at must be from 0 to {}, where the recording ends.",
        timeline.end
    );
    let frame = timeline.frame_at(t).with_context(|| match timeline.frames.first() {
        Some(first) => format!("the first frame is at {} ms.", first.t),
        None => "the recording has no frame.".into(),
    })?;
    let image = session.images().load(frame.image).map_err(Error::msg)?;
    save(&args.output, args.force, |file| Ok(file.write_all(&image.encode_png())?))?;
    let (path, taken) = (args.output.display().to_string(), clock(frame.t, 3));
    print(|out| {
        Ok(writeln!(out, "Wrote {}: the frame from {taken}, {}.", plain(&path), image.size())?)
    })?;
    Ok(Exit::Fine)
}
