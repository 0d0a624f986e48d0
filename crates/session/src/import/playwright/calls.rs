//! Puts together the test's calls, whose parts are in the runner's log and in each context's.

use std::{collections::HashMap, mem};

use super::log::Log;
use crate::playwright::{Call, Part};

/// Two logs of one process give epochs that differ by rounding. Those of two machines differ by more.
const SAME_CLOCK_MS: f64 = 20.0;
/// More calls than this are never running at once, except in a trace that has lost their ends.
const MOST_RUNNING: usize = 64;

/// In the order of their starts, on the browser's clock.
pub fn take_all(logs: &mut [Log]) -> Vec<Call> {
    let browser_epoch = logs.iter().find(|log| !log.shots.is_empty()).and_then(|log| log.epoch);
    let (mut steps, mut messages) = (Vec::new(), Vec::new());
    for log in logs {
        guess_pages(log);
        let skew = log.epoch.zip(browser_epoch).map_or(0.0, |(own, browser)| own - browser);
        let skew = if skew.abs() > SAME_CLOCK_MS { skew } else { 0.0 };
        for part in mem::take(&mut log.parts) {
            match part.is_runners {
                true => steps.push(Some(part.later_by(skew))),
                false => messages.push(part),
            }
        }
    }
    // A step is linked by its id, or in older traces by its wall time.
    let keys = |(at, step): (usize, &Part)| [(step.link.clone(), at), (step.id.clone(), at)];
    let places: HashMap<_, _> = steps.iter().flatten().enumerate().flat_map(keys).collect();
    let with_step = |part: Part| {
        let step = places.get(&part.link).and_then(|&at| steps[at].take());
        Call::new(part, step)
    };
    let mut calls: Vec<_> = messages.into_iter().map(with_step).collect();
    calls.extend(steps.into_iter().flatten().map(|step| Call::new(step, None)));
    calls.sort_by(|a, b| a.part.start.total_cmp(&b.part.start));
    mark_polled(&mut calls);
    calls
}

fn mark_polled(calls: &mut [Call]) {
    let mut running: Vec<usize> = Vec::new();
    for at in 0..calls.len() {
        let (earlier, later) = calls.split_at_mut(at);
        running.retain(|&other| earlier[other].end().is_none_or(|end| end > later[0].part.start));
        running.iter().for_each(|&other| later[0].start_inside(&mut earlier[other]));
        running.extend((running.len() < MOST_RUNNING).then_some(at));
    }
}

/// With no snapshots, newer traces do not say which page a call went to. An input is taken to have
/// gone to the page that repainted next, and any other call where the one before it did.
fn guess_pages(log: &mut Log) {
    log.shots.sort_by(|a, b| a.t.total_cmp(&b.t));
    let mut latest = None;
    for part in log.parts.iter_mut().filter(|part| !part.is_runners) {
        let input = part.input_at.unwrap_or(part.start);
        let next = log.shots.get(log.shots.partition_point(|shot| shot.t < input));
        let repainted = || next.or(log.shots.last()).map(|shot| shot.page.clone());
        latest = part.page.take().or(latest.filter(|_| !part.is_input())).or_else(repainted);
        part.page.clone_from(&latest);
    }
}
