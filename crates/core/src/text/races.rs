//! Why a run failed, and what could fail one that passed.

use std::fmt::{Display, Formatter, Result};

use super::numbers::{area, bytes, count, ms, seconds, whole};
use crate::{
    races::{
        Certainty, Difference, Explanation, IdleSleep, Late, Load, LoadKind, Race, SlowRequest,
        Step,
    },
    runs::Trouble,
    step::{StepId, file_and_line},
};

/// A locator of this length fits on a line with its command and place.
const LONGEST_LABEL: usize = 60;

/// A gap under a second is told in milliseconds.
fn span(value: f64) -> String {
    if value < 1000.0 { ms((value / 10.0).round().max(1.0) * 10.0) } else { seconds(value) }
}

/// The parts of a sentence, each with whether it stood between backticks as code.
pub fn quoting(sentence: &str) -> impl Iterator<Item = (&str, bool)> {
    sentence.split('`').zip([false, true].into_iter().cycle())
}

fn capitalised(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn passing_runs(runs: usize) -> String {
    match runs {
        1 => "the passing run".into(),
        _ => format!("the {} passing runs", whole(runs as f64)),
    }
}

impl StepId {
    /// The end of a long locator says most about its element.
    pub fn short_title(&self) -> String {
        let Some(label) = &self.label else { return self.command.clone() };
        let skipped = label.chars().count().saturating_sub(LONGEST_LABEL);
        if skipped == 0 {
            return self.title();
        }
        let tail: String = label.chars().skip(skipped).collect();
        format!(
            "{} …{}",
            self.command,
            tail.split_once(").").map_or(&*tail, |(_, last_calls)| last_calls)
        )
    }
}

impl Step {
    /// Such as "`click getByText('Save')` at pages.ts:41 (from cart.spec.ts:20)".
    pub fn mention(&self) -> String {
        if self.is_error() {
            return format!("the test's own error{}", self.whereabouts());
        }
        format!("`{}`{}", self.id.short_title(), self.whereabouts())
    }

    /// A helper's line means little without the line in the test that led to it.
    fn whereabouts(&self) -> String {
        let Some(own) = &self.id.location else { return String::new() };
        let file = |line| file_and_line(line).0;
        let test_file = file(self.callers.last().unwrap_or(own));
        match self.lines().find(|line| file(line) == test_file).filter(|&line| line != own) {
            Some(line) => format!(" at {own} (from {line})"),
            None => format!(" at {own}"),
        }
    }

    fn result(&self, found: u32) -> String {
        match found {
            0 | 1 if self.id.command.starts_with("is") => (found == 1).to_string(),
            _ => whole(f64::from(found)),
        }
    }
}

impl Load {
    /// For one that is an error.
    pub(super) fn fate(&self) -> String {
        self.status.map_or("failed".into(), |status| format!("answered {status}"))
    }
}

impl Display for Load {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self.kind {
            LoadKind::Bytes => f.write_str("a request"),
            _ => write!(f, "`{}`", format!("{} {}", self.method, self.path).trim_start()),
        }
    }
}

impl Race {
    /// What was too short, and the request that it was too short for, else what else was not over.
    fn brief(&self) -> String {
        let request = self.request.as_ref().map(|request| request.told(self.passing_runs));
        format!("{} {}", self.lead_and_upshot().0, request.unwrap_or_else(|| self.outran()))
    }

    /// For one that the run got away with.
    pub fn as_latent(&self) -> String {
        format!("{self} It did no harm in this run.")
    }

