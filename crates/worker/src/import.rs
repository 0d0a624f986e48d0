//! Opens files, and the recordings left in the browser's storage.

use std::{cell::Cell, cmp::Reverse, rc::Rc};

use gloo_timers::future::TimeoutFuture;
use stillframe_core::cache::cache_key;
use stillframe_messages::{Event, InputFile, Key, Progress, Severity, Task};
use stillframe_session::{Files, RecordingPath, Shape, discover, open};

use crate::{
    browser::{input_files::InputFiles, journal::Journal, notify, post, yield_to_browser},
    library::{OpenSession, Origin},
    workspace::{self, Workspace},
};

mod video;

thread_local! {
    static IS_CANCELLED: Cell<bool> = const { Cell::new(false) };
}

pub fn cancel() {
    IS_CANCELLED.set(true);
}

/// Says whether to go on.
fn report_progress(done: f64) -> bool {
    post(&Event::Progress(Some(Progress { task: Task::Opening, done, behind: 0.0 })));
    !IS_CANCELLED.get()
}

/// A file that is refused is named, and the others still open.
pub async fn open_all(files: Vec<InputFile>) {
    IS_CANCELLED.set(false);
    let input = Rc::new(InputFiles::new(files));
    let files: Rc<dyn Files> = input.clone();
    let found = discover(&files).inspect_err(|error| notify(Severity::Error, error.to_string()));
    let (mut found, mut opened) = (found.unwrap_or_default(), Vec::new());
    if found.iter().any(|recording| recording.shape != Shape::CheckResults) {
        found.retain(|recording| recording.shape != Shape::CheckResults);
    }
    for (index, recording) in found.iter().enumerate() {
        if !report_progress(index as f64 / found.len() as f64) {
            break;
        }
        files.read_ahead(&mut found[index..].iter().map(RecordingPath::first_file), u64::MAX);
        let result = match recording.shape {
            Shape::Video => video::import(&files, recording, report_progress).await,
            _ => open_one(&input, recording),
        };
        opened.extend(result.inspect_err(|why| notify(Severity::Error, why)));
        yield_to_browser().await;
    }
    post(&Event::Progress(None));
    announce_library();
    workspace::with(|workspace| opened.sort_by_cached_key(|key| interest(workspace, key)));
    post(&Event::Opened(opened));
}

fn open_one(files: &Rc<InputFiles>, recording: &RecordingPath) -> Result<Key, String> {
    let session = files.session(recording, None)?;
    let key = Some(recording.full_path()).filter(|path| !path.is_empty());
    let key = key.unwrap_or_else(|| session.timeline().name.clone());
    let open = OpenSession::new(key, session, Origin::Files(files.clone(), recording.clone()));
    Ok(workspace::change(|workspace| workspace.library.add(open)))
}

/// The latest run that failed comes first, else the latest.
fn interest(workspace: &Workspace, key: &Key) -> impl Ord + use<> {
    let timeline = workspace.library.get(key).map(|open| open.session.timeline());
    Reverse(timeline.map(|timeline| (timeline.passed == Some(false), timeline.started_at.clone())))
}

pub fn announce_library() {
    post(&Event::Library(workspace::with(|workspace| workspace.library.listings())));
}

pub fn choose_page(key: &Key, page: usize) -> Result<(), String> {
    workspace::change(|workspace| {
        let Some(chosen) = workspace.library.get_mut(key) else { return Ok(()) };
        let Origin::Files(files, recording) = &chosen.origin else { return Ok(()) };
        let session = files.session(recording, Some(page))?;
        chosen.replace(session);
        Ok(())
    })
}

pub fn hash_test_file(file: InputFile) -> Result<(), String> {
    let path = file.path.clone();
    let bytes =
        InputFiles::new(vec![file]).read(&path).map_err(|error| format!("{path}: {error}."))?;
    post(&Event::TestFileKey { file: path, key: cache_key(&bytes) });
    Ok(())
}

pub async fn restore() {
    let mut names = Journal::names().await.unwrap_or_default();
    names.sort();
    // The worker from before a reload may take a moment to let go. Another tab never does.
    for pause_ms in [0, 250] {
        if !names.is_empty() {
            TimeoutFuture::new(pause_ms).await;
        }
        for name in std::mem::take(&mut names) {
            match Journal::open(&name).await {
                Ok(journal) => reopen(Rc::new(journal)).await,
                Err(_) => names.push(name),
            }
        }
    }
    announce_library();
    post(&Event::Restored);
}

async fn reopen(journal: Rc<Journal>) {
    let files: Rc<dyn Files> = journal.clone();
    let folder = RecordingPath::new("", Shape::Session);
    let is_worth_keeping = journal.is_only_copy() && journal.image_count() > 0;
    match is_worth_keeping.then(|| open(&files, &folder, None)) {
        // Nothing happened in it.
        Some(Ok(session))
            if journal.image_count() == 1 && session.timeline().actions.is_empty() =>
        {
            _ = journal.delete().await
        }
        Some(Ok(session)) => {
            let mut open =
                OpenSession::new(journal.name.clone(), session, Origin::Journal(journal));
            // This drops a half-written last line, which more lines must not follow.
            open.rewrite(|_| Ok(())).inspect_err(|why| notify(Severity::Error, why)).ok();
            workspace::change(|workspace| workspace.library.add(open));
        }
        Some(Err(error)) => {
            notify(Severity::Warning, format!("A stored recording did not open. {error}"))
        }
        None => _ = journal.delete().await,
    }
}
