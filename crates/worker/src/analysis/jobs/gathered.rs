//! Works through the steps of several sessions, and keeps its place.

use stillframe_core::frames::Paused;
use stillframe_messages::Key;

use crate::{analysis::pace, library::OpenSession, workspace::Workspace};

/// Something for each step of each of some sessions.
pub struct Gathered<T>(pub Vec<Vec<T>>, usize);

impl<T> Default for Gathered<T> {
    fn default() -> Self {
        Self(Vec::new(), 0)
    }
}

impl<T> Gathered<T> {
    /// `wanted` lists the sessions, each with its steps. `done` is set to the share gathered.
    pub fn fill(
        &mut self,
        workspace: &mut Workspace,
        wanted: &[(Key, Vec<usize>)],
        done: &mut f64,
        mut work: impl FnMut(&mut OpenSession, usize) -> Result<T, Paused>,
    ) -> Result<(), Paused> {
        let total: usize = wanted.iter().map(|(_, steps)| steps.len()).sum();
        self.0.resize_with(wanted.len(), Vec::new);
        for (at, ((key, steps), gathered)) in wanted.iter().zip(&mut self.0).enumerate() {
            if gathered.len() == steps.len() {
                continue;
            }
            let is_in_focus = workspace.focus.session.as_ref() == Some(key);
            let Some(open) = workspace.library.get_mut(key) else { continue };
            for &step in &steps[gathered.len()..] {
                *done = self.1 as f64 / total as f64;
                pace::checkpoint()?;
                gathered.push(work(open, step)?);
                self.1 += 1;
            }
            if !is_in_focus {
                open.analyser.meter.release();
            }
            workspace.library.prefetch(wanted[at + 1..].iter().map(|(key, _)| key));
        }
        Ok(())
    }
}