    /// What was too short, and then, where that does not name them, the two steps.
    fn lead_and_upshot(&self) -> (String, Option<String>) {
        let (action, reader) = (self.action.mention(), self.reader.mention());
        // A small lower bound only says that the recording ended soon.
        let by = match self.too_soon_ms.filter(|&by| by >= if self.is_exact { 50.0 } else { 500.0 })
        {
            Some(by) if self.is_exact => format!("{} too soon", span(by)),
            Some(by) => format!("at least {} too soon", span(by)),
            None => "too soon".into(),
        };
        match (&self.sleep, self.action.waited_ms) {
            _ if self.reader.gave_up() => {
                let limit = ms(self.reader.limit_ms.unwrap_or(self.reader.end - self.reader.start));
                (
                    format!("{reader} gave up {by}, after {limit}."),
                    Some(format!("It was waiting on {action}.")),
                )
            }
            (Some(sleep), _) => {
                let length = ms(sleep.limit_ms.unwrap_or(sleep.end - sleep.start));
                let at = sleep.id.location.as_ref().map_or(String::new(), |at| format!(" at {at}"));
                let upshot = format!("So {reader} ran before {action} had taken effect.");
                (format!("The {length} sleep{at} ended {by}."), Some(upshot))
            }
            (None, Some(_)) => (format!("The wait after {action} ended {by} for {reader}."), None),
            (None, None) => (format!("{} came {by} after {action}.", capitalised(&reader)), None),
        }
    }

    /// What was not over yet.
    fn outran(&self) -> String {
        let late = self.late.map(|late| {
            let (Late { region, screen, .. }, after) = (late, span(late.t - self.action.end));
            let place = match region.area() * 4 >= screen.area() * 3 {
                true => "screen".into(),
                false => format!("{} at {},{}", area(region), region.x, region.y),
            };
            match late.was_moving {
                true => format!("The {place} was still changing {after} after the action."),
                false => format!("The {place} changed only {after} after the action."),
            }
        });
        let request = self.request.as_ref().map(|request| request.told(self.passing_runs));
        match [request, late].into_iter().flatten().collect::<Vec<_>>() {
            sentences if !sentences.is_empty() => sentences.join(" "),
            _ if self.passing_runs == 0 => "Its effect went on past that step.".into(),
            _ => format!(
                "In {} that effect had come by then. Here it had not begun, and no request was open, \
                 so a timer of the page's was late, or never fired.",
                passing_runs(self.passing_runs)
            ),
        }
    }

    fn results(&self) -> Option<String> {
        let (found, usual) = self.reader.found.zip(self.usual_result).filter(|(a, b)| a != b)?;
        let [found, usual] = [found, usual].map(|it| self.reader.result(it));
        Some(format!("`{}` gave {found}, where passing runs get {usual}.", self.reader.id.command))
    }
}

impl Display for Race {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let (lead, upshot) = self.lead_and_upshot();
        let sentences = [Some(lead), Some(self.outran()), upshot, self.results()];
        f.write_str(&sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

impl SlowRequest {
    fn told(&self, runs: usize) -> String {
        let (load, took) = (&self.load, span(self.took_ms));
        if let Some(received) = load.bytes {
            let brought = (received > 0.0).then(|| format!(", and brought {}", bytes(received)));
            return format!("The network was busy for {took}{}.", brought.unwrap_or_default());
        }
        let here = match load.end {
            _ if self.is_cut_off => format!("was cut off after {took} by leaving the page"),
            _ if load.is_aborted() => format!("was given up after {took}"),
            None => format!("was still open after {took}"),
            Some(_) => format!("took {took}"),
        };
        let Some((least, most)) = self.usual_ms else { return format!("{load} {here}.") };
        let verb = if load.end.is_none() || load.is_aborted() { "took " } else { "" };
        let bound = if span(least) == span(most) { "" } else { "at most " };
        format!("{load} {here} here, and {verb}{bound}{} in {}.", span(most), passing_runs(runs))
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::FailedRequest { load, usual } => {
                let usual = usual.map(|it| format!(" here, and answers {it} in passing runs"));
                write!(f, "{load} {}{}.", load.fate(), usual.unwrap_or_default())
            }
            Self::RiskyHit(step) => {
                write!(f, "The cache answered {}, and that hit may be wrong.", step.mention())
            }
            Self::OtherResult { step, usual } => {
                let [found, usual] = [step.found.unwrap_or(0), *usual].map(|it| step.result(it));
                write!(
                    f,
                    "{} gave {found} here, and gives {usual} in passing runs.",
                    step.mention()
                )
            }
            Self::OtherStep(step) => write!(f, "No passing run has {}.", step.mention()),
            Self::EveryRun(runs) => write!(f, "It fails there in each of {}.", count(*runs, "run")),
            Self::AtRest(rest) => {
                write!(f, "Nothing had changed, and no request had been open, for {}.", span(*rest))
            }
        }
    }
}

impl Explanation {
    /// Such as "The test failed on `toBe` at cart.spec.ts:25."
    fn headline(&self) -> String {
        match &self.error {
            Some(error) if self.step.is_error() => {
                format!(
                    "The test failed{}: {}.",
                    self.step.whereabouts(),
                    error.trim_end_matches('.')
                )
            }
            None if self.step.is_error() => "The test failed after its last step.".into(),
            _ => format!("The test failed on {}.", self.step.mention()),
        }
    }

