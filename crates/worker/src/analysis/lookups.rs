//! Matches the lookups of the session in focus against the other open sessions.

use std::rc::Rc;

use stillframe_core::{
    cache::{Matcher, Screens, suggest},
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
        self.sessions[session].session.images().load(image).map(Rc::new)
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
    /// Those of its lookups whose hits may be wrong.
    pub risky: Vec<usize>,
}

impl Lookups {
    pub fn work(&mut self, workspace: &Workspace) -> Result<(), Paused> {
        let library = &workspace.library;
        let editions = library.editions();
        if editions != self.editions {
            *self = Self { editions, ..Self::default() };
        }
        let keys = || library.sessions.iter().map(|open| &open.key);
        let Some(current) = keys().position(|key| Some(key) == workspace.focus.session.as_ref())
        else {
            return Ok(());
        };
        let timelines: Vec<_> =
            library.sessions.iter().map(|open| open.session.timeline()).collect();
        let held = timelines
            .iter()
            .map(|timeline| timeline.lookups.len() + usize::from(timeline.passed.is_some()));
        let question = (library.sessions[current].key.clone(), held.sum());
        if self.answered.as_ref() != Some(&question) {
            let reports = self.matcher.match_session(&timelines, current, &mut &*library)?;
            self.risky = reports.iter().filter(|it| it.is_risky()).map(|it| it.index).collect();
            let advice = Box::new(suggest(&reports));
            tell(&question.0, Update::Lookups(reports, keys().cloned().collect(), advice));
            self.answered = Some(question);
        }
        Ok(())
    }
}
