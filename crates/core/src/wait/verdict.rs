//! Holds the end of a wait against the time at which the screen was ready.

use super::{
    hindsight::Hindsight,
    machine::{Complete, Ending},
    movers::is_covered,
    replay::Run,
    report::{Basis, Verdict},
    settings::Settings,
    words::ms,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Judgement {
    pub verdict: Verdict,
    pub early_ms: Option<f64>,
    pub wasted_ms: Option<f64>,
}

pub(super) fn judge(run: &Run, hindsight: &Hindsight, settings: &Settings) -> Judgement {
    let (span, ended) = (hindsight.span, run.footage_ms);
    let unknown = Judgement { verdict: Verdict::Unknown, early_ms: None, wasted_ms: None };
    let early =
        |by: f64| Judgement { verdict: Verdict::Early, early_ms: Some(by), wasted_ms: None };
    let timed_out = run.complete.filter(|complete| complete.ending() == Ending::TimedOut);
    let is_blind = run.polls.iter().any(|poll| poll.blind);
    let is_simulated = run.basis == Basis::Simulated;
    if (is_simulated && is_blind) || run.is_cut_off(span) {
        return unknown;
    }

    let (mut earliest, mut latest) = (hindsight.ready.earliest, hindsight.ready.latest);
    if let Some((region, rest_over)) = hindsight.endless {
        // It may be a stuck spinner or a video. Only an open request, or the user, can say which.
        let is_loading = hindsight.busy_at(span.start + ended).is_some();
        if timed_out.is_some() || !is_loading {
            earliest = (rest_over - span.start).max(0.0);
        }
        if timed_out.is_some() || is_covered(region, &settings.ignore) {
            latest = Some(earliest);
        }
    }
    let is_past_footage = is_simulated && span.start + ended > span.horizon;
    if ended < earliest && !is_past_footage {
        return early(earliest + run.delay_ms - run.ended_ms);
    }
    let Some(latest) = latest.filter(|&latest| ended >= latest) else {
        return if saw_older_screen(run, hindsight) { early(0.0) } else { unknown };
    };
    let verdict = match timed_out {
        // A screenshot that cannot be read is no evidence that nothing changed.
        Some(_) if is_blind => return unknown,
        Some(complete) => timeout_verdict(complete),
        None if ended - latest > settings.slow_ms => Verdict::Slow,
        None => Verdict::Ok,
    };
    Judgement { verdict, early_ms: None, wasted_ms: Some(ended - latest) }
}

/// With sparse frames, the last screenshot of a real wait still tells which side of the last
/// change it was on.
fn saw_older_screen(run: &Run, hindsight: &Hindsight) -> bool {
    let Some(last) = hindsight.effects.last().filter(|_| hindsight.endless.is_none()) else {
        return false;
    };
    let ended_at = hindsight.span.start + run.footage_ms;
    let older = hindsight.footage.at(last.from).map(|shot| shot.frame.image);
    let seen =
        run.polls.last().and_then(|poll| poll.image).filter(|_| run.basis == Basis::Recorded);
    last.from < last.to
        && ended_at < last.to
        && (ended_at <= last.from || (seen.is_some() && seen == older))
}

fn timeout_verdict(complete: Complete) -> Verdict {
    let is_only_network = complete.screen_settled || complete.consecutive_frames_stable;
    match complete {
        Complete { screen_settled: false, has_changed_from_initial: false, .. } => {
            Verdict::NoChange
        }
        _ if is_only_network => Verdict::NetworkNeverSettled,
        _ => Verdict::NeverStable,
    }
}

impl Judgement {
    pub fn summary(&self, run: &Run, hindsight: &Hindsight) -> String {
        let outcome = self.outcome(run, hindsight);
        if run.delay_ms == 0.0 {
            return outcome;
        }
        let pace = if run.delay_ms > 0.0 { "slower" } else { "faster" };
        format!(
            "With the response {} {pace}, it {}",
            ms(run.delay_ms.abs()),
            outcome.to_lowercase()
        )
    }

    fn outcome(&self, run: &Run, hindsight: &Hindsight) -> String {
        if run.is_cut_off(hindsight.span) {
            return format!("Still waiting at {}.", ms(run.ended_ms));
        }
        let ending = run.complete.map(|complete| complete.ending());
        let ended = match (run.basis, ending) {
            (Basis::NextCommand, _) => "The next step ran",
            (Basis::Simulated, Some(Ending::TimedOut)) => "Would time out",
            (Basis::Simulated, _) => "Would return",
            (Basis::Recorded, Some(Ending::TimedOut)) => "Timed out",
            (Basis::Recorded, _) => "Returned",
        };
        let at = ms(run.ended_ms);
        let at_least = if hindsight.ready.doubt.is_some() { "at least " } else { "" };
        match (self.early_ms, self.wasted_ms) {
            (Some(..1.0), _) => format!("{ended} at {at}, before the screen was ready."),
            (Some(by), _) => format!("{ended} {at_least}{} before the screen was ready.", ms(by)),
            (_, Some(_)) if hindsight.endless.is_some() || hindsight.effects.is_empty() => {
                format!("{ended} after {at}.")
            }
            (_, Some(by)) => format!("{ended} {at_least}{} after the screen was ready.", ms(by)),
            _ => format!("{ended} at {at}; whether the screen was ready is unknown."),
        }
    }
}