    /// Whether anything speaks against timing, beyond that nothing speaks for it.
    pub fn is_not_timing(&self) -> bool {
        let was_at_rest = self.differences.iter().any(|it| matches!(it, Difference::AtRest(_)));
        let rules_out = |it: &Difference| match it {
            // Two runs can lose one race.
            &Difference::EveryRun(runs) => {
                self.race.is_none() && (was_at_rest || runs > 2 && !self.has_short_limit)
            }
            other => other.is_cause(),
        };
        self.cause().is_none() && self.differences.iter().any(rules_out)
    }

    /// For one with no race to blame.
    fn ruling(&self) -> &'static str {
        if self.is_not_timing() { "Timing does not explain it." } else { "Its cause is unknown." }
    }

    /// What would settle it.
    fn next_step(&self) -> Option<String> {
        let limit = self.step.limit_ms.filter(|_| self.has_short_limit);
        let retry = limit.map(|limit| {
            format!("Its limit of {} is the test's shortest, so try a longer one.", ms(limit))
        });
        let always_fails = self.differences.iter().any(|it| matches!(it, Difference::EveryRun(_)));
        let compare = (self.passing_runs == 0 && !always_fails).then(|| {
            "A passing run of this test, checked with it, would show what differs.".into()
        });
        let sentences: Vec<String> = [retry, compare].into_iter().flatten().collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}

fn hedge(race: &Race) -> &'static str {
    if race.certainty == Certainty::Clear { "" } else { "Probably a race. " }
}

/// Short enough for a list of tests.
impl Display for Trouble {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Failure(failure) => match failure.cause() {
                Some(race) => write!(f, "{}{}", hedge(race), race.brief()),
                None => {
                    let cause = failure.differences.iter().find(|it| it.is_cause());
                    let cause = cause.map_or(String::new(), |cause| format!(" {cause}"));
                    write!(f, "{} {}{cause}", failure.headline(), failure.ruling())
                }
            },
            Self::Latent(race) => write!(f, "{} It did no harm.", race.brief()),
            Self::Wait(id, verdict) => {
                let how = verdict.meaning().trim_start_matches("It ");
                write!(f, "The wait after `{}` {how}.", id.short_title())
            }
        }
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if let Some(race) = self.cause() {
            write!(f, "{}{race}", hedge(race))?;
            return if race.reader == self.step {
                Ok(())
            } else {
                write!(f, " {}", self.headline())
            };
        }
        let mut sentences = vec![self.headline(), self.ruling().into()];
        sentences.extend(self.differences.iter().map(ToString::to_string));
        if !self.is_not_timing() {
            sentences.extend(
                self.race.as_ref().map(|race| format!("One lead, too weak to blame: {race}")),
            );
            sentences.extend(self.next_step());
        }
        f.write_str(&sentences.join(" "))
    }
}

impl IdleSleep {
    pub fn advice(&self, is_playwright: bool) -> &'static str {
        match is_playwright {
            _ if self.precedes_retry => {
                "The next step waits by itself, so delete it, unless that step must see that nothing happens."
            }
            true => "Put an assertion on what it waits for in its place.",
            false => "Put a `find` of what it waits for in its place.",
        }
    }
}
