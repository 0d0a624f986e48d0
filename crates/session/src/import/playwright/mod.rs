//! Playwright's traces. A session is made of one page.

mod calls;
mod log;
mod page;
mod request;
mod run;
mod screenshots;
mod throttle;
mod trace;

use std::{collections::HashMap, rc::Rc};

use stillframe_core::pixels;

use self::{log::Log, page::PageLog, trace::Trace};
use super::finish;
use crate::{
    Error, Files, Page, Secrets, Session,
    files::{join, split},
};

const TURN_ON: &str = "Record it with `screenshots: true` in `tracing.start()`, or with \
    `trace: 'on'` in Playwright Test's config.";

/// `paths` are the `.trace` files of one folder.
pub fn import(
    files: &Rc<dyn Files>,
    paths: &[String],
    file: &str,
    name: &str,
    page: Option<usize>,
) -> Result<Session, Error> {
    let mut secrets = Secrets::default();
    let mut logs = paths
        .iter()
        .map(|path| Log::read(&**files, path, &mut secrets))
        .collect::<Result<Vec<_>, _>>()?;
    let calls = calls::take_all(&mut logs);
    let trace = Trace { logs: &logs, calls: &calls, secrets: &secrets, file, name };
    let mut pages = pages(&trace);
    let busiest =
        (0..pages.len()).rev().max_by_key(|&at| (pages[at].steps().count(), pages[at].shots.len()));
    let Some(shown) = page.filter(|&page| page < pages.len()).or(busiest) else {
        return Err(Error::refused(file, "the trace has no screenshots", TURN_ON));
    };

    let folder = split(&paths[0]).0;
    let shots = &pages[shown].shots;
    let Some(image) =
        shots.iter().map(|shot| join(folder, &shot.image)).find(|path| files.contains(path))
    else {
        let cause = format!("the trace lists {} frames, but their images are missing", shots.len());
        return Err(Error::refused(
            file,
            cause,
            "Use the whole trace.zip, as Playwright wrote it.",
        ));
    };
    let size_of = |path: &str| Some(pixels::Header::read(&files.read(path).ok()?).ok()?.size);
    pages[shown].leave_out_screenshots(&|shot| size_of(&join(folder, &shot.image)));
    let number = (pages.len() > 1).then_some(shown as u32 + 1);
    let mut session =
        finish(files.clone(), folder, file, pages[shown].records(number, size_of(&image)))?;
    if pages.len() > 1 {
        let describe = |(at, page): (usize, &PageLog)| Page {
            label: page.address().unwrap_or_else(|| format!("Page {}", at + 1)),
            frames: page.shots.len(),
            shown: at == shown,
        };
        session.pages = pages.iter().enumerate().map(describe).collect();
        let message =
            format!("The trace has {} pages, and this is page {}.", pages.len(), shown + 1);
        session.warn(0.0, message);
    }
    Ok(session)
}

/// The pages that have frames. A page can span several logs, all on one clock.
fn pages<'a>(trace: &'a Trace) -> Vec<PageLog<'a>> {
    let mut pages: Vec<PageLog> = Vec::new();
    let mut places = HashMap::new();
    for log in trace.logs {
        for shot in &log.shots {
            let place = *places.entry(&shot.page).or_insert_with(|| {
                pages.push(PageLog::new(trace, &shot.page));
                pages.len() - 1
            });
            pages[place].add_shot(shot, log);
        }
    }
    for call in trace.calls {
        if let Some(&place) = call.part.page.as_ref().and_then(|page| places.get(page)) {
            pages[place].calls.push(call);
        }
    }
    pages.iter_mut().for_each(|page| page.shots.sort_by(|a, b| a.t.total_cmp(&b.t)));
    pages
}
