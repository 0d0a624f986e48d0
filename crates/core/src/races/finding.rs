//! What is found in a run. Each finding stands alone, without its story.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{
    difference::{Difference, usual_result},
    failure::explain,
    fix::{Fix, Proof},
    latent,
    loads::{Load, LoadKind},
    motions::Motion,
    peers::Peers,
    sleeps::{self, IdleSleep},
    steps::Step,
    story::Story,
    suspect::Suspect,
    suspects_open::cuts_off,
};
use crate::{
    diagnose::Driver,
    geometry::{Rect, Size},
    ready::PAINT_MS,
    timeline::ImageId,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// `None` unless the run failed.
    pub failure: Option<Explanation>,
    /// Only in a run that did not fail.
    pub latent: Vec<Race>,
    pub sleeps: Vec<IdleSleep>,
    /// Whether the recording says how its test ended. If not, any early step may have mattered.
    pub has_outcome: bool,
}

impl Findings {
    /// The race that made the run fail, and those that could have.
    pub fn races(&self) -> impl Iterator<Item = &Race> {
        self.failure.iter().filter_map(Explanation::cause).chain(&self.latent)
    }
}

/// For each of the stories, with the other runs of its test to go by.
pub fn find_all(stories: &[&Story]) -> Vec<Findings> {
    let mut by_test = HashMap::<_, Vec<usize>>::new();
    for (index, story) in stories.iter().enumerate() {
        by_test.entry((&story.name, story.page)).or_default().push(index);
    }
    let of_story = |(index, &story): (usize, &&Story)| {
        let others = by_test[&(&story.name, story.page)].iter().filter(|&&other| other != index);
        let peers = || Peers::of(story, others.map(|&other| stories[other]));
        let failure = story.failed.and_then(|_| explain(story, &peers()));
        Findings {
            latent: if failure.is_none() { latent::all(story) } else { Vec::new() },
            failure,
            sleeps: sleeps::idle(story),
            has_outcome: story.passed.is_some(),
        }
    };
    stories.iter().enumerate().map(of_story).collect()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// The one that failed.
    pub step: Step,
    pub error: Option<String>,
    pub has_short_limit: bool,
    /// The best suspect, however weak.
    pub race: Option<Race>,
    pub differences: Vec<Difference>,
    pub passing_runs: usize,
}

impl Explanation {
    /// The race, if timing explains the failure.
    pub fn cause(&self) -> Option<&Race> {
        self.race.as_ref().filter(|race| race.certainty > Certainty::Possible)
    }

    /// The request that was too slow, or else one that was an error.
    pub fn guilty_request(&self) -> Option<&Load> {
        let mut errors = self.differences.iter().filter_map(|difference| match difference {
            Difference::FailedRequest { load, .. } => Some(load),
            _ => None,
        });
        match self.cause() {
            Some(race) => race.request.as_ref().map(|request| &request.load),
            None => errors.next(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    /// Worth a try, and never a finding.
    Possible,
    Likely,
    Clear,
}

/// A step that ran before an action had had its effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Race {
    pub action: Step,
    pub reader: Step,
    /// The one between them that was meant to be long enough.
    pub sleep: Option<Step>,
    pub request: Option<SlowRequest>,
    pub late: Option<Late>,
    /// How much later the effect was over, at least. `None` where it never showed.
    pub too_soon_ms: Option<f64>,
    pub is_exact: bool,
    pub passing_runs: usize,
    /// What the reader found in them.
    pub usual_result: Option<u32>,
    pub certainty: Certainty,
    pub driver: Driver,
    pub fix: Fix,
    pub proof: Option<Proof>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlowRequest {
    pub load: Load,
    /// At least, unless it was answered.
    pub took_ms: f64,
    /// The shortest and the longest time in the passing runs.
    pub usual_ms: Option<(f64, f64)>,
    /// The reader left the page, which ended it.
    pub is_cut_off: bool,
}

/// What changed on the screen after the reader had run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Late {
    pub region: Rect,
    pub screen: Size,
    /// When its last change was seen, and the screen then.
    pub t: f64,
    pub image: Option<ImageId>,
    /// It was on the move as the reader ran.
    pub was_moving: bool,
}

impl Race {
    pub(super) fn new(story: &Story, peers: &Peers, suspect: Suspect) -> Self {
        let Suspect { action, reader, load, certainty, .. } = suspect;
        let moment = story.steps[reader].time();
        let request = load.map(|load| {
            let twins = peers.passing.iter().filter_map(|peer| peer.load(story, load));
            let times: Vec<f64> = twins.filter_map(|it| Some(it.answered()? - it.start)).collect();
            let extreme = |pick: fn(f64, f64) -> f64| times.iter().copied().reduce(pick);
            SlowRequest {
                load: load.clone(),
                took_ms: load.took_ms(story.end),
                usual_ms: extreme(f64::min).zip(extreme(f64::max)),
                is_cut_off: cuts_off(story, reader, load),
            }
        });
        let motions = late_motions(story, suspect, moment);
        let late = motions.iter().max_by(|a, b| a.last.1.total_cmp(&b.last.1)).map(|last| {
            let with_last = motions.iter().filter(|it| last.last.1 - it.last.1 <= PAINT_MS);
            let region = with_last.fold(last.bounds, |all, it| all.union(it.bounds));
            let was_moving = last.first < moment;
            Late { region, screen: story.screen, t: last.last.1, image: last.image, was_moving }
        });
        // Byte counters show only roughly when an answer ended.
        let timed = load.filter(|it| it.kind != LoadKind::Bytes || motions.is_empty());
        let answered = timed.map(|it| (it.end.unwrap_or(story.end), it.answered().is_some()));
        let drawn =
            motions.iter().map(|it| (it.last.0, !it.is_unfinished && it.last.0 == it.last.1));
        let over = drawn.chain(answered).max_by(|a, b| a.0.total_cmp(&b.0));
        let usual_result = usual_result(peers, reader);
        let sleep = story.sleep_between(action, reader).or(story.sleep_before(reader));
        let proof = Proof::new(story, suspect);
        Self {
            action: story.steps[action].clone(),
            reader: story.steps[reader].clone(),
            sleep: sleep.map(|at| story.steps[at].clone()),
            too_soon_ms: over.map(|(t, _)| (t - moment).max(0.0)),
            is_exact: over.is_some_and(|(_, is_exact)| is_exact),
            passing_runs: peers.passed,
            fix: Fix::new(story, suspect, usual_result, proof.as_ref(), &motions),
            driver: story.driver,
            request,
            late,
            usual_result,
            certainty,
            proof,
        }
    }
}

/// The suspect's own motion, and the action's others that outlast the reader and show its answer.
fn late_motions<'a>(story: &'a Story, suspect: Suspect<'a>, moment: f64) -> Vec<&'a Motion> {
    let answered = suspect.load.and_then(Load::answered);
    let is_late = |motion: &&Motion| {
        let shows_answer = answered.is_some_and(|end| (motion.first - end).abs() <= PAINT_MS);
        motion.outlasts(moment) && (shows_answer || !motion.is_later && !motion.is_unfinished)
    };
    story.motions_of(suspect.action).iter().filter(is_late).chain(suspect.motion).collect()
}
