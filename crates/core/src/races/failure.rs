//! Works back from the step that failed to the one that ran too soon.

use super::{
    difference::{self, Difference},
    finding::{Certainty, Explanation, Race},
    peers::Peers,
    story::Story,
    suspect::Suspect,
    suspects_missing, suspects_moving, suspects_open,
};

/// `None` unless the run failed.
pub(super) fn explain(story: &Story, peers: &Peers) -> Option<Explanation> {
    let failed = story.failed?;
    let suspects = [suspects_open::all, suspects_moving::all, suspects_missing::all]
        .map(|all| all(story, failed, peers))
        .concat();
    // A request has a name and can be slowed, so it goes before the motion that came of it.
    let rank =
        |it: &Suspect| (it.certainty, it.load.is_some(), it.motion.is_some() && it.load.is_none());
    let best =
        suspects.iter().max_by(|a, b| rank(a).cmp(&rank(b)).then(a.late_ms.total_cmp(&b.late_ms)));
    let differences = difference::all(story, failed, peers);
    let race = best.map(|&best| {
        let certainty = if is_outweighed(story, &best, &differences) {
            Certainty::Possible
        } else {
            best.certainty
        };
        Race::new(story, peers, Suspect { certainty, ..best })
    });
    Some(Explanation {
        step: story.steps[failed].clone(),
        error: story.error.clone(),
        has_short_limit: story.has_short_limit(failed),
        race,
        differences,
        passing_runs: peers.passed,
    })
}

/// An error outweighs a race, unless the race is clear and the error may have come of it.
fn is_outweighed(story: &Story, suspect: &Suspect, differences: &[Difference]) -> bool {
    let raced_at = story.steps[suspect.reader].start;
    differences.iter().any(|difference| match difference {
        Difference::FailedRequest { load, usual } => {
            let is_rival = usual.is_some() || load.cause >= Some(suspect.action);
            is_rival
                && (suspect.certainty < Certainty::Clear
                    || load.start < raced_at && usual.is_some())
        }
        other => other.is_cause() && suspect.certainty < Certainty::Clear,
    })
}
