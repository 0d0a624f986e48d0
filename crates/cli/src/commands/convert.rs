//! `stillframe convert`: writes any recording as a session.

use std::{
    fs,
    io::{self, Write},
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde_json::json;
use stillframe_session::{Found, Session};

use super::{
    Outcome,
    output::{plain, print_json, save},
};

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
    /// Replace a zip that exists
    #[arg(long)]
    force: bool,
    /// Print what was written as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let session = Found::only(&args.input)?.open(args.page.map(|page| page as usize - 1))?;
    if args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        save(&args.output, args.force, |file| Ok(session.write_zip(file)?))?;
    } else {
        save_folder(&session, &args.output)?;
    }

    let timeline = session.timeline();
    let (frames, actions) = (timeline.frames.len(), timeline.actions.len());
    let warnings: Vec<_> = timeline.warnings.iter().map(|warning| &warning.message).collect();
    let path = args.output.display().to_string();
    if args.json {
        let pages = session.pages();
        print_json(&json!({
            "path": path, "frames": frames, "actions": actions, "pages": pages, "warnings": warnings,
        }))?;
        return Ok(Outcome::Fine);
    }
    let mut out = io::stdout().lock();
    let seconds = timeline.end / 1000.0;
    writeln!(
        out,
        "Wrote {}: {seconds:.1} s, {frames} frame(s), {actions} action(s).",
        plain(&path)
    )?;
    for warning in warnings {
        writeln!(out, "  note: {}", plain(warning))?;
    }
    for (number, page) in (1..).zip(session.pages()).filter(|(_, page)| !page.shown) {
        writeln!(out, "  --page {number}: {}, {} frame(s)", plain(&page.label), page.frames)?;
    }
    Ok(Outcome::Fine)
}

/// Fills a folder beside it and then renames that, so there is never half a session.
fn save_folder(session: &Session, folder: &Path) -> Result<()> {
    let is_empty = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    if !is_empty && folder.symlink_metadata().is_ok() {
        bail!("{} already exists. Choose another name, or remove it.", folder.display());
    }
    let attempt = || {
        let target = path::absolute(folder)?;
        let beside = tempfile::tempdir_in(target.parent().unwrap_or(&target))?;
        // Unlike the temporary folder, one inside it gets the user's usual permissions.
        let draft = beside.path().join("session");
        session.write_folder(&draft)?;
        if is_empty {
            fs::remove_dir(&target)?;
        }
        fs::rename(draft, target)
    };
    attempt().with_context(|| format!("cannot write {}", folder.display()))
}
