//! Requests that were still open when a step went ahead.

use super::{
    finding::Certainty,
    loads::{Load, LoadKind},
    peers::{Peer, Peers},
    steps::Role,
    story::Story,
    suspect::Suspect,
};
use crate::measure::stats::median;

/// With no passing run to go by, a request is slow from this long on, and this many times the
/// run's usual. Few answers from a test's own server take a second.
const SLOW_MS: f64 = 1000.0;
const SLOW_RATIO: f64 = 4.0;
/// Among fewer requests, the slow one itself may be the median.
const FEWEST_FOR_USUAL: usize = 5;
/// Beside passing runs, it is slow if it took twice their longest and this much more, which is
/// beyond what a busy machine adds.
const SLOWER_MS: f64 = 300.0;
/// With nothing else against it, a slow request is blamed only this many inputs before a failure.
const NEAR_INPUTS: usize = 3;
/// A request is cut off when the page that a step asked for arrives.
const LEAVING_MS: f64 = 1000.0;
/// A test that goes on for longer after a request did not need it.
const MOST_STEPS_AFTER: usize = 64;

pub(super) fn all<'a>(story: &'a Story, failed: usize, peers: &Peers) -> Vec<Suspect<'a>> {
    let answered = story.loads.iter().filter_map(|load| Some(load.answered()? - load.start));
    let usual_ms = median(answered.clone()).filter(|_| answered.count() >= FEWEST_FOR_USUAL);
    let unusual_ms = usual_ms.unwrap_or(0.0) * SLOW_RATIO;
    let usual = Usual { overdue_ms: unusual_ms.max(SLOWER_MS), slow_ms: unusual_ms.max(SLOW_MS) };
    let is_near = |load: &&Load| load.cause.is_some_and(|at| at + MOST_STEPS_AFTER >= failed);
    let judge = |load| OpenLoad { story, peers, load, failed, usual }.suspect();
    story.loads.iter().filter(is_near).filter_map(judge).collect()
}

/// Whether a step ended a request by leaving the page, so that its work was lost.
pub(super) fn cuts_off(story: &Story, reader: usize, load: &Load) -> bool {
    let step = &story.steps[reader];
    (load.writes() || load.kind == LoadKind::Page)
        && load.is_aborted()
        && story.loads_page(reader)
        && load.end.is_some_and(|end| end <= step.end + LEAVING_MS)
}

/// What the run's other requests make of one's time.
#[derive(Clone, Copy)]
struct Usual {
    overdue_ms: f64,
    slow_ms: f64,
}

struct OpenLoad<'a, 'b> {
    story: &'a Story,
    peers: &'b Peers<'b>,
    load: &'a Load,
    failed: usize,
    usual: Usual,
}

