//! Tells each open session's story when it is first needed, and keeps it while it holds.

use std::collections::HashMap;

use stillframe_core::{
    diagnose::StepReport,
    frames::Paused,
    races::{Aftermath, Story, find_all},
    settings::Settings,
    step::test_name,
};
use stillframe_messages::{Key, Listing, Update};

use super::{lookups::Lookups, pace};
use crate::{browser::tell, library::OpenSession, workspace::Workspace};

/// Besides the one in focus. A suite of many runs must not keep the cause waiting.
const MOST_PEERS: usize = 16;

/// A session's edition, how many steps it has, and its outcome.
type Version = (u32, usize, Option<bool>);

#[derive(Default)]
struct Telling {
    version: Version,
    steps: Vec<(StepReport, Aftermath)>,
    story: Option<Story>,
}

#[derive(Default)]
pub struct Stories {
    by_session: HashMap<Key, Telling>,
    /// The sessions that the findings were last worked out from, the one in focus first.
    answered: Vec<(Key, Version)>,
}

fn version(open: &OpenSession) -> Version {
    let timeline = open.session.timeline();
    (open.edition, timeline.actions.len() + timeline.lookups.len(), timeline.passed)
}

impl Stories {
    /// In the order of `keys`, without those that are closed.
    pub fn of(&mut self, workspace: &mut Workspace, keys: &[Key]) -> Result<Vec<&Story>, Paused> {
        for (at, key) in keys.iter().enumerate() {
            let Some(version) = workspace.library.get(key).map(version) else { continue };
            let telling = self.by_session.entry(key.clone()).or_default();
            if telling.version != version {
                *telling = Telling { version, ..Telling::default() };
            }
            if telling.story.is_none() {
                workspace.library.prefetch(&keys[at + 1..]);
                let Some(open) = workspace.library.get_mut(key) else { continue };
                telling.finish(open)?;
                if workspace.focus.session.as_ref() != Some(key) {
                    open.analyser.meter.release();
                }
            }
        }
        Ok(keys.iter().filter_map(|key| self.by_session.get(key)?.story.as_ref()).collect())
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
            let story = self.by_session.get_mut(key).and_then(|it| it.story.as_mut());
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
        self.by_session.retain(|key, _| listings.iter().any(|it| it.key == *key));
    }

    /// The inspector keeps nothing of a session that it has left.
    pub fn forget_answer(&mut self) {
        self.answered.clear();
    }
}

impl Telling {
    fn finish(&mut self, open: &mut OpenSession) -> Result<(), Paused> {
        let timeline = open.session.timeline();
        for step in self.steps.len()..timeline.actions.len() {
            pace::checkpoint()?;
            let report = open.analyser.report(timeline, step, &Settings::default())?;
            self.steps.push((report.without_polls(), open.analyser.aftermath(timeline, step)?));
        }
        self.story = Some(Story::new(timeline, self.steps.iter().map(|(a, b)| (a, b))));
        self.steps = Vec::new();
        Ok(())
    }
}
