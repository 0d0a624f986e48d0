//! Holds the findings against real runs with known causes, from `tests/fixtures/flakes`.

use std::{fs::File, io::BufReader, path::Path};

use lzma_rust2::XzReader;
use serde::Deserialize;
use stillframe_core::races::{Findings, Step, Story, find_all};

#[derive(Deserialize)]
struct Test {
    kind: String,
    about: String,
    action: Vec<String>,
    reader: Vec<String>,
    request: Option<String>,
    runs: Vec<Story>,
}

impl Test {
    fn is_right(&self, findings: &Findings) -> bool {
        let is_among = |lines: &[String], step: &Step| {
            step.id.location.as_ref().is_some_and(|it| lines.contains(it))
        };
        match (&*self.kind, findings.races().next()) {
            ("race", _) if findings.failure.is_none() => true,
            ("race", Some(race)) => {
                let request = race.request.as_ref().map(|it| &it.load.path);
                (is_among(&self.action, &race.action) || is_among(&self.reader, &race.reader))
                    && request == self.request.as_ref()
            }
            ("race", None) => false,
            (_, race) => race.is_none(),
        }
    }
}

/// What is said of the tests whose findings are not right, and whether any of those blames a step.
fn misses(judge: fn(&[Story]) -> Vec<Findings>) -> Vec<(String, bool)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/flakes");
    let read = |name: &str| -> Vec<Test> {
        let file = BufReader::new(File::open(folder.join(format!("{name}.json.xz"))).unwrap());
        serde_json::from_reader(BufReader::new(XzReader::new(file, false))).unwrap()
    };
    let tests: Vec<_> =
        ["admin-docs-editor", "lab-handbook-catalogue"].into_iter().flat_map(read).collect();
    assert_eq!(tests.iter().map(|test| test.runs.len()).sum::<usize>(), 102);
    let of_test = |test: &Test| {
        let wrong = judge(&test.runs).into_iter().filter(|findings| !test.is_right(findings));
        wrong
            .map(|findings| (test.about.clone(), findings.races().next().is_some()))
            .collect::<Vec<_>>()
    };
    tests.iter().flat_map(of_test).collect()
}

#[test]
fn with_its_other_runs_every_race_is_named_and_nothing_else() {
    assert_eq!(misses(|runs| find_all(&Vec::from_iter(runs))), []);
}

#[test]
fn a_run_alone_may_be_unknown_but_is_never_wrong() {
    let misses = misses(|runs| runs.iter().flat_map(|run| find_all(&[run])).collect());
    assert!(misses.len() <= 2 && misses.iter().all(|(_, blames)| !blames), "{misses:?}");
}
