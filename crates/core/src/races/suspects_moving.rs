//! Parts of the screen that were moving when a step used them, or changed afterwards.

use super::{
    finding::Certainty,
    loads::{Load, LoadKind},
    motions::Motion,
    peers::{Peer, Peers},
    steps::{Role, Step},
    story::Story,
    suspect::Suspect,
};
use crate::{
    diagnose::{Driver, Verdict},
    ready::PAINT_MS,
};

/// How many inputs back an effect is looked for, and how many before a failure a stray one is.
const NEAR_INPUTS: usize = 3;
/// A change is in a frame within this time: the 200 ms for which capture may pause, and a repaint.
pub(super) const FRAME_LAG_MS: f64 = 250.0;

pub(super) fn all<'a>(story: &'a Story, failed: usize, peers: &Peers) -> Vec<Suspect<'a>> {
    let from = story.causes_before(failed).nth(NEAR_INPUTS).unwrap_or(0);
    let readers = (0..=failed).filter(|&at| at > from || story.feeds_failure(at));
    let of_reader = |reader| {
        let judge = move |motion: &'a Motion| {
            let certainty = certainty(story, reader, motion, peers)?;
            Some(with_motion(story, reader, motion, certainty))
        };
        outrun(story, reader).filter_map(judge).chain(after_early_wait(story, reader, peers))
    };
    readers.flat_map(of_reader).collect()
}

/// What earlier inputs were still doing to the place that a step used.
fn outrun(story: &Story, reader: usize) -> impl Iterator<Item = &Motion> {
    motions_before(story, reader).filter(move |motion| outruns(story, reader, motion))
}

/// What the last inputs before a step set going.
pub(super) fn motions_before(story: &Story, step: usize) -> impl Iterator<Item = &Motion> {
    let motions = story.causes_before(step).take(NEAR_INPUTS).flat_map(|at| story.motions_of(at));
    motions.filter(|it| !is_feedback(story, it) && !is_anothers(story, it))
}

pub(super) fn outruns(story: &Story, reader: usize, motion: &Motion) -> bool {
    let step = &story.steps[reader];
    // TestDriver clicks where its last lookup saw the element.
    let aimed_by =
        reader.checked_sub(1).map(|at| &story.steps[at]).filter(|it| it.lookup.is_some());
    let Some(moment) = step.moment else { return false };
    let is_there = step.place.is_some_and(|place| motion.touches(place));
    match step.role {
        // What begins with an input is its own doing.
        Role::Pointer => {
            let aimed_at = aimed_by.and_then(|it| it.moment).unwrap_or(moment);
            is_there && !motion.is_later && is_late_for(story, step, motion, aimed_at)
        }
        Role::Read | Role::Wait => {
            (is_there || step.place.is_none()) && is_late_for(story, step, motion, moment)
        }
        _ => false,
    }
}

/// TestDriver sees the very frames. Playwright sees the document, which they trail.
fn is_late_for(story: &Story, step: &Step, motion: &Motion, moment: f64) -> bool {
    if story.driver != Driver::Playwright || step.minds_motion() && motion.was_moving_at(moment) {
        // No frame from during a screenshot can be trusted, so its motion may have gone on unseen.
        let next_frame_by = motion.last.1 + motion.pace_ms() + FRAME_LAG_MS;
        let may_go_on = step.takes_picture() && next_frame_by >= step.start;
        return motion.outlasts(moment) || may_go_on && story.failed.is_some();
    }
    motion.last.0 >= moment + FRAME_LAG_MS
        || motion.is_unfinished && moment - motion.first >= PAINT_MS
}

/// A control lights up or ripples under the pointer.
fn is_feedback(story: &Story, motion: &Motion) -> bool {
    let cause = &story.steps[motion.cause];
    motion.is_small(story.screen)
        && motion.last.1 - cause.end <= PAINT_MS
        && (cause.id.command == "hover" || cause.place.is_some_and(|place| motion.touches(place)))
}

/// What begins after a later input is that input's, unless it shows the answer to a request of
/// this one's that was still open then.
fn is_anothers(story: &Story, motion: &Motion) -> bool {
    let later = story.steps[motion.cause + 1..].iter().take_while(|it| it.start < motion.first);
    let mut inputs = later.filter(|it| it.role.acts()).filter_map(|it| it.moment);
    let Some(next) = inputs.find(|&moment| moment < motion.first) else { return false };
    let loads = story.loads_of(motion.cause).iter().filter(|load| !load.is_routine);
    let mut answers = loads.filter_map(Load::answered).filter(|&end| end > next);
    !answers.any(|end| (0.0..=PAINT_MS).contains(&(motion.first - end)))
}

