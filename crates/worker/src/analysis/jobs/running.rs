//! Answers one job, in as many slices as that takes.

use std::{collections::HashMap, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use stillframe_core::{
    diagnose::StepReport,
    frames::{FrameSource, Paused},
    learn::{memories_of_others, teaches},
    memory::{Lesson, Memory, StepName},
    races::find_all,
    runs::{Odds, compare_runs, rank},
    settings::Settings,
    step::test_name,
    text::code::{Crop, Snippet, export},
    tune::{LearnedTrial, Score, Search, Trials, Tuning},
};
use stillframe_messages::{Job, JobResult, Key, Ranking};

use super::{comparison, gathered::Gathered, question::Question};
use crate::{
    analysis::{rows::Measured, stories::Stories},
    browser::now,
    library::OpenSession,
    workspace::Workspace,
};

const INTERIM_MS: f64 = 500.0;

#[derive(Default)]
pub struct RunningJob {
    /// Fixed at the start, as a live session may gain steps meanwhile.
    wanted: Vec<(Key, Vec<usize>)>,
    reports: Gathered<StepReport>,
    trials: Gathered<Trials>,
    lessons: Gathered<(StepName, Option<Lesson>)>,
    learned: Gathered<LearnedTrial>,
    /// For each session, what the others teach.
    memories: HashMap<Key, Option<Arc<Memory>>>,
    frames: Vec<Measured>,
    has_fragility: bool,
    /// When a result of what is done so far was last sent.
    told_at: f64,
    pub done: f64,
}

impl RunningJob {
    pub fn new(wanted: Vec<(Key, Vec<usize>)>) -> Self {
        Self { wanted, ..Self::default() }
    }

    pub fn work(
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
                let ([_, theirs], Some(open)) =
                    (&self.reports.0[..], workspace.library.get_mut(other))
                else {
                    return Ok(None);
                };
                let tracks = comparison::measure(open, &mut self.frames)?;
                let runs = compare_runs(first, second);
                let compared =
                    comparison::of(workspace, [&question.session, other], runs, theirs, tracks);
                Ok(compared.map(JobResult::Comparison))
            }
            (Job::Ranking, _) => {
                stories.share_out(&workspace.library, &keys);
                let told = stories.of(workspace, &keys).map(drop);
                let digested = keys.iter().filter(|key| stories.digest(key).is_some());
                self.done = digested.count() as f64 / keys.len().max(1) as f64;
                if told.is_err() && now() - self.told_at > INTERIM_MS {
                    self.told_at = now();
                    question.answer(ranking(stories, &keys, false));
                }
                told.map(|()| Some(ranking(stories, &keys, true)))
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

fn ranking(stories: &Stories, keys: &[Key], is_finished: bool) -> JobResult {
    let judged = |key: &Key| Some((key.clone(), Vec::from_iter(&stories.digest(key)?.verdicts)));
    let (sessions, runs): (Vec<_>, Vec<_>) = keys.iter().filter_map(judged).unzip();
    JobResult::Ranking(Ranking { sessions, steps: rank(&runs), is_finished })
}

fn picture(open: &OpenSession, crop: Crop) -> Option<String> {
    let image = crop.cut_from(&open.session.images().load(crop.image).ok()?)?;
    Some(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(image.encode_png())))
}
