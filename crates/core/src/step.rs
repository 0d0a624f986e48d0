//! Which step is which, in one run and across runs.

use std::{collections::HashMap, hash::Hash};

use serde::{Deserialize, Serialize};

use crate::timeline::Timeline;

/// What a recording says about where a step comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StepId {
    /// Empty where the recording names no test, and the location has to do.
    #[serde(default)]
    pub test: String,
    pub command: String,
    pub label: Option<String>,
    /// `file:line`.
    pub location: Option<String>,
}

impl StepId {
    pub fn of(timeline: &Timeline, step: usize) -> Self {
        let action = &timeline.actions[step];
        let (label, location) = (action.label.clone(), action.location.clone());
        let is_placed = timeline.test.is_none() && location.is_some();
        let test = if is_placed { String::new() } else { test_name(timeline) };
        Self { test, command: action.command.clone(), label, location }
    }

    pub fn all(timeline: &Timeline) -> Vec<Self> {
        (0..timeline.actions.len()).map(|step| Self::of(timeline, step)).collect()
    }

    /// Such as "click Save button".
    pub fn title(&self) -> String {
        let label = self.label.as_ref();
        label.map_or(self.command.clone(), |label| format!("{} {label}", self.command))
    }

    /// With neither a label nor a location, only its place in the run tells it from others.
    pub fn is_anonymous(&self) -> bool {
        self.label.is_none() && self.location.is_none()
    }

    /// What stays the same when lines are added above it.
    fn without_line(&self) -> (&str, &str, Option<&str>, Option<&str>) {
        let file = self.location.as_deref().map(|location| file_and_line(location).0);
        (&self.test, &self.command, self.label.as_deref(), file)
    }

    /// What stays the same when its label is made of data, such as an order's number.
    fn without_label(&self) -> Option<(&str, &str, &str)> {
        Some((&self.test, &self.command, self.location.as_deref()?))
    }
}

/// Such as "cart.spec.ts › pays", else the recording's own name.
pub fn test_name(timeline: &Timeline) -> String {
    match &timeline.test {
        Some(test) if test.file.is_empty() => test.name.clone(),
        Some(test) => format!("{} › {}", test.file, test.name),
        None => timeline.name.clone(),
    }
}

pub fn file_and_line(location: &str) -> (&str, Option<u32>) {
    let parts = location.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
    parts.map_or((location, None), |(file, line)| (file, Some(line)))
}

/// Equal for the same step in different runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepKey {
    /// Numbers the calls in the tests' code from 0, in the order that they are first seen.
    pub call: usize,
    /// How often its run had made that call before, as in a loop.
    pub repeat: usize,
}

/// Gives a key for each step of each run. Steps are the same if they have the same test, command,
/// label and file, and come in the same order. Those left over are the same if they have the same
/// test, command and location.
pub fn pair_steps<'a, Run>(runs: impl IntoIterator<Item = Run>) -> Vec<Vec<StepKey>>
where
    Run: IntoIterator<Item = &'a StepId>,
{
    let mut known = KnownCalls::default();
    let pair = |run: Run| {
        let (calls, mut keys) = calls_of(run);
        let numbers = known.number(&calls);
        keys.iter_mut().for_each(|key| key.call = numbers[key.call]);
        keys
    };
    runs.into_iter().map(pair).collect()
}

/// The distinct calls of one run, and each step's place among them.
fn calls_of<'a>(run: impl IntoIterator<Item = &'a StepId>) -> (Vec<&'a StepId>, Vec<StepKey>) {
    let (mut calls, mut latest) = (Vec::new(), HashMap::<&StepId, StepKey>::new());
    let key_of = |id: &'a StepId| {
        let key = match latest.get(id).filter(|_| !id.is_anonymous()) {
            Some(earlier) => StepKey { repeat: earlier.repeat + 1, ..*earlier },
            None => {
                calls.push(id);
                StepKey { call: calls.len() - 1, repeat: 0 }
            }
        };
        latest.insert(id, key);
        key
    };
    let keys = run.into_iter().map(key_of).collect();
    (calls, keys)
}

/// The calls of the runs so far, for each test.
#[derive(Default)]
struct KnownCalls<'a> {
    by_test: HashMap<&'a str, Vec<NumberedCall<'a>>>,
    count: usize,
}

type NumberedCall<'a> = (usize, &'a StepId);

impl<'a> KnownCalls<'a> {
    /// The number of each of a run's calls. One that is not known gets the next.
    fn number(&mut self, calls: &[&'a StepId]) -> Vec<usize> {
        let mut numbers = vec![None; calls.len()];
        let by_test = grouped(calls.iter().copied().enumerate(), |id| Some(&*id.test));
        for (test, own) in by_test {
            let known = self.by_test.get(test).map_or(&[][..], Vec::as_slice);
            pair_calls(&own, known).into_iter().for_each(|(at, number)| numbers[at] = Some(number));
        }
        let number = |(number, &id): (Option<usize>, &&'a StepId)| {
            number.unwrap_or_else(|| {
                self.by_test.entry(&id.test).or_default().push((self.count, id));
                self.count += 1;
                self.count - 1
            })
        };
        numbers.into_iter().zip(calls).map(number).collect()
    }
}

/// For those of `own` that are known, the number that each has in `known`.
fn pair_calls(own: &[NumberedCall], known: &[NumberedCall]) -> HashMap<usize, usize> {
    let mut pairs = HashMap::new();
    let namesakes = grouped(known.iter().copied(), |id| Some(id.without_line()));
    for (name, own) in grouped(own.iter().copied(), |id| Some(id.without_line())) {
        pairs.extend(namesakes.get(&name).map_or(Vec::new(), |known| pair_namesakes(&own, known)));
    }

    let taken: HashMap<usize, usize> = pairs.iter().map(|(&own, &known)| (known, own)).collect();
    let free = known.iter().copied().filter(|(number, _)| !taken.contains_key(number));
    let free = grouped(free, StepId::without_label);
    let left_over = own.iter().copied().filter(|(at, _)| !pairs.contains_key(at));
    for (place, own) in grouped(left_over, StepId::without_label) {
        pairs.extend(free.get(&place).map_or(Vec::new(), |known| in_order(&own, known)));
    }
    pairs
}

/// Calls that differ only in their line go by their order, as lines move. Where one run made only
/// some of the other's calls, on the very same lines, they go by those.
fn pair_namesakes(own: &[NumberedCall], known: &[NumberedCall]) -> Vec<(usize, usize)> {
    let lines = grouped(known.iter().copied(), |id| id.location.as_deref());
    let same_line = |&(at, id): &NumberedCall| Some((at, lines.get(id.location.as_deref()?)?[0].0));
    let by_line: Vec<_> = own.iter().filter_map(same_line).collect();
    if by_line.len() == own.len().min(known.len()) { by_line } else { in_order(own, known) }
}

fn in_order(own: &[NumberedCall], known: &[NumberedCall]) -> Vec<(usize, usize)> {
    own.iter().zip(known).map(|(own, known)| (own.0, known.0)).collect()
}

/// Each group keeps its order. A call with no key is in none.
fn grouped<'a, Key: Eq + Hash>(
    calls: impl Iterator<Item = NumberedCall<'a>>,
    key: impl Fn(&'a StepId) -> Option<Key>,
) -> HashMap<Key, Vec<NumberedCall<'a>>> {
    let mut groups = HashMap::<Key, Vec<_>>::new();
    for call in calls {
        key(call.1).into_iter().for_each(|key| groups.entry(key).or_default().push(call));
    }
    groups
}
