//! Sends the overview of each test: the picked one first, then the flaky and the failed.

use std::collections::HashMap;

use stillframe_core::{frames::Paused, runs::Overview};
use stillframe_messages::{Event, Key, Listing};

use super::{lookups::Lookups, pace, stories::Stories};
use crate::{browser::post, workspace::Workspace};

#[derive(Default)]
pub struct Suite {
    /// For each test, the sessions that its overview was of, with their editions.
    sent: HashMap<String, Vec<(Key, u32)>>,
}

impl Suite {
    pub fn work(
        &mut self,
        workspace: &mut Workspace,
        listings: &[Listing],
        stories: &mut Stories,
        lookups: &mut Lookups,
    ) -> Result<(), Paused> {
        let mut tests = HashMap::<&str, Vec<_>>::new();
        for (listing, open) in listings.iter().zip(&workspace.library.sessions) {
            if listing.steps > 0 && !listing.streaming {
                tests.entry(&listing.test).or_default().push((listing, open.edition));
            }
        }
        let editions = |sessions: &[(&Listing, u32)]| {
            Vec::from_iter(
                sessions.iter().map(|(listing, edition)| (listing.key.clone(), *edition)),
            )
        };
        self.sent.retain(|test, sent| tests.get(&**test).is_some_and(|now| editions(now) == *sent));
        let mut due = Vec::from_iter(tests.into_iter().filter(|it| !self.sent.contains_key(it.0)));
        due.sort_by_cached_key(|(test, sessions)| {
            let lacks = |is_it: &dyn Fn(&Listing) -> bool| !sessions.iter().any(|it| is_it(it.0));
            let is_picked = |it: &Listing| Some(&it.key) == workspace.focus.session.as_ref();
            let [failure, pass] =
                [false, true].map(|passed| lacks(&|it| it.passed == Some(passed)));
            (lacks(&is_picked), failure, pass, *test)
        });
        let sessions = due.iter().flat_map(|(_, sessions)| sessions);
        stories.share_out(&workspace.library, sessions.map(|(listing, _)| &listing.key));
        for (test, sessions) in due {
            let sessions = editions(&sessions);
            let keys: Vec<_> = sessions.iter().map(|(key, _)| key.clone()).collect();
            let overview = Overview::of(&stories.with_doubts(workspace, lookups, &keys)?);
            post(&Event::Overview(test.into(), keys, Box::new(overview)));
            self.sent.insert(test.into(), sessions);
            pace::checkpoint()?;
        }
        Ok(())
    }
}
