//! Decodes a video into a journal.

use std::{cell::OnceCell, rc::Rc};

use stillframe_messages::Key;
use stillframe_session::{Files, RecordingPath, Session, reader};
use stillframe_video::Event;

use crate::{
    browser::journal::{Journal, SCRATCH},
    library::{OpenSession, Origin},
    workspace,
};

/// `report_progress` says whether to go on.
pub async fn import(
    files: &Rc<dyn Files>,
    recording: &RecordingPath,
    report_progress: fn(f64) -> bool,
) -> Result<Key, String> {
    let file = &recording.full_path();
    let reader = reader(files, recording).map_err(|error| error.to_string())?;
    let journal = Journal::create(SCRATCH).await;
    let (mut session, failure) = (Session::new(journal.clone()), OnceCell::new());
    let mut take = |event: Event| {
        let taken = match event {
            Event::Image { bytes, .. } => {
                journal.add_image(bytes).map(drop).map_err(|error| error.to_string())
            }
            Event::Record(record) => session.push(record),
            Event::Progress(done) => return report_progress(done),
        };
        taken.map_err(|why| failure.set(why)).is_ok()
    };
    let name = file.rsplit('/').next().unwrap_or(file);
    let decoded =
        stillframe_video::import(name, reader, &mut take).await.map_err(|error| error.to_string());
    let open = OpenSession::new(recording.full_path(), session, Origin::Journal(journal));
    if let Some(why) = failure.into_inner().or(decoded.err()) {
        open.discard().await;
        return Err(format!("{file}: {why}"));
    }
    Ok(workspace::change(|workspace| workspace.library.add(open)))
}
