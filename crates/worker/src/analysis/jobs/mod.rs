//! The longer jobs that a panel asks for. Each keeps its place when it is paused.

mod comparison;
mod gathered;
mod question;
mod running;

use stillframe_core::frames::Paused;
use stillframe_messages::{Progress, Task};

use self::{question::Question, running::RunningJob};
use super::stories::Stories;
use crate::{browser::now, workspace::Workspace};

/// While a live step gains footage, its fragility and code are worked out no more often than this.
const REFRESH_MS: f64 = 1500.0;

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
            stories.forget_growing();
            let running = RunningJob::new(question.steps(&workspace.library));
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
