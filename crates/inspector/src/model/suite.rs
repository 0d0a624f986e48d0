//! The open sessions as tests and their runs.

use std::collections::{BTreeMap, HashMap};

use stillframe_core::runs::{Overview, group_pages};
use stillframe_messages::{Key, Listing};

pub struct Test {
    pub name: String,
    /// The sessions of each run's pages.
    pub runs: Vec<Vec<Listing>>,
}

impl Test {
    pub fn runs_that(&self, passed: bool) -> impl Iterator<Item = &Listing> {
        self.runs.iter().filter_map(move |run| run.iter().find(|it| it.passed == Some(passed)))
    }

    pub fn has(&self, key: &Key) -> bool {
        self.runs.iter().flatten().any(|listing| listing.key == *key)
    }
}

#[derive(Default)]
pub struct Suite {
    /// By name.
    pub tests: Vec<Test>,
    /// For each test's name, with the sessions that it numbers.
    pub overviews: HashMap<String, (Vec<Key>, Overview)>,
    /// For each session of a test with several runs, which it is of.
    numbers: HashMap<Key, usize>,
}

impl Suite {
    pub fn list(&mut self, library: &[Listing]) {
        let mut by_test = BTreeMap::<_, Vec<_>>::new();
        for listing in library.iter().filter(|listing| listing.steps > 0) {
            by_test.entry(&listing.test).or_default().push(listing);
        }
        let test = |(name, sessions): (&String, Vec<&Listing>)| {
            let starts =
                sessions.iter().map(|it| Some((it.started_at.as_deref()?, it.page.unwrap_or(1))));
            let run = |run: Vec<usize>| run.into_iter().map(|at| sessions[at].clone()).collect();
            Test { name: name.clone(), runs: group_pages(starts).into_iter().map(run).collect() }
        };
        self.tests = by_test.into_iter().map(test).collect();
        self.numbers.clear();
        for runs in self.tests.iter().map(|test| &test.runs).filter(|runs| runs.len() > 1) {
            for (run, number) in runs.iter().zip(1..) {
                self.numbers.extend(run.iter().map(|listing| (listing.key.clone(), number)));
            }
        }
    }

    pub fn runs(&self) -> usize {
        self.tests.iter().map(|test| test.runs.len()).sum()
    }

    /// Of these sessions, one that failed of the test that leads the list.
    pub fn leading_failure(&self, among: &[Key]) -> Option<&Key> {
        let failure = |test: &Test| test.runs_that(false).any(|it| among.contains(&it.key));
        let failed = self.tests.iter().filter(|test| failure(test));
        let leading = failed.min_by_key(|test| test.runs_that(true).next().is_none())?;
        leading.runs_that(false).next().map(|listing| &listing.key)
    }

    pub fn test_of(&self, key: &Key) -> Option<&Test> {
        self.tests.iter().find(|test| test.has(key))
    }

    /// Unless the test has gained or lost a session since.
    pub fn overview(&self, test: &Test) -> Option<&(Vec<Key>, Overview)> {
        let finished = test.runs.iter().flatten().filter(|listing| !listing.streaming).count();
        self.overviews.get(&test.name).filter(|(keys, _)| keys.len() == finished)
    }

    /// A run of the same test that passed, on the same page if it has that.
    pub fn passing_twin(&self, own: &Listing) -> Option<&Key> {
        let sessions = self.test_of(&own.key)?.runs.iter().flatten();
        let passing = sessions.filter(|it| it.passed == Some(true) && it.key != own.key);
        passing.min_by_key(|it| it.page != own.page).map(|it| &it.key)
    }

    /// What tells a run from the others of its test, such as "Passed · retry 1 · run 2".
    pub fn tags(&self, listing: &Listing) -> Vec<String> {
        let tags = [
            listing.passed.map(|passed| if passed { "Passed" } else { "Failed" }.into()),
            listing.attempt.filter(|&it| it > 1).map(|attempt| format!("retry {}", attempt - 1)),
            self.numbers.get(&listing.key).map(|number| format!("run {number}")),
            listing.page.filter(|&page| page > 1).map(|page| format!("page {page}")),
        ];
        tags.into_iter().flatten().collect()
    }

    /// For a list of all sessions. A narrow one still shows what comes first.
    pub fn title(&self, listing: &Listing) -> String {
        let mut parts = self.tags(listing);
        parts.push(listing.name.clone());
        parts.extend(self.numbers.contains_key(&listing.key).then(|| listing.key.clone()));
        parts.join(" · ")
    }
}
