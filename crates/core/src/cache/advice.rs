//! Thresholds that would keep the safe hits and turn the risky ones into misses.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{
    judge::decide,
    measure::Measurement,
    session::LookupReport,
    settings::{Command, Origin, Settings, Thresholds},
};

/// Round values, from loose to strict.
const SCREEN_STEPS: [f64; 14] =
    [0.15, 0.1, 0.07, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005, 0.0002, 0.0001, 0.0];
const ELEMENT_STEPS: [f64; 7] = [0.8, 0.85, 0.9, 0.95, 0.97, 0.99, 0.999];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub safe_hits: usize,
    pub risky_hits: usize,
    pub misses: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClientAdvice {
    pub find: Thresholds,
    pub assert: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallAdvice {
    pub command: Command,
    pub description: String,
    pub location: Option<String>,
    pub thresholds: Thresholds,
    /// Of this call's lookups.
    pub before: Tally,
    pub after: Tally,
}

/// The calls' advice builds on the client's. The tallies count the lookups that had an entry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    /// `None` where no other thresholds would do better.
    pub client: Option<ClientAdvice>,
    pub calls: Vec<CallAdvice>,
    pub before: Tally,
    pub after: Tally,
}

#[derive(Clone, Copy)]
struct Case<'a> {
    report: &'a LookupReport,
    measured: &'a Measurement,
    thresholds: Thresholds,
}

impl Case<'_> {
    /// What the call does not set itself comes from the client.
    fn with_client(self, client: Thresholds) -> Self {
        let own = &self.report.settings;
        let choose = |origin, own, client| if origin == Origin::Call { own } else { client };
        let thresholds = Thresholds {
            screen: choose(own.screen_origin, own.thresholds.screen, client.screen),
            element: choose(own.element_origin, own.thresholds.element, client.element),
        };
        Self { thresholds, ..self }
    }
}

fn tally<'a>(cases: impl IntoIterator<Item = Case<'a>>) -> Tally {
    let mut tally = Tally::default();
    for case in cases {
        match decide(case.measured, case.thresholds) {
            Ok(hit) if hit.risks.is_empty() => tally.safe_hits += 1,
            Ok(_) => tally.risky_hits += 1,
            Err(_) => tally.misses += 1,
        }
    }
    tally
}

/// The reports may come from many runs.
pub fn suggest<'a>(reports: impl IntoIterator<Item = &'a LookupReport>) -> Advice {
    let case = |report: &'a LookupReport| {
        Some(Case {
            report,
            measured: report.measurement.as_ref()?,
            thresholds: report.settings.thresholds,
        })
    };
    let cases: Vec<Case> = reports.into_iter().filter_map(case).collect();
    let before = tally(cases.iter().copied());

    let (mut asserts, mut finds): (Vec<_>, Vec<_>) =
        cases.into_iter().partition(|case| case.report.command == Command::Assert);
    let (find, find_changed) = tune_client(&mut finds);
    let (assert, assert_changed) = tune_client(&mut asserts);
    let client =
        (find_changed || assert_changed).then_some(ClientAdvice { find, assert: assert.screen });

    let mut groups: Vec<Vec<Case>> = Vec::new();
    let mut places = HashMap::new();
    for case in finds.into_iter().chain(asserts) {
        let place = *places.entry(call_of(case.report)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(case);
    }
    let calls = groups.iter_mut().filter_map(|group| tune_call(group)).collect();
    Advice { client, calls, before, after: tally(groups.into_iter().flatten()) }
}

/// Thresholds of the user's choice, in place of each lookup's own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Chosen {
    pub screen: Option<f64>,
    pub element: Option<f64>,
}

impl Chosen {
    pub fn over(self, own: Thresholds) -> Thresholds {
        let Self { screen, element } = self;
        Thresholds { screen: screen.unwrap_or(own.screen), element: element.unwrap_or(own.element) }
    }

