//! Matches the lookups of the session in focus against the other open sessions.

use std::rc::Rc;

use stillframe_core::{
    cache::{LookupReport, Matcher, Screens, suggest},
    frames::{FrameSource, Paused},
    pixels::Image,
    timeline::ImageId,
};
use stillframe_messages::{Key, Update};

use super::pace;
use crate::{browser::tell, library::Library, workspace::Workspace};

/// Uncached, as the matcher keeps what it measured.
impl Screens for &Library {
    fn load(&mut self, session: usize, image: ImageId) -> Result<Rc<Image>, String> {
        let images = self.sessions[session].session.images();
        let loaded = images.load(image).map(Rc::new);
        // Hundreds of sessions may be open.
        images.release();
        loaded
    }

    fn checkpoint(&self, _: usize) -> Result<(), Paused> {
        pace::checkpoint()
    }
}

#[derive(Default)]
pub struct Lookups {
    matcher: Matcher,
    /// The editions that the matcher's indices refer to.
    editions: u32,
    /// The session that was answered, and how much the library then held.
    answered: Option<(Key, usize)>,
}

impl Lookups {
    fn reports(&mut self, library: &Library, key: &Key) -> Result<Vec<LookupReport>, Paused> {
        let editions = library.editions();
        if editions != self.editions {
            *self = Self { editions, ..Self::default() };
        }
        let current = library.sessions.iter().position(|open| open.key == *key);
        let Some(current) = current else { return Ok(Vec::new()) };
        let timelines: Vec<_> =
            library.sessions.iter().map(|open| open.session.timeline()).collect();
        self.matcher.match_session(&timelines, current, &mut &*library)
    }

    /// Those of a session's lookups whose hits may be wrong.
    pub fn risky(&mut self, library: &Library, key: &Key) -> Result<Vec<usize>, Paused> {
        if library.get(key).is_none_or(|open| open.session.timeline().lookups.is_empty()) {
            return Ok(Vec::new());
        }
        let reports = self.reports(library, key)?;
        Ok(reports.iter().filter(|it| it.is_risky()).map(|it| it.index).collect())
    }

    pub fn work(&mut self, Workspace { library, focus, .. }: &Workspace) -> Result<(), Paused> {
        let Some(key) = focus.session.clone() else { return Ok(()) };
        let timelines = library.sessions.iter().map(|open| open.session.timeline());
        let held = timelines.map(|it| it.lookups.len() + usize::from(it.passed.is_some()));
        let question = (key, held.sum());
        if self.answered.as_ref() != Some(&question) || self.editions != library.editions() {
            let reports = self.reports(library, &question.0)?;
            let advice = Box::new(suggest(&reports));
            let keys = library.sessions.iter().map(|open| open.key.clone()).collect();
            tell(&question.0, Update::Lookups(reports, keys, advice));
            self.answered = Some(question);
        }
        Ok(())
    }

    /// The inspector keeps nothing of a session that it has left.
    pub fn forget_answer(&mut self) {
        self.answered = None;
    }
}
