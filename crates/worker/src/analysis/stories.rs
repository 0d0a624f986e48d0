//! Tells each open session's story when it is first needed, and keeps it while it holds.

use std::collections::HashMap;

use stillframe_core::{
    frames::Paused,
    races::{Story, find_all},
    step::test_name,
};
use stillframe_messages::{Key, Listing, Update};

use super::{
    digest::{Digest, Digesting},
    helpers::Helpers,
    lookups::Lookups,
};
use crate::{
    browser::tell,
    library::{Library, OpenSession},
    workspace::Workspace,
};

/// Besides the one in focus. A suite of many runs must not keep the cause waiting.
const MOST_PEERS: usize = 16;

/// A session's edition, how many steps it has, its outcome, and whether it is still growing.
type Version = (u32, usize, Option<bool>, bool);

#[derive(Default)]
struct Telling {
    version: Version,
    so_far: Digesting,
    digest: Option<Digest>,
}

#[derive(Default)]
pub struct Stories {
    by_session: HashMap<Key, Telling>,
    helpers: Helpers,
    /// The sessions that the findings were last worked out from, the one in focus first.
    answered: Vec<(Key, Version)>,
}

fn version(open: &OpenSession) -> Version {
    let timeline = open.session.timeline();
    let steps = timeline.actions.len() + timeline.lookups.len();
    (open.edition, steps, timeline.passed, open.streaming)
}

impl Stories {
    fn telling(&mut self, open: &OpenSession) -> &mut Telling {
        let telling = self.by_session.entry(open.key.clone()).or_default();
        if telling.version != version(open) {
            *telling = Telling { version: version(open), ..Telling::default() };
        }
        telling
    }

    /// That of a session which [`Self::of`] or a helper has been through.
    pub fn digest(&self, key: &Key) -> Option<&Digest> {
        self.by_session.get(key)?.digest.as_ref()
    }

    /// In the order of `keys`, without those that are closed.
    pub fn of(&mut self, workspace: &mut Workspace, keys: &[Key]) -> Result<Vec<&Story>, Paused> {
        for (at, key) in keys.iter().enumerate() {
            let library = &mut workspace.library;
            if library.get(key).is_none_or(|open| self.telling(open).digest.is_some()) {
                continue;
            }
            let Some(open) = library.get_mut(key) else { continue };
            let telling = self.telling(open);
            telling.digest = Some(telling.so_far.finish(open)?);
            if workspace.focus.session.as_ref() != Some(key) {
                open.analyser.meter.release();
            }
            library.prefetch(keys[at + 1..].iter().filter(|key| self.digest(key).is_none()));
        }
        Ok(keys.iter().filter_map(|key| Some(&self.digest(key)?.story)).collect())
    }

    /// Says which sessions will be asked for, and in what order. Call it in each slice.
    pub fn share_out<'a>(&mut self, library: &Library, keys: impl IntoIterator<Item = &'a Key>) {
        for (key, digest) in self.helpers.collect() {
            if let Some(open) = library.get(&key).filter(|open| open.as_in_its_files().is_some()) {
                self.telling(open).digest.get_or_insert(digest);
            }
        }
        let due = Vec::from_iter(keys.into_iter().filter(|key| self.digest(key).is_none()));
        self.helpers.send(library, &due);
    }

    pub fn dismiss_helpers(&mut self) {
        self.helpers = Helpers::default();
    }

    /// Their last steps may have gained footage.
    pub fn forget_growing(&mut self) {
        self.by_session.retain(|_, Telling { version: (.., is_growing), .. }| !*is_growing);
    }

    /// The same, with the cache's risky hits noted in each run that failed.
    pub fn with_doubts(
        &mut self,
        workspace: &mut Workspace,
        lookups: &mut Lookups,
        keys: &[Key],
    ) -> Result<Vec<&Story>, Paused> {
        self.of(workspace, keys)?;
        for key in keys {
            let digest = self.by_session.get_mut(key).and_then(|it| it.digest.as_mut());
            let story = digest.map(|digest| &mut digest.story);
            if let Some(story) = story.filter(|story| story.failed.is_some()) {
                let risky = lookups.risky(&workspace.library, key)?;
                risky.into_iter().for_each(|lookup| story.doubt_lookup(lookup));
            }
        }
        self.of(workspace, keys)
    }

    /// Sends the findings of the session in focus, once its test is over.
    pub fn work(&mut self, workspace: &mut Workspace, lookups: &mut Lookups) -> Result<(), Paused> {
        let library = &workspace.library;
        let Some(own) = workspace.focus.session.as_ref().and_then(|key| library.get(key)) else {
            return Ok(());
        };
        let timeline = own.session.timeline();
        if timeline.passed.is_none() && timeline.failure.is_none() {
            self.answered.clear();
            return Ok(());
        }
        let is_peer = |open: &&OpenSession| {
            let other = open.session.timeline();
            open.key != own.key
                && timeline.passed != Some(true)
                && other.passed.is_some()
                && test_name(other) == test_name(timeline)
        };
        let runs =
            [own].into_iter().chain(library.sessions.iter().filter(is_peer).take(MOST_PEERS));
        let question: Vec<_> = runs.map(|open| (open.key.clone(), version(open))).collect();
        if question == self.answered {
            return Ok(());
        }
        let keys: Vec<_> = question.iter().map(|(key, _)| key.clone()).collect();
        let findings = find_all(&self.with_doubts(workspace, lookups, &keys)?).swap_remove(0);
        let guilty = findings.races().find_map(|race| race.action.action);
        tell(&keys[0], Update::Findings(Box::new(findings)));
        guilty.into_iter().for_each(|step| tell(&keys[0], Update::Opening(step)));
        self.answered = question;
        Ok(())
    }

    /// A key may come back for another session.
    pub fn keep_open(&mut self, listings: &[Listing]) {
        self.dismiss_helpers();
        self.by_session.retain(|key, _| listings.iter().any(|it| it.key == *key));
    }

    /// The inspector keeps nothing of a session that it has left.
    pub fn forget_answer(&mut self) {
        self.answered.clear();
    }
}