    /// What a test needs to get them. A call that sets one itself would override the client's.
    pub fn advice(self, reports: &[LookupReport]) -> Advice {
        let reports = || reports.iter().filter(|it| !it.settings.thresholds.is_off());
        let is_set_by = |report: &LookupReport, is_call: bool| {
            let is_its = |origin| (origin == Origin::Call) == is_call;
            let has_element = report.command == Command::Find;
            self.screen.is_some() && is_its(report.settings.screen_origin)
                || self.element.is_some() && has_element && is_its(report.settings.element_origin)
        };
        let of_client = |is_assert: bool| {
            let alike = reports().filter(|it| (it.command == Command::Assert) == is_assert);
            self.over(inherited(alike.map(|it| &it.settings)))
        };
        let needs_client = reports().next().is_none() || reports().any(|it| is_set_by(it, false));
        let client = ClientAdvice { find: of_client(false), assert: of_client(true).screen };
        let mut advice = Advice { client: needs_client.then_some(client), ..Advice::default() };
        let mut seen = HashSet::new();
        for report in reports().filter(|it| is_set_by(it, true) && seen.insert(call_of(it))) {
            let thresholds = self.over(report.settings.thresholds);
            advice.calls.push(CallAdvice::of(report, thresholds));
        }
        advice
    }
}

impl CallAdvice {
    fn of(report: &LookupReport, thresholds: Thresholds) -> Self {
        let (description, location) = (report.description.clone(), report.location.clone());
        let (before, after) = Default::default();
        Self { command: report.command, description, location, thresholds, before, after }
    }
}

fn call_of(report: &LookupReport) -> (Command, &str, Option<&str>) {
    (report.command, &report.description, report.location.as_deref())
}

/// The client's thresholds, as the last lookups that did not set their own show them.
fn inherited<'a>(lookups: impl Iterator<Item = &'a Settings>) -> Thresholds {
    lookups.fold(Thresholds::default(), |client, own| Thresholds {
        screen: if own.screen_origin == Origin::Call { client } else { own.thresholds }.screen,
        element: if own.element_origin == Origin::Call { client } else { own.thresholds }.element,
    })
}

/// Every pair of round thresholds, the nearest to `now` first. The element's is never lowered, as
/// what a weaker match finds has not been seen.
fn alternatives(now: Thresholds) -> Vec<Thresholds> {
    let mut screens = SCREEN_STEPS.to_vec();
    screens.push(now.screen);
    screens.sort_by(|a, b| (a - now.screen).abs().total_cmp(&(b - now.screen).abs()));
    let stricter = ELEMENT_STEPS.into_iter().filter(|&step| step > now.element);
    let elements = std::iter::once(now.element).chain(stricter);
    let pairs = |screen| elements.clone().map(move |element| Thresholds { screen, element });
    screens.into_iter().flat_map(pairs).collect()
}

/// Changes the client only where that loses no safe hit, adds no risky one, and gains something.
/// What is left is for the calls to settle.
fn tune_client(cases: &mut [Case]) -> (Thresholds, bool) {
    let now = inherited(cases.iter().map(|case| &case.report.settings));
    let before = tally(cases.iter().copied());
    // A client's thresholds reach calls that were not recorded too, so one call is too little to go by.
    let helped_calls = |client: Thresholds| {
        let mut helped =
            cases.iter().filter(|case| tally([**case]) != tally([case.with_client(client)]));
        helped.next().is_some_and(|first| {
            helped.any(|case| case.report.description != first.report.description)
        })
    };
    let gain = |&client: &Thresholds| {
        let after = tally(cases.iter().map(|case| case.with_client(client)));
        let gain = after.safe_hits.checked_sub(before.safe_hits)?
            + before.risky_hits.checked_sub(after.risky_hits)?;
        Some(gain).filter(|&gain| gain > 0 && helped_calls(client))
    };
    let best =
        alternatives(now).into_iter().rev().filter_map(|client| Some((gain(&client)?, client)));
    let Some((_, client)) = best.max_by_key(|&(gain, _)| gain) else { return (now, false) };
    cases.iter_mut().for_each(|case| *case = case.with_client(client));
    (client, true)
}

/// A wrong answer costs more than any number of misses, so risky hits go first.
fn tune_call(cases: &mut [Case]) -> Option<CallAdvice> {
    let Case { report, thresholds: now, .. } = *cases.last()?;
    let under = |thresholds| tally(cases.iter().map(|&case| Case { thresholds, ..case }));
    let cost = |tally: Tally| (tally.risky_hits, tally.misses);
    let mut choices = alternatives(now);
    choices.push(Thresholds { screen: Thresholds::OFF.screen, ..now });
    let thresholds = choices.into_iter().min_by_key(|&choice| cost(under(choice)))?;
    let (before, after) = (tally(cases.iter().copied()), under(thresholds));
    if cost(after) >= cost(before) {
        return None;
    }
    cases.iter_mut().for_each(|case| case.thresholds = thresholds);
    Some(CallAdvice { before, after, ..CallAdvice::of(report, thresholds) })
}