/// With the request whose answer it shows, if that came too late to be drawn.
pub(super) fn with_motion<'a>(
    story: &'a Story,
    reader: usize,
    motion: &'a Motion,
    certainty: Certainty,
) -> Suspect<'a> {
    let moment = story.steps[reader].moment.unwrap_or(0.0);
    let is_shown = |end: f64| {
        end > moment - PAINT_MS && (-PAINT_MS / 5.0..=PAINT_MS).contains(&(motion.last.1 - end))
    };
    let loads = story
        .loads_of(motion.cause)
        .iter()
        .filter(|it| !it.is_routine && it.kind != LoadKind::Looks);
    // A quick one that is sent amid the motion, such as a poll, neither began it nor held it up.
    let is_bystander = |it: &Load| it.start > motion.first && it.took_ms(story.end) < FRAME_LAG_MS;
    let load = loads
        .filter(|it| it.answered().is_some_and(is_shown) && !is_bystander(it))
        .max_by(|a, b| a.took_ms(story.end).total_cmp(&b.took_ms(story.end)));
    Suspect {
        load,
        motion: Some(motion),
        late_ms: motion.last.0 - moment,
        ..Suspect::new(motion.cause, reader, certainty)
    }
}

fn certainty(story: &Story, reader: usize, motion: &Motion, peers: &Peers) -> Option<Certainty> {
    let (step, action) = (&story.steps[reader], motion.cause);
    let is_outrun_in = |peer: &Peer| {
        let twin = peer.index(reader)?;
        Some(outrun(peer.story, twin).any(|it| it.touches(motion.bounds)))
    };
    let in_passing: Vec<bool> = peers.passing.iter().filter_map(is_outrun_in).collect();
    let fails_without = peers.failing.iter().any(|peer| is_outrun_in(peer) == Some(false));
    if in_passing.contains(&true) || peers.passing.is_empty() && fails_without {
        return None;
    }
    let is_aimed = step.place.is_some();
    let is_unawaited = step.takes_picture()
        || story.sleep_between(action, reader).is_some()
        || !story.waits_between(action, reader);
    let is_direct = story.feeds_failure(reader);
    // A spinner that never stops may be stuck, and no wait mends that.
    let is_plain = match motion.is_unfinished {
        true => step.minds_motion() && (step.takes_picture() || !motion.is_small(story.screen)),
        false => is_aimed || !motion.is_small(story.screen),
    };
    let signs = [is_plain, is_unawaited, is_direct, !in_passing.is_empty()];
    // One that no frame shows going on until then may have stopped just in time.
    let is_seen = !step.takes_picture() || step.moment.is_some_and(|at| motion.outlasts(at));
    match signs {
        _ if !is_direct && !is_aimed && in_passing.is_empty() => None,
        [true, true, true, _] => Some(if is_seen { Certainty::Clear } else { Certainty::Likely }),
        [true, _, true, true] | [false, true, true, true] => Some(Certainty::Likely),
        [false, true, true, false] if !step.gave_up() => Some(Certainty::Likely),
        [true, true, false, _] if is_aimed => Some(Certainty::Likely),
        _ => Some(Certainty::Possible),
    }
}

/// TestDriver types and clicks blind. Where it is not known at what, a wait that was early here
/// and in no passing run is all the evidence.
fn after_early_wait<'a>(story: &'a Story, reader: usize, peers: &Peers) -> Option<Suspect<'a>> {
    let step = &story.steps[reader];
    let is_blind = step.role == Role::Keys || step.role == Role::Pointer && step.place.is_none();
    let action = story
        .causes_before(reader)
        .next()
        .filter(|_| is_blind && story.driver != Driver::Playwright)?;
    story.steps[action].verdict.filter(|&verdict| verdict == Verdict::Early)?;
    let verdicts: Vec<_> =
        peers.passing.iter().filter_map(|peer| peer.step(action)?.verdict).collect();
    let was_in_time = verdicts.iter().any(|it| !matches!(it, Verdict::Early | Verdict::Unknown));
    let certainty = if was_in_time { Certainty::Likely } else { Certainty::Possible };
    let motion =
        story.motions_of(action).iter().rfind(|it| step.moment.is_some_and(|at| it.outlasts(at)));
    (!verdicts.contains(&Verdict::Early))
        .then_some(Suspect { motion, ..Suspect::new(action, reader, certainty) })
}
