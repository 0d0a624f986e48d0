//! The word, icon and colour of each verdict.

use stillframe_core::{
    cache,
    diagnose::Verdict,
    races::{Findings, Role, Step},
    runs::Fate,
};
use stillframe_messages::StepResult;
use yew::{Html, classes, html};

use super::icons::Icon;

/// A state, told by its word and its icon as well as its colour.
#[derive(Clone, Copy, PartialEq)]
pub struct Mark {
    pub tone: &'static str,
    pub icon: Icon,
    pub word: &'static str,
    pub meaning: &'static str,
}

impl Mark {
    pub const PENDING: Self =
        Self { tone: "neutral", icon: Icon::DASH, word: "…", meaning: "Not analysed yet" };
    pub const WAITING: Self =
        Self { tone: "info", icon: Icon::DOT, word: "waiting", meaning: "The wait is running" };

    const UNAWAITED: Self = Self {
        tone: "neutral",
        icon: Icon::DASH,
        word: "last input",
        meaning: "No later step took the screen for final",
    };

    pub fn of_wait(verdict: Verdict) -> Self {
        let (tone, icon) = match verdict {
            Verdict::Ok => ("good", Icon::CHECK),
            Verdict::Early => ("bad", Icon::ALERT),
            Verdict::Slow => ("warn", Icon::CLOCK),
            Verdict::Unknown => ("neutral", Icon::QUESTION),
            _ => ("stuck", Icon::HOURGLASS),
        };
        Self { tone, icon, word: verdict.name(), meaning: verdict.meaning() }
    }

    pub fn of_lookup(verdict: &cache::Verdict) -> Self {
        let (tone, icon, word, meaning) = match verdict.miss.as_ref().map(|miss| miss.kind) {
            _ if verdict.is_risky() => {
                ("bad", Icon::ALERT, "risky hit", "The cache answered, and may be wrong")
            }
            None => ("good", Icon::CHECK, "hit", "The cache answered"),
            Some(cache::MissKind::Unknown) => {
                ("neutral", Icon::QUESTION, "unknown", "The recording cannot tell")
            }
            Some(cache::MissKind::NoEntry) => {
                ("neutral", Icon::DASH, "no entry", "No open run has cached this")
            }
            Some(_) => {
                ("warn", Icon::CROSS, "miss", "The cache was not used, so the AI had to look")
            }
        };
        Self { tone, icon, word, meaning }
    }

    /// Its part in a race says more than a wait that shows no fault.
    pub fn of_step(result: &StepResult, findings: &Findings) -> Self {
        let wait = &result.shown;
        match Fate::of_input(result.step, findings) {
            Some(fate) if !wait.is_what_if && !wait.is_finding() => Self::of_fate(fate),
            _ if !wait.counts => Self::UNAWAITED,
            _ => Self::of_wait(wait.verdict),
        }
    }

    pub fn of_outcome(passed: bool) -> Self {
        let (tone, icon, word, meaning) = match passed {
            true => ("good", Icon::CHECK, "passed", "This run of the test passed"),
            false => ("bad", Icon::CROSS, "failed", "This run of the test failed"),
        };
        Self { tone, icon, word, meaning }
    }

    pub fn of_fate(fate: Fate) -> Self {
        let (tone, icon, word, meaning) = match fate {
            Fate::Waited(verdict) => return Self::of_wait(verdict),
            Fate::Ran => ("good", Icon::CHECK, "ok", "Nothing came of it"),
            Fate::Latent => (
                "warn",
                Icon::ALERT,
                "latent race",
                "A later step outran its effect, and did no harm",
            ),
            Fate::TooSoon => {
                ("bad", Icon::CLOCK, "too soon", "It ran before an earlier step had taken effect")
            }
            Fate::TooShort => (
                "bad",
                Icon::HOURGLASS,
                "too short",
                "The page was not ready when this sleep ended",
            ),
            Fate::Cause => {
                ("bad", Icon::ALERT, "cause", "A later step outran its effect, and the run failed")
            }
            Fate::Failed => ("bad", Icon::CROSS, "failed", "The run failed here"),
        };
        Self { tone, icon, word, meaning }
    }

    /// What is to be said against a call, else what kind it is.
    pub fn of_call(call: &Step, findings: &Findings) -> Self {
        let (tone, icon, word, meaning) = match (Fate::of(call, findings), call.role) {
            (fate, _) if fate != Fate::Ran => return Self::of_fate(fate),
            _ if call.passed == Some(false) => {
                ("warn", Icon::CROSS, "error", "It failed, though the run did not fail of it")
            }
            (_, Role::Sleep) => {
                ("neutral", Icon::CLOCK, "sleep", "It waits a fixed time, whatever the page does")
            }
            (_, Role::Check) => (
                "neutral",
                Icon::CHECK,
                "assertion",
                "It asserts on a value, and does not look at the page",
            ),
            (_, Role::Change) => (
                "neutral",
                Icon::DASH,
                "change",
                "The screen may change from here without an input",
            ),
            _ if call.retries || call.role == Role::Wait => {
                ("neutral", Icon::HOURGLASS, "waits", "It tries again until it holds")
            }
            _ => (
                "neutral",
                Icon::EYE,
                "read",
                "It looks once, and takes what the page shows for final",
            ),
        };
        Self { tone, icon, word, meaning }
    }

    /// The theme's variable for its tone.
    pub fn colour(self) -> &'static str {
        match self.tone {
            "info" => "accent",
            "neutral" => "muted",
            tone => tone,
        }
    }

    pub fn badge(self) -> Html {
        html! { <span class={classes!("badge", self.tone)} title={self.meaning}>{self.icon.html()}{self.word}</span> }
    }
}
