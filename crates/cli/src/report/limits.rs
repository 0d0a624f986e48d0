//! How many findings a check lets through.

use std::{fmt, str::FromStr};

use serde::Serialize;
use stillframe_core::text;

use super::{results::Results, totals::Totals};

#[derive(clap::Args)]
#[command(next_help_heading = "Limits (a count, a share such as 5%, or `any`)")]
pub struct Limits {
    /// Runs that failed because a step ran too soon
    #[arg(long, value_name = "LIMIT", default_value = "0")]
    max_races: Limit,
    /// Steps of other runs that do not retry, and used something that was still changing
    #[arg(long, value_name = "LIMIT", default_value = "0")]
    max_latent: Limit,
    /// Waits that ended before the screen was ready, harmless or not
    #[arg(long, value_name = "LIMIT", default_value = "any")]
    max_early: Limit,
    /// Waits that timed out
    #[arg(long, value_name = "LIMIT", default_value = "any")]
    max_timeouts: Limit,
    /// Waits that ended long after the screen was ready
    #[arg(long, value_name = "LIMIT", default_value = "any")]
    max_slow: Limit,
    /// Cache hits that may be wrong
    #[arg(long, value_name = "LIMIT", default_value = "0")]
    max_risky: Limit,
    /// Files that cannot be judged; more than this exits with 2
    #[arg(long, value_name = "LIMIT", default_value = "0")]
    max_unreadable: Limit,
}

#[derive(Clone, Copy)]
enum Limit {
    Count(usize),
    Percent(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Races,
    Latent,
    Early,
    Timeouts,
    Slow,
    Risky,
    Unreadable,
    /// Nothing at all was judged. No limit lets that pass.
    Unjudged,
}

#[derive(Serialize)]
pub struct Breach {
    pub kind: Kind,
    pub message: String,
}

impl FromStr for Limit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let limit = match text.strip_suffix('%') {
            _ if text == "any" => Some(Self::Count(usize::MAX)),
            Some(share) => {
                share.parse().ok().filter(|it| (0.0..=100.0).contains(it)).map(Self::Percent)
            }
            None => text.parse().ok().map(Self::Count),
        };
        limit.ok_or("give a count such as 3, a share such as 5%, or `any`")
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Percent(share) => write!(f, "{share}%"),
        }
    }
}

impl Limits {
    pub fn breaches(&self, totals: &Totals, results: &Results) -> Vec<Breach> {
        let (waits, hits) = ((totals.waits, "wait"), (totals.hits, "cache hit"));
        let files = (totals.sessions + totals.unreadable, "file");
        let steps = results.sessions.iter().map(|session| session.waits.len()).sum();
        let checks = [
            (
                Kind::Races,
                "races",
                self.max_races,
                totals.races,
                (totals.runs, "run"),
                "failed by a race",
            ),
            (
                Kind::Latent,
                "latent",
                self.max_latent,
                totals.latent,
                (steps, "input"),
                "had a latent race",
            ),
            (Kind::Early, "early", self.max_early, totals.early, waits, "ended early"),
            (Kind::Timeouts, "timeouts", self.max_timeouts, totals.timed_out, waits, "timed out"),
            (Kind::Slow, "slow", self.max_slow, totals.slow, waits, "ended late"),
            (Kind::Risky, "risky", self.max_risky, totals.risky_hits, hits, "may be wrong"),
            (
                Kind::Unreadable,
                "unreadable",
                self.max_unreadable,
                totals.unreadable,
                files,
                "could not be read",
            ),
        ];
        let breaches =
            checks.into_iter().filter_map(|(kind, option, limit, count, (all, noun), verb)| {
                let is_over = match limit {
                    Limit::Count(most) => count > most,
                    Limit::Percent(share) => count as f64 * 100.0 > share * all as f64,
                };
                let (count, all) = (text::whole(count as f64), text::count(all, noun));
                let message = format!("{count} of {all} {verb} (--max-{option} is {limit}).");
                is_over.then_some(Breach { kind, message })
            });
        let unjudged = (totals.judged == 0).then(|| Breach {
            kind: Kind::Unjudged,
            message: format!("Nothing was judged: {}", why_nothing_was_judged(totals, results)),
        });
        breaches.chain(unjudged).collect()
    }
}

fn why_nothing_was_judged(totals: &Totals, results: &Results) -> String {
    let mut waits = results.sessions.iter().flat_map(|session| &session.waits);
    let unknown = waits.find_map(|wait| wait.cause.as_ref());
    match (unknown, results.skipped.first()) {
        (Some(cause), _) => format!("the frames cannot tell how any wait ended. {}", cause.message),
        _ if totals.lookups > 0 => {
            "there are no steps, and no lookup that the cache could answer.".into()
        }
        _ if totals.sessions > 0 => "no recording has a step or a lookup.".into(),
        (_, Some(skipped)) => format!("{}: {}", skipped.path, skipped.message),
        _ => "no recording could be read.".into(),
    }
}
