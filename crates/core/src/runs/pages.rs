//! Which sessions are the pages of one run.

use std::collections::{HashMap, HashSet};

/// The recorder writes a session for each page of a run, and they start at the same moment. For the
/// start and the page of each session of one test, this gives each run's sessions, in the order
/// in which the runs were made.
pub fn group_pages<'a>(
    starts: impl IntoIterator<Item = Option<(&'a str, u32)>>,
) -> Vec<Vec<usize>> {
    let (mut runs, mut by_start, mut pages) = (Vec::new(), HashMap::new(), HashSet::new());
    let starts = Vec::from_iter(starts);
    for (session, start) in starts.iter().enumerate() {
        let start = start.filter(|&start| pages.insert(start));
        let run = start.map_or(runs.len(), |(at, _)| *by_start.entry(at).or_insert(runs.len()));
        runs.resize_with(runs.len().max(run + 1), Vec::new);
        runs[run].push(session);
    }
    runs.sort_by_key(|run: &Vec<usize>| starts[run[0]].ok_or(()).map(|(at, _)| at));
    runs
}