impl<'a> OpenLoad<'a, '_> {
    fn suspect(&self) -> Option<Suspect<'a>> {
        let (story, load) = (self.story, self.load);
        let action = load.cause?;
        let readers: Vec<usize> =
            (action + 1..=self.failed).filter(|&at| self.is_outrun_by(at)).collect();
        let reader = self.worst_of(&readers)?;

        let twins = self
            .peers
            .passing
            .iter()
            .filter_map(|peer| Some((peer.story, peer.load(story, load)?)));
        let usual_ms = twins.map(|(run, twin)| twin.took_ms(run.end)).reduce(f64::max);
        let certainty = self.certainty(action, reader, &readers, usual_ms)?;
        let late_ms = load.took_ms(story.end) - usual_ms.unwrap_or(0.0);
        Some(Suspect { load: Some(load), late_ms, ..Suspect::new(action, reader, certainty) })
    }

    /// The step that can least do without the answer.
    fn worst_of(&self, readers: &[usize]) -> Option<usize> {
        let (story, load) = (self.story, self.load);
        let feeding =
            readers.iter().rfind(|&&at| story.feeds_failure(at) && !story.steps[at].gave_up());
        let cutting = || readers.iter().find(|&&at| cuts_off(story, at, load));
        let after_sleep = || readers.iter().find(|&&at| story.sleep_before(at).is_some());
        let blind = || readers.iter().find(|&&at| story.steps[at].is_blind());
        feeding.or_else(cutting).or_else(after_sleep).or_else(blind).or(readers.first()).copied()
    }

    /// Whether a slow request is to blame with nothing else against it. A page loads much that a
    /// test never needs, so of that, only a script is enough to fail a step that found its element.
    fn is_glaring(&self, action: usize, reader: usize) -> bool {
        let (story, load, step) = (self.story, self.load, &self.story.steps[reader]);
        let is_at_risk = match step.gave_up() {
            true => story.has_short_limit(reader),
            false => step.is_blind() || story.sleep_before(reader).is_some(),
        };
        let is_asked_for = load.kind != LoadKind::Data || !story.loads_page(action);
        let inputs_since = story.between(reader, self.failed).iter().filter(|it| it.role.acts());
        load.took_ms(story.end) >= self.usual.slow_ms * 2.0
            && inputs_since.count() <= NEAR_INPUTS
            && (is_at_risk || is_asked_for)
    }

    /// A passing run in which it was open then too shows that the step does not need it.
    fn is_outrun_by(&self, reader: usize) -> bool {
        let (step, load) = (&self.story.steps[reader], self.load);
        let Some(moment) = step.moment.filter(|&moment| load.is_open_at(moment)) else {
            return false;
        };
        let could_matter = match step.role {
            _ if load.kind == LoadKind::Looks => step.takes_picture() || step.role == Role::Pointer,
            // One that was sent as it gave up cannot be what it was waiting for.
            _ if step.gave_up() => {
                reader == self.failed && load.start <= step.start.midpoint(moment)
            }
            role => role != Role::Change,
        };
        could_matter
            && !self.peers.passing.iter().any(|peer| self.is_open_in(peer, reader) == Some(true))
    }

    fn is_open_in(&self, peer: &Peer, reader: usize) -> Option<bool> {
        let twin = peer.load(self.story, self.load)?;
        let moment = peer.moment(reader)?;
        Some(twin.end.is_none_or(|end| end > moment))
    }

    fn certainty(
        &self,
        action: usize,
        reader: usize,
        readers: &[usize],
        usual_ms: Option<f64>,
    ) -> Option<Certainty> {
        let (story, load, peers) = (self.story, self.load, self.peers);
        let took_ms = load.took_ms(story.end);
        let outlasts_sleep = story.sleep_between(action, reader).is_some_and(|at| {
            let sleep = &story.steps[at];
            load.start < sleep.start.midpoint(sleep.end) && load.is_open_at(sleep.end)
        });
        // A test may have waited for the wrong thing. Then the request must also be out of the usual.
        let is_overdue = usual_ms.is_some() || took_ms >= self.usual.overdue_ms;
        let is_unawaited = |&at: &usize| {
            story.feeds_failure(at)
                && (!story.waits_between(action, at) || is_overdue && !story.steps[at].gave_up())
        };
        let has_sign =
            outlasts_sleep || cuts_off(story, reader, load) || readers.iter().any(is_unawaited);
        let is_slow = usual_ms
            .map_or(took_ms >= self.usual.slow_ms, |usual| took_ms >= usual * 2.0 + SLOWER_MS);
        let certainty = match (is_slow, has_sign) {
            (true, true) => Certainty::Clear,
            (true, false) if usual_ms.is_some() || self.is_glaring(action, reader) => {
                Certainty::Likely
            }
            (false, true) => Certainty::Likely,
            (false, false) if usual_ms.is_none() && !story.feeds_failure(reader) => return None,
            (_, false) => Certainty::Possible,
        };

        let is_only_here =
            usual_ms.is_none() && peers.passing.iter().any(|it| it.story.knows_requests);
        let fails_without = |peer: &Peer| self.is_open_in(peer, reader) == Some(false);
        let is_needless = peers.passing.is_empty() && peers.failing.iter().any(fails_without);
        // An answer that never comes in any run is a long poll, or is lost.
        let is_never_answered = peers.all_fail_alike() && load.end.is_none() && !has_sign;
        let is_guessed = load.kind == LoadKind::Bytes && (load.end.is_none() || !has_sign);
        let is_routine = load.is_routine && !(is_slow && usual_ms.is_some());
        let is_doubtful = is_only_here || is_needless || is_never_answered || is_guessed;
        match certainty {
            _ if is_routine || is_needless => None,
            _ if is_doubtful || load.is_error() => Some(Certainty::Possible),
            _ if load.is_routine || load.kind == LoadKind::Bytes => {
                Some(certainty.min(Certainty::Likely))
            }
            _ => Some(certainty),
        }
    }
}
