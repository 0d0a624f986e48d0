//! Races that a run got away with: a step that does not retry used something still changing.

use super::{
    finding::{Certainty, Race},
    loads::LoadKind,
    motions::Motion,
    peers::Peers,
    steps::Role,
    story::Story,
    suspect::Suspect,
    suspects_moving::{FRAME_LAG_MS, motions_before, outruns, with_motion},
    suspects_open::cuts_off,
};
use crate::diagnose::Driver;

/// One for each action at most.
pub(super) fn all(story: &Story) -> Vec<Race> {
    let mut suspects = Vec::new();
    let mut motions = Vec::new();
    for (at, step) in story.steps.iter().enumerate() {
        suspects.extend(used_too_soon(story, at, &motions).or_else(|| lost_write(story, at)));
        if step.role.acts() {
            motions = motions_before(story, at + 1).collect();
        }
    }
    suspects.dedup_by_key(|suspect| suspect.action);
    suspects.into_iter().map(|suspect| Race::new(story, &Peers::default(), suspect)).collect()
}

fn used_too_soon<'a>(
    story: &'a Story,
    reader: usize,
    motions: &[&'a Motion],
) -> Option<Suspect<'a>> {
    let step = Some(&story.steps[reader]).filter(|step| !step.retries)?;
    // Where it is not known what a step read, only a large change that nothing waited for counts.
    let counts = |motion: &&Motion| match step.place {
        Some(_) => true,
        None => {
            let is_news = step.moment.is_some_and(|at| motion.first >= at + FRAME_LAG_MS);
            (is_news || step.minds_motion() || story.driver != Driver::Playwright)
                && !motion.is_small(story.screen)
                && !motion.is_unfinished
                && (step.takes_picture() || !story.waits_between(motion.cause, reader))
        }
    };
    let outrun = motions.iter().copied().filter(|motion| outruns(story, reader, motion));
    let motion = outrun.filter(counts).max_by_key(|it| it.bounds.area())?;
    // A script or a screenshot may be for a log. It is taken on trust only if it is asserted on.
    let mut after = story.steps[reader + 1..].iter().take_while(|it| !it.role.acts());
    let is_incidental = matches!(&*step.id.command, "screenshot" | "evaluate" | "content" | "pdf")
        && !after.any(|it| it.role == Role::Check);
    (!is_incidental).then(|| with_motion(story, reader, motion, Certainty::Likely))
}

/// The test itself left the page straight after an input, and so cut off what that was saving.
fn lost_write(story: &Story, reader: usize) -> Option<Suspect<'_>> {
    let moment =
        story.steps[reader].moment.filter(|_| story.steps[reader].role == Role::Navigation)?;
    let action = story.causes_before(reader).next()?;
    let loads = story.loads_of(action);
    // What a page sends as it loads is its own business, such as its statistics.
    let has_loaded = loads.iter().any(|it| it.kind == LoadKind::Page && !it.writes());
    let mut writes =
        loads.iter().filter(|it| it.writes() && !it.is_routine && it.is_open_at(moment));
    let load = writes.find(|it| cuts_off(story, reader, it))?;
    let is_unawaited = !has_loaded && !story.waits_between(action, reader);
    is_unawaited
        .then_some(Suspect { load: Some(load), ..Suspect::new(action, reader, Certainty::Likely) })
}
