//! Decodes a video into a journal.

use std::{cell::OnceCell, rc::Rc};

use stillframe_messages::Key;
use stillframe_session::{Files, Recording, Session};
use stillframe_video::Event;

use super::report_progress;
use crate::{
    library::{Open, Origin},
    live::tape::{SCRATCH, new_journal},
    workspace,
};

pub async fn import(
    files: &Rc<dyn Files>,
    recording: &Recording,
    file: &str,
) -> Result<Key, String> {
    let reader = recording.reader(files).map_err(|error| error.to_string())?;
    let journal = new_journal(SCRATCH).await;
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
    let open = Open::new(recording.full_path(), session, Origin::Journal(journal));
    if let Some(why) = failure.into_inner().or(decoded.err()) {
        open.discard().await;
        return Err(format!("{file}: {why}"));
    }
    Ok(workspace::change(|workspace| workspace.library.add(open)))
}
