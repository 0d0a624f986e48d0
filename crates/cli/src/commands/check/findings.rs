//! Says why each run failed and what could fail the others, from the stories of all of them.

use std::{collections::HashMap, mem};

use stillframe_core::{
    races::{Explanation, Findings, Race, Step, Story, find_all},
    step::file_and_line,
    text::code,
};

use crate::report::results::{
    CheckedSession, Finding, FindingKind, KeyFrame, Origin, WordedFix, open_command, own_command,
};

/// The first `fresh` sessions can be opened again for their key frames. Those from shards keep the
/// frames that they came with, where the finding stays the same.
pub fn add_all(sessions: &mut [CheckedSession], fresh: usize) {
    for session in sessions.iter_mut() {
        let risky = session.lookups.iter().enumerate().filter(|(_, lookup)| lookup.risky);
        risky.for_each(|(lookup, _)| {
            session.stories.iter_mut().take(1).for_each(|it| it.doubt_lookup(lookup))
        });
    }
    let stories: Vec<_> = sessions.iter().flat_map(|session| &session.stories).collect();
    let mut found = find_all(&stories).into_iter();
    let passing = sessions.iter().rev().filter(|session| session.passed == Some(true));
    let passing: HashMap<_, _> =
        passing.map(|it| (it.test().to_owned(), it.path.clone())).collect();

    for (index, session) in sessions.iter_mut().enumerate() {
        let old = session.failure.take().into_iter().chain(mem::take(&mut session.latent));
        let mut old_frames: HashMap<_, _> = old.map(|it| (it.id, it.key_frames)).collect();
        let (mut failures, mut latent, mut sleeps) = (Vec::new(), Vec::new(), Vec::new());
        for (place, story) in session.stories.iter().enumerate() {
            let Findings { failure, latent: races, sleeps: idle, .. } =
                found.next().unwrap_or_default();
            let page = (place > 0).then_some(story.page.saturating_sub(1) as usize);
            let peer = passing.get(session.test()).filter(|_| failure.is_some());
            let teller = Teller { story, path: &session.path, peer, session: index, page };
            failures.extend(failure.map(|failure| teller.failure(&failure)));
            latent.extend(
                races.iter().map(|race| teller.race(FindingKind::Latent, race, race.as_latent())),
            );
            sleeps.extend(idle);
        }
        // Each page of a trace has the failure, and the race is on one of them.
        let mut failure = failures.into_iter().rev().max_by_key(|it| (it.explained, it.certainty));
        for finding in failure.iter_mut().chain(&mut latent).filter(|_| index >= fresh) {
            finding.key_frames = old_frames.remove(&finding.id).unwrap_or_default();
        }
        session.passed = failure.as_ref().map(|_| false).or(session.passed);
        (session.failure, session.latent, session.sleeps) = (failure, latent, sleeps);
    }
}

struct Teller<'a> {
    story: &'a Story,
    path: &'a str,
    /// A passing run, which the inspector needs to come to the same finding.
    peer: Option<&'a String>,
    session: usize,
    page: Option<usize>,
}

/// Without its line, which moves.
fn name(step: &Step) -> String {
    let file =
        step.id.location.as_deref().map(|location| format!(" in {}", file_and_line(location).0));
    format!("{}{}", step.id.title(), file.unwrap_or_default())
}

impl Teller<'_> {
    fn failure(&self, failure: &Explanation) -> Finding {
        let summary = failure.to_string();
        if let Some(race) = failure.cause() {
            return self.race(FindingKind::Race, race, summary);
        }
        let inputs = self.story.steps.iter().filter(|step| step.start <= failure.step.start);
        let lead = failure.race.as_ref().filter(|_| !failure.is_not_timing());
        let kind =
            if failure.is_not_timing() { FindingKind::NotTiming } else { FindingKind::Unknown };
        Finding {
            kind,
            id: format!("failure | {} | {}", self.story.name, name(&failure.step)),
            prove: lead.and_then(|race| Some(own_command(&race.proof.as_ref()?.arguments()))),
            open: self.open(inputs.filter_map(|step| step.action).next_back()),
            key_frames: Vec::from_iter(self.frame("When it failed", &failure.step)),
            summary,
            ..Finding::default()
        }
    }

    fn race(&self, kind: FindingKind, race: &Race, summary: String) -> Finding {
        let snippet = code::for_race(race, self.session);
        let request = race.request.as_ref().map(|request| request.load.path.clone());
        let regions = Vec::from_iter(race.late.map(|late| late.region));
        let late = race.late.and_then(|late| {
            let crop = snippet.crop.map(|crop| (crop.region, crop.screen));
            let origin =
                Some(Origin { session: self.session, page: self.page, image: late.image?, crop });
            let (caption, regions) = match crop {
                Some(_) => ("What came late", Vec::new()),
                None => ("Afterwards", regions.clone()),
            };
            Some(KeyFrame {
                caption: caption.into(),
                screen: late.screen,
                regions,
                image: None,
                origin,
            })
        });
        let reader = self.frame(&format!("As {} ran", race.reader.id.command), &race.reader);
        let frames = [
            self.frame(&format!("Before {}", race.action.id.command), &race.action),
            reader.map(|frame| KeyFrame { regions, ..frame }),
            late,
        ];
        Finding {
            explained: true,
            certainty: Some(race.certainty),
            action: race.action.id.location.clone(),
            reader: race.reader.id.location.clone(),
            request: request.filter(|path| !path.is_empty()),
            summary,
            kind,
            id: format!(
                "{} | {} | {} | {}",
                kind.name(),
                self.story.name,
                name(&race.action),
                name(&race.reader)
            ),
            accepted: false,
            fix: Some(WordedFix { note: snippet.note, code: snippet.code, diff: None }),
            prove: race.proof.as_ref().map(|proof| own_command(&proof.arguments())),
            open: self.open(race.action.action),
            key_frames: frames.into_iter().flatten().collect(),
            race: Some(race.clone()),
        }
    }

    fn frame(&self, caption: &str, step: &Step) -> Option<KeyFrame> {
        let origin =
            Some(Origin { session: self.session, page: self.page, image: step.image?, crop: None });
        Some(KeyFrame {
            caption: caption.into(),
            screen: self.story.screen,
            regions: Vec::new(),
            image: None,
            origin,
        })
    }

    fn open(&self, action: Option<usize>) -> String {
        let page = self.page.map(|page| format!("--page {}", page + 1));
        let options: Vec<_> =
            page.into_iter().chain(action.map(|at| format!("--step {}", at + 1))).collect();
        let paths: Vec<_> = self.peer.map(String::as_str).into_iter().chain([self.path]).collect();
        open_command(&paths, &options.join(" "))
    }
}
