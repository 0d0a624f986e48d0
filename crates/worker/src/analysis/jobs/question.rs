//! A job, with all that its answer depends on.

use stillframe_core::{
    diagnose::Viewpoint,
    settings::Settings,
    step::{StepId, pair_steps},
};
use stillframe_messages::{Job, JobResult, Key, Update};

use crate::{
    browser::tell,
    library::{Library, OpenSession},
    workspace::Workspace,
};

#[derive(PartialEq)]
pub struct Question {
    pub job: Job,
    pub session: Key,
    pub step: Option<usize>,
    pub settings: Settings,
    library: u32,
    asked: u32,
}

impl Question {
    pub fn of(workspace: &Workspace) -> Option<Self> {
        let (focus, job) = (&workspace.focus, workspace.focus.job.clone()?);
        let (step, settings) = match &job {
            Job::Fragility => (Some(focus.step?), focus.settings.clone()),
            Job::Tune { settings, .. } => (None, Settings::clone(settings)),
            Job::Code(_) if focus.viewpoint == Viewpoint::WhatIf => (None, focus.settings.clone()),
            Job::Code(_) | Job::Ranking | Job::Compare(_) => (None, Settings::default()),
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
    pub fn is_standing(&self) -> bool {
        matches!(self.job, Job::Fragility | Job::Code(_))
    }

    pub fn answer(&self, result: JobResult) {
        tell(&self.session, Update::JobResult(Box::new(result)));
    }

    pub fn steps(&self, library: &Library) -> Vec<(Key, Vec<usize>)> {
        let all_of = |open: &OpenSession| {
            (open.key.clone(), (0..open.session.timeline().actions.len()).collect())
        };
        let all_in =
            |keys: &[Key]| keys.iter().filter_map(|key| library.get(key)).map(all_of).collect();
        match &self.job {
            Job::Tune { sessions, .. } | Job::Code(sessions) => all_in(sessions),
            Job::Compare(other) => all_in(&[self.session.clone(), other.clone()]),
            Job::Ranking => library.sessions.iter().filter(|it| it.is_run()).map(all_of).collect(),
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
