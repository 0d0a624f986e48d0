//! The longer jobs that a panel asks for. Each keeps its place when it is paused.

use stillframe_core::{
    frames::Paused,
    wait::{RunComparison, Search, Settings, StepReport, Trials, compare_runs, odds, step_key},
};
use stillframe_messages::{Comparison, Finding, Key, Progress, Study, Task, Tracks, Update};
use stillframe_session::ranking;

use super::{
    pace,
    rows::{Measured, outcome, tracks},
    tell,
};
use crate::{
    browser::now,
    library::{Library, Open},
    workspace::Workspace,
};

/// While a live step gains footage, its fragility is worked out no more often than this.
const REFRESH_MS: f64 = 1500.0;
/// How much of the time before a step is laid over its twin's.
const LEAD_MS: f64 = 300.0;

#[derive(PartialEq)]
struct Question {
    study: Study,
    session: Key,
    step: Option<usize>,
    settings: Settings,
    library: u32,
    asked: u32,
}

/// Something for each step of each of some sessions.
struct Gathered<T>(Vec<Vec<T>>, usize);

impl<T> Default for Gathered<T> {
    fn default() -> Self {
        Self(Vec::new(), 0)
    }
}

impl<T> Gathered<T> {
    /// `wanted` lists the sessions, each with its steps. `done` is set to the share gathered.
    fn fill(
        &mut self,
        workspace: &mut Workspace,
        wanted: &[(Key, Vec<usize>)],
        done: &mut f64,
        mut work: impl FnMut(&mut Open, usize) -> Result<T, Paused>,
    ) -> Result<(), Paused> {
        let total: usize = wanted.iter().map(|(_, steps)| steps.len()).sum();
        self.0.resize_with(wanted.len(), Vec::new);
        for ((key, steps), gathered) in wanted.iter().zip(&mut self.0) {
            let is_in_focus = workspace.focus.session.as_ref() == Some(key);
            let Some(open) =
                workspace.library.get_mut(key).filter(|_| gathered.len() < steps.len())
            else {
                continue;
            };
            for &step in &steps[gathered.len()..] {
                *done = self.1 as f64 / total as f64;
                pace::checkpoint()?;
                gathered.push(work(open, step)?);
                self.1 += 1;
            }
            if !is_in_focus {
                open.analyser.release();
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Job {
    /// Fixed at the start, as a live session may gain steps meanwhile.
    wanted: Vec<(Key, Vec<usize>)>,
    reports: Gathered<StepReport>,
    trials: Gathered<Trials>,
    outcomes: Gathered<ranking::Outcome>,
    frames: Vec<Measured>,
    has_fragility: bool,
    done: f64,
}

#[derive(Default)]
pub struct Studies {
    current: Option<(Question, u64, Job)>,
    /// The last of each kind, with the revision of the evidence and the time.
    answered: Vec<(Question, u64, f64)>,
    is_holding_back: bool,
}

impl Studies {
    pub fn is_holding_back(&self) -> bool {
        self.is_holding_back
    }

    pub fn progress(&self) -> Option<Progress> {
        let (_, _, job) =
            self.current.as_ref().filter(|(question, ..)| question.study != Study::Fragility)?;
        Some(Progress { task: Task::Studying, done: job.done, behind: 0.0 })
    }

    pub fn work(&mut self, workspace: &mut Workspace, revision: u64) -> Result<(), Paused> {
        let question = Question::of(workspace);
        self.is_holding_back = false;
        self.answered.retain(|(old, ..)| Some(&old.session) == workspace.focus.session.as_ref());
        self.current.take_if(|(current, ..)| Some(&*current) != question.as_ref());
        let Some(question) = question else { return Ok(()) };
        if let Some((_, seen, at)) = self.answered.iter().find(|(old, ..)| *old == question) {
            let is_stale = *seen != revision && question.study == Study::Fragility;
            self.is_holding_back = is_stale && now() - at < REFRESH_MS;
            if !is_stale || self.is_holding_back {
                return Ok(());
            }
        }
        let (question, _, job) = self.current.get_or_insert_with(|| {
            let job = Job { wanted: question.steps(&workspace.library), ..Job::default() };
            (question, revision, job)
        });
        job.work(question, workspace)?.into_iter().for_each(|finding| question.answer(finding));
        if let Some((question, revision, _)) = self.current.take() {
            self.answered.retain(|(old, ..)| {
                std::mem::discriminant(&old.study) != std::mem::discriminant(&question.study)
            });
            self.answered.push((question, revision, now()));
        }
        Ok(())
    }
}

impl Question {
    fn of(workspace: &Workspace) -> Option<Self> {
        let (focus, study) = (&workspace.focus, workspace.focus.study.clone()?);
        let (step, settings) = match &study {
            Study::Fragility => (Some(focus.step?), focus.settings.clone()),
            Study::Tune { settings, .. } => (None, Settings::clone(settings)),
            Study::Ranking | Study::Compare(_) => (None, Settings::default()),
        };
        Some(Self {
            study,
            session: focus.session.clone()?,
            step,
            settings,
            library: workspace.library.editions(),
            asked: focus.studies_asked,
        })
    }

    fn answer(&self, finding: Finding) {
        tell(&self.session, Update::Finding(Box::new(finding)));
    }

    fn steps(&self, library: &Library) -> Vec<(Key, Vec<usize>)> {
        let all_of =
            |open: &Open| (open.key.clone(), (0..open.session.timeline().actions.len()).collect());
        let all_in =
            |keys: &[Key]| keys.iter().filter_map(|key| library.get(key)).map(all_of).collect();
        match &self.study {
            Study::Tune { sessions, .. } => all_in(sessions),
            Study::Compare(other) => all_in(&[self.session.clone(), other.clone()]),
            Study::Ranking => library.sessions.iter().map(all_of).collect(),
            Study::Fragility => {
                let own = library.get(&self.session).map(|open| open.session.timeline());
                let own =
                    own.zip(self.step).filter(|(timeline, step)| *step < timeline.actions.len());
                let Some((own, step)) = own else { return Vec::new() };
                let twins = |open: &Open| {
                    let (key, mut steps): (_, Vec<_>) = all_of(open);
                    steps.retain(|&other| {
                        step_key(open.session.timeline(), other) == step_key(own, step)
                    });
                    (key, steps)
                };
                let same_test =
                    library.sessions.iter().filter(|open| open.session.timeline().test == own.test);
                same_test.map(twins).collect()
            }
        }
    }
}

impl Job {
    fn work(
        &mut self,
        question: &Question,
        workspace: &mut Workspace,
    ) -> Result<Option<Finding>, Paused> {
        let settings = &question.settings;
        match (&question.study, question.step) {
            (Study::Tune { .. }, _) => {
                let search = Search::new(settings);
                let trials = |open: &mut Open, step| {
                    open.analyser.trials(open.session.timeline(), step, &search)
                };
                self.trials.fill(workspace, &self.wanted, &mut self.done, trials)?;
                Ok(Some(Finding::Tuning(Box::new(search.conclude(&self.trials.0)))))
            }
            (Study::Fragility, Some(step)) if !self.wanted.is_empty() => {
                if let Some(open) =
                    workspace.library.get_mut(&question.session).filter(|_| !self.has_fragility)
                {
                    let fragility =
                        open.analyser.fragility(open.session.timeline(), step, settings)?;
                    question.answer(Finding::Fragility(step, fragility));
                    self.has_fragility = true;
                }
                self.gather_reports(workspace, settings)?;
                let runs: Vec<_> = self.reports.0.iter().map(Vec::as_slice).collect();
                Ok(Some(Finding::Odds(step, odds(&runs).into_iter().next())))
            }
            (Study::Compare(other), _) => {
                self.gather_reports(workspace, settings)?;
                let ([own, theirs], Some(open)) =
                    (&self.reports.0[..], workspace.library.get_mut(other))
                else {
                    return Ok(None);
                };
                let timeline = open.session.timeline();
                for index in self.frames.len()..timeline.frames.len() {
                    pace::checkpoint()?;
                    self.frames.push(open.analyser.frame_diff(timeline, index, settings)?.into());
                }
                open.analyser.release();
                let runs = compare_runs(own, theirs);
                let overlay = align(&tracks(timeline, &self.frames, settings), &runs, own, theirs);
                let outcomes = theirs.iter().map(|report| outcome(report.headline())).collect();
                Ok(Some(Finding::Comparison(Comparison {
                    other: other.clone(),
                    runs,
                    outcomes,
                    overlay,
                })))
            }
            (Study::Ranking, _) => {
                self.outcomes.fill(workspace, &self.wanted, &mut self.done, |open, step| {
                    let timeline = open.session.timeline();
                    Ok(ranking::Outcome::of(
                        timeline,
                        &open.analyser.brief(timeline, step, settings)?,
                    ))
                })?;
                let runs: Vec<Vec<_>> =
                    self.outcomes.0.iter().map(|run| run.iter().collect()).collect();
                let keys = self.wanted.iter().map(|(key, _)| key.clone()).collect();
                Ok(Some(Finding::Ranking(keys, ranking::rank(&runs))))
            }
            (Study::Fragility, _) => Ok(None),
        }
    }

    fn gather_reports(
        &mut self,
        workspace: &mut Workspace,
        settings: &Settings,
    ) -> Result<(), Paused> {
        let brief =
            |open: &mut Open, step| open.analyser.brief(open.session.timeline(), step, settings);
        self.reports.fill(workspace, &self.wanted, &mut self.done, brief)
    }
}

/// Moves each step's stretch of `tracks` to its twin, and cuts it where either run goes on.
fn align(
    tracks: &Tracks,
    runs: &RunComparison,
    own: &[StepReport],
    theirs: &[StepReport],
) -> Tracks {
    let mut aligned = Tracks::default();
    for pair in &runs.pairs {
        let (Some(first), Some(second), Some(offset)) = (pair.first, pair.second, pair.offset_ms)
        else {
            continue;
        };
        let next = |run: &[StepReport], step: usize| {
            run.get(step + 1).map_or(f64::INFINITY, |next| next.t - LEAD_MS)
        };
        let (from, to) =
            (theirs[second].t - LEAD_MS, next(theirs, second).min(next(own, first) - offset));
        for mut frame in tracks.frames.iter().copied().filter(|frame| (from..to).contains(&frame.t))
        {
            frame.t += offset;
            aligned.frames.push(frame);
        }
        for mut row in tracks.traffic.iter().copied().filter(|row| (from..to).contains(&row.t)) {
            (row.from, row.t) = (row.from.max(from) + offset, row.t + offset);
            aligned.traffic.push(row);
        }
    }
    aligned
}
