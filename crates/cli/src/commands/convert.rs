//! `stillframe convert`: writes any recording as a session.

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use serde_json::json;
use stillframe_core::text::{count, seconds};
use stillframe_session::{Found, Session, Storage};

use super::Exit;
use crate::output::{plain, print, print_json, save, save_folder};

#[derive(clap::Args)]
pub struct Args {
    /// A Playwright trace, a Chrome trace, a folder of screenshots, or a session
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A zip if it ends in .zip, else a new folder
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Which page of a trace that has several, from 1 [default: the busiest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    page: Option<u32>,
    /// Write each frame as a whole PNG, and not only what changed in it
    #[arg(long)]
    png: bool,
    /// Replace a zip that exists
    #[arg(long)]
    force: bool,
    /// Print what was written as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let session = Found::only(&args.input)?.open(args.page.map(|page| page as usize - 1))?;
    let storage = if args.png { Storage::Whole } else { Storage::Tiles };
    if args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        save(&args.output, args.force, |file| Ok(session.write_zip(file, storage)?))?;
    } else {
        save_folder(&args.output, |folder| session.write_folder(folder, storage))?;
    }

    let path = args.output.display().to_string();
    if args.json {
        let timeline = session.timeline();
        let (frames, actions) = (timeline.frames.len(), timeline.actions.len());
        let warnings: Vec<_> = timeline.warnings.iter().map(|warning| &warning.message).collect();
        let pages = session.pages();
        print_json(&json!({
            "path": path, "frames": frames, "actions": actions, "pages": pages, "warnings": warnings,
        }))?;
    } else {
        print(|out| describe(out, &path, &session))?;
    }
    Ok(Exit::Fine)
}

fn describe(out: &mut dyn Write, path: &str, session: &Session) -> Result<()> {
    let timeline = session.timeline();
    let (frames, steps) =
        (count(timeline.frames.len(), "frame"), count(timeline.actions.len(), "step"));
    writeln!(out, "Wrote {}: {}, {frames}, {steps}.", plain(path), seconds(timeline.end))?;
    for warning in &timeline.warnings {
        writeln!(out, "  note: {}", plain(&warning.message))?;
    }
    for (number, page) in (1..).zip(session.pages()).filter(|(_, page)| !page.shown) {
        writeln!(out, "  --page {number}: {}, {} frame(s)", plain(&page.label), page.frames)?;
    }
    Ok(())
}
