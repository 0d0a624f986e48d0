//! Playwright's traces. A session is made of one page.

mod call;
mod log;
mod page;
mod request;
mod throttle;

use std::{collections::HashMap, rc::Rc};

use self::{log::Log, page::PageLog};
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
    logs.iter_mut().for_each(guess_pages);
    let pages = pages(&logs);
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
    let image = files.read(&image).unwrap_or_default();
    let mut session =
        finish(files.clone(), folder, file, pages[shown].records(&logs, &secrets, name, &image))?;
    if pages.len() > 1 {
        let describe = |(at, page): (usize, &PageLog)| Page {
            label: page.address(&secrets).unwrap_or_else(|| format!("Page {}", at + 1)),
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

/// With no snapshots, newer traces do not say which page a call went to. It is taken to be the
/// page that repainted next.
fn guess_pages(log: &mut Log) {
    log.shots.sort_by(|a, b| a.t.total_cmp(&b.t));
    for call in log.calls.iter_mut().filter(|call| call.page.is_none()) {
        let input = call.input_at.unwrap_or(call.start);
        let next = log.shots.get(log.shots.partition_point(|shot| shot.t < input));
        call.page = next.or(log.shots.last()).map(|shot| shot.page.clone());
    }
}

/// The pages that have frames. A page can span several logs, all on one clock.
fn pages(logs: &[Log]) -> Vec<PageLog<'_>> {
    let mut pages: Vec<PageLog> = Vec::new();
    let mut places = HashMap::new();
    for log in logs {
        for shot in &log.shots {
            let place = *places.entry(&shot.page).or_insert_with(|| {
                pages.push(PageLog::new(&shot.page));
                pages.len() - 1
            });
            pages[place].add_shot(shot, log);
        }
        for call in &log.calls {
            if let Some(&place) = call.page.as_ref().and_then(|page| places.get(page)) {
                pages[place].calls.push(call);
            }
        }
    }
    for page in &mut pages {
        page.shots.sort_by(|a, b| a.t.total_cmp(&b.t));
        page.calls.sort_by(|a, b| a.start.total_cmp(&b.start));
    }
    pages
}
