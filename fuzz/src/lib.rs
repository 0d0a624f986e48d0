//! What must hold for any input.

use std::rc::Rc;

use stillframe_session::{Error, Files, Memory, Session, Storage, discover, open};

/// Whatever opens is in time order, and opens again to the same steps once it is saved.
pub fn open_and_save(files: &[(&str, &[u8])]) {
    let Ok(session) = open_first(files) else { return };
    let timeline = session.timeline();
    assert!(timeline.frames.is_sorted_by(|a, b| a.t <= b.t));
    assert!(timeline.actions.is_sorted_by(|a, b| a.t <= b.t));
    assert!(timeline.end.is_finite() && timeline.network.iter().all(|it| it.rx.is_finite()));

    let mut zip = Vec::new();
    if session.write_zip(&mut zip, Storage::Tiles).is_ok() {
        let copy = open_first(&[("copy", &zip)]).expect("a saved session opens");
        assert_eq!(copy.timeline().frames.len(), timeline.frames.len());
        assert_eq!(copy.timeline().actions.len(), timeline.actions.len());
        assert_eq!(copy.timeline().network, timeline.network);
    }
}

pub fn open_first(files: &[(&str, &[u8])]) -> Result<Session, Error> {
    let memory = Memory::default();
    files.iter().for_each(|(path, bytes)| memory.insert(path, bytes));
    let files: Rc<dyn Files> = Rc::new(memory);
    open(&files, &discover(&files)?[0], None)
}
