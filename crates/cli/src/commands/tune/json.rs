//! A search's result, written for programs. `docs/tuning.md` lists the fields.

use std::path::PathBuf;

use serde_json::{Value, json};
use stillframe_core::{
    diagnose::Viewpoint,
    json::drop_zero_fractions,
    runs::Odds,
    text::{self, code::Snippet},
    tune::{Candidate, HeldOut, Score, Tuning},
};

use crate::report::results::own_command;

pub fn of(
    tuning: &Tuning,
    chosen: &Candidate,
    odds: &[Odds],
    viewpoint: Viewpoint,
    code: &[Snippet],
    crops: &[Option<PathBuf>],
) -> Value {
    let mut all = json!({
        "runs": tuning.runs,
        "latencies": tuning.latencies,
        "measuredMs": tuning.measured_ms,
        "candidates": tuning.candidates.iter().map(candidate).collect::<Value>(),
        "front": tuning.front,
        "best": tuning.best,
        "bestToday": tuning.best_today,
        "perStep": candidate(&tuning.per_step),
        "heldOut": tuning.held_out.map(held_out),
        "learned": tuning.learned.map(score),
        "settings": chosen.settings.to_json(),
        "odds": odds.iter().map(|odds| of_step(odds, viewpoint)).collect::<Value>(),
        "code": code.iter().zip(crops).map(snippet).collect::<Value>(),
    });
    drop_zero_fractions(&mut all);
    all
}

fn snippet((snippet, crop): (&Snippet, &Option<PathBuf>)) -> Value {
    json!({
        "title": snippet.title,
        "needsWaiter": snippet.needs_waiter,
        "note": snippet.note,
        "code": snippet.code,
        "prove": snippet.proof.as_ref().map(|proof| own_command(&proof.arguments())),
        "crop": crop.as_ref().map(|path| path.to_string_lossy()),
    })
}

fn candidate(candidate: &Candidate) -> Value {
    json!({
        "label": candidate.label(),
        "settings": candidate.settings,
        "needsWaiter": candidate.settings.needs_waiter(),
        "score": score(candidate.score),
        "onFront": candidate.on_front,
    })
}

fn score(score: Score) -> Value {
    let mut fields = json!(score);
    fields["text"] = score.to_string().into();
    fields
}

fn held_out(held_out: HeldOut) -> Value {
    let (best, per_step) = (score(held_out.best), score(held_out.per_step));
    json!({ "runs": held_out.runs, "best": best, "perStep": per_step, "text": held_out.to_string() })
}

fn of_step(odds: &Odds, viewpoint: Viewpoint) -> Value {
    json!({
        "test": odds.id.test,
        "title": odds.id.title(),
        "location": odds.id.location,
        "runs": odds.recorded.runs,
        "early": odds.recorded.early,
        "whatIfRuns": odds.what_if.runs,
        "whatIfEarly": odds.what_if.early,
        "text": text::odds(odds, viewpoint),
    })
}
