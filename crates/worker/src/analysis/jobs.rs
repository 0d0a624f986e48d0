//! The longer jobs that a panel asks for. Each keeps its place when it is paused.

use std::{collections::HashMap, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use stillframe_core::{
    diagnose::{StepReport, Viewpoint},
    frames::{FrameSource, Paused},
    learn::{memories_of_others, teaches},
    memory::{Lesson, Memory, StepName},
    races::find_all,
    runs::{Odds, RunComparison, StepVerdict, compare_runs, rank},
    settings::Settings,
    step::{StepId, pair_steps, test_name},
    text::code::{Crop, Snippet, export},
    tune::{LearnedTrial, Score, Search, Trials, Tuning},
};
use stillframe_messages::{Comparison, Job, JobResult, Key, Progress, Task, Tracks, Update};

use super::{
    pace,
    rows::{Measured, tracks, wait_row},
    stories::Stories,
};
use crate::{
    browser::{now, tell},
    library::{Library, OpenSession},
    workspace::Workspace,
};

/// While a live step gains footage, its fragility and code are worked out no more often than this.
const REFRESH_MS: f64 = 1500.0;
/// How much of the time before a step is laid over its twin's.
const LEAD_MS: f64 = 300.0;

#[derive(PartialEq)]
struct Question {
    job: Job,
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
        mut work: impl FnMut(&mut OpenSession, usize) -> Result<T, Paused>,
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
                open.analyser.meter.release();
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct RunningJob {
    /// Fixed at the start, as a live session may gain steps meanwhile.
    wanted: Vec<(Key, Vec<usize>)>,
    reports: Gathered<StepReport>,
    trials: Gathered<Trials>,
    lessons: Gathered<(StepName, Option<Lesson>)>,
    learned: Gathered<LearnedTrial>,
    /// For each session, what the others teach.
    memories: HashMap<Key, Option<Arc<Memory>>>,
    verdicts: Gathered<StepVerdict>,
    frames: Vec<Measured>,
    has_fragility: bool,
    done: f64,
}

#[derive(Default)]
pub struct Jobs {
    current: Option<(Question, u64, RunningJob)>,
    /// The last of each kind, with the revision of the evidence and the time.
    answered: Vec<(Question, u64, f64)>,
    is_holding_back: bool,
}

impl Jobs {
    pub fn is_holding_back(&self) -> bool {
        self.is_holding_back
    }

    pub fn progress(&self) -> Option<Progress> {
        let (_, _, running) =
            self.current.as_ref().filter(|(question, ..)| !question.is_standing())?;
        Some(Progress { task: Task::RunningJob, done: running.done, behind: 0.0 })
    }

    pub fn work(
        &mut self,
        workspace: &mut Workspace,
        stories: &mut Stories,
        revision: u64,
    ) -> Result<(), Paused> {
        let question = Question::of(workspace);
        self.is_holding_back = false;
        self.answered.retain(|(old, ..)| Some(&old.session) == workspace.focus.session.as_ref());
        self.current.take_if(|(current, ..)| Some(&*current) != question.as_ref());
        let Some(question) = question else { return Ok(()) };
        if let Some((_, seen, at)) = self.answered.iter().find(|(old, ..)| *old == question) {
            let is_stale = *seen != revision && question.is_standing();
            self.is_holding_back = is_stale && now() - at < REFRESH_MS;
            if !is_stale || self.is_holding_back {
                return Ok(());
            }
        }
        let (question, _, running) = self.current.get_or_insert_with(|| {
            let running =
                RunningJob { wanted: question.steps(&workspace.library), ..RunningJob::default() };
            (question, revision, running)
        });
        running
            .work(question, workspace, stories)?
            .into_iter()
            .for_each(|result| question.answer(result));
        if let Some((question, revision, _)) = self.current.take() {
            self.answered.retain(|(old, ..)| {
                std::mem::discriminant(&old.job) != std::mem::discriminant(&question.job)
            });
            self.answered.push((question, revision, now()));
        }
        Ok(())
    }
}

impl Question {
    fn of(workspace: &Workspace) -> Option<Self> {
        let (focus, job) = (&workspace.focus, workspace.focus.job.clone()?);
        let (step, settings) = match &job {
            Job::Fragility => (Some(focus.step?), focus.settings.clone()),
            Job::Tune { settings, .. } => (None, Settings::clone(settings)),
            Job::Code(_) => (None, focus.settings.clone()),
            Job::Ranking | Job::Compare(_) => (None, Settings::default()),
        };
        Some(Self {
            job,
            session: focus.session.clone()?,
            step,
            settings,
            library: workspace.library.editions(),
            asked: focus.jobs_asked,
        })
    }

    /// Whether a panel asks it by being open, and wants it renewed as a live session grows.
    fn is_standing(&self) -> bool {
        matches!(self.job, Job::Fragility | Job::Code(_))
    }

    fn answer(&self, result: JobResult) {
        tell(&self.session, Update::JobResult(Box::new(result)));
    }

    fn steps(&self, library: &Library) -> Vec<(Key, Vec<usize>)> {
        let all_of = |open: &OpenSession| {
            (open.key.clone(), (0..open.session.timeline().actions.len()).collect())
        };
        let all_in =
            |keys: &[Key]| keys.iter().filter_map(|key| library.get(key)).map(all_of).collect();
        match &self.job {
            Job::Tune { sessions, .. } | Job::Code(sessions) => all_in(sessions),
            Job::Compare(other) => all_in(&[self.session.clone(), other.clone()]),
            Job::Ranking => library.sessions.iter().map(all_of).collect(),
            Job::Fragility => self.twins(library).unwrap_or_default(),
        }
    }

    /// In every session, the steps that are the selected one.
    fn twins(&self, library: &Library) -> Option<Vec<(Key, Vec<usize>)>> {
        let ids: Vec<_> =
            library.sessions.iter().map(|open| StepId::all(open.session.timeline())).collect();
        let keys = pair_steps(&ids);
        let own = library.sessions.iter().position(|open| open.key == self.session)?;
        let call = keys[own].get(self.step?)?.call;
        let twins = library.sessions.iter().zip(&keys).map(|(open, keys)| {
            (open.key.clone(), (0..keys.len()).filter(|&step| keys[step].call == call).collect())
        });
        Some(twins.collect())
    }
}

impl RunningJob {
    fn work(
        &mut self,
        question: &Question,
        workspace: &mut Workspace,
        stories: &mut Stories,
    ) -> Result<Option<JobResult>, Paused> {
        let settings = &question.settings;
        let keys: Vec<_> = self.wanted.iter().map(|(key, _)| key.clone()).collect();
        match (&question.job, question.step) {
            (Job::Tune { .. }, _) => {
                let search = Search::new(settings);
                let trials = |open: &mut OpenSession, step| {
                    open.analyser.trials(open.session.timeline(), step, &search)
                };
                self.trials.fill(workspace, &self.wanted, &mut self.done, trials)?;
                let learned =
                    if keys.len() > 1 { self.try_learning(workspace, &search)? } else { None };
                Ok(Some(JobResult::Tuning(Box::new(Tuning {
                    learned,
                    ..search.conclude(&self.trials.0)
                }))))
            }
            (Job::Fragility, Some(step)) if !self.wanted.is_empty() => {
                if let Some(open) =
                    workspace.library.get_mut(&question.session).filter(|_| !self.has_fragility)
                {
                    let fragility =
                        open.analyser.fragility(open.session.timeline(), step, settings)?;
                    question.answer(JobResult::Fragility(step, fragility));
                    self.has_fragility = true;
                }
                self.gather_reports(workspace, settings)?;
                let runs: Vec<_> = self.reports.0.iter().map(Vec::from_iter).collect();
                Ok(Some(JobResult::Odds(step, Odds::of(&runs))))
            }
            (Job::Code(_), _) => {
                self.gather_reports(workspace, settings)?;
                let findings = find_all(&stories.of(workspace, &keys)?);
                let runs: Vec<_> =
                    self.reports.0.iter().map(Vec::as_slice).zip(&findings).collect();
                let with_crop = |snippet: Snippet| {
                    let picture = snippet
                        .crop
                        .and_then(|crop| picture(workspace.library.get(&keys[crop.run])?, crop));
                    (snippet, picture)
                };
                Ok(Some(JobResult::Code(
                    export(settings, &runs).into_iter().map(with_crop).collect(),
                )))
            }
            (Job::Compare(other), _) => {
                self.gather_reports(workspace, settings)?;
                let [first, second] = stories.of(workspace, &keys)?[..] else { return Ok(None) };
                let ([own, theirs], Some(open)) =
                    (&self.reports.0[..], workspace.library.get_mut(other))
                else {
                    return Ok(None);
                };
                let timeline = open.session.timeline();
                for index in self.frames.len()..timeline.frames.len() {
                    pace::checkpoint()?;
                    self.frames
                        .push(open.analyser.meter.frame_diff(timeline, index, settings)?.into());
                }
                open.analyser.meter.release();
                let runs = compare_runs(first, second);
                let overlay = align(&tracks(timeline, &self.frames, settings), &runs, own, theirs);
                let waits = theirs
                    .iter()
                    .map(|report| wait_row(report.wait(Viewpoint::Recorded)))
                    .collect();
                Ok(Some(JobResult::Comparison(Comparison {
                    other: other.clone(),
                    runs,
                    waits,
                    overlay,
                })))
            }
            (Job::Ranking, _) => {
                self.verdicts.fill(workspace, &self.wanted, &mut self.done, |open, step| {
                    let report = open.analyser.report(open.session.timeline(), step, settings)?;
                    Ok(StepVerdict::of(&report, Viewpoint::Recorded))
                })?;
                let runs: Vec<Vec<_>> =
                    self.verdicts.0.iter().map(|run| run.iter().collect()).collect();
                Ok(Some(JobResult::Ranking(keys, rank(&runs))))
            }
            (Job::Fragility, _) => Ok(None),
        }
    }

    fn try_learning(
        &mut self,
        workspace: &mut Workspace,
        search: &Search,
    ) -> Result<Option<Score>, Paused> {
        let lesson =
            |open: &mut OpenSession, step| open.analyser.lesson(open.session.timeline(), step);
        self.lessons.fill(workspace, &self.wanted, &mut self.done, lesson)?;
        if self.memories.is_empty() {
            let taught = self.wanted.iter().zip(&self.lessons.0).map(|((key, _), lessons)| {
                let timeline = workspace.library.get(key).map(|open| open.session.timeline());
                (
                    timeline.map(test_name).unwrap_or_default(),
                    timeline.is_some_and(teaches).then(|| lessons.clone()),
                )
            });
            let memories = memories_of_others(&taught.collect::<Vec<_>>());
            self.memories = self.wanted.iter().map(|(key, _)| key.clone()).zip(memories).collect();
        }
        self.learned.fill(workspace, &self.wanted, &mut self.done, |open, step| {
            let memory = self.memories.get(&open.key).cloned().flatten();
            open.analyser.learned_trial(open.session.timeline(), step, search, memory)
        })?;
        Ok(LearnedTrial::score(&self.learned.0.concat()))
    }

    fn gather_reports(
        &mut self,
        workspace: &mut Workspace,
        settings: &Settings,
    ) -> Result<(), Paused> {
        let report = |open: &mut OpenSession, step| {
            open.analyser.report(open.session.timeline(), step, settings)
        };
        self.reports.fill(workspace, &self.wanted, &mut self.done, report)
    }
}

fn picture(open: &OpenSession, crop: Crop) -> Option<String> {
    let image = crop.cut_from(&open.session.images().load(crop.image).ok()?)?;
    Some(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(image.encode_png())))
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
