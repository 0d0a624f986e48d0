//! What passing runs have shown of each step of a test, and how a screen compares with that.

mod file;
mod lesson;
mod likeness;

use std::sync::Arc;

use sha2::{Digest, Sha256};

pub(crate) use self::lesson::Cell;
pub use self::{
    file::{MemoryError, file_name},
    lesson::Lesson,
    likeness::Likeness,
};
use crate::{measure::fingerprint::Fingerprint, timeline::Timeline};

/// Holds no line and no file, so that the test can be edited.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepName {
    /// Of its command and label, which may quote the screen.
    digest: String,
    /// How many steps of its run had that command and label before.
    turn: usize,
}

impl StepName {
    pub fn new(command: &str, label: Option<&str>, turn: usize) -> Self {
        Self { digest: digest(&format!("{command} {}", label.unwrap_or_default())), turn }
    }

    pub fn of(timeline: &Timeline, step: usize) -> Self {
        let own = &timeline.actions[step];
        let earlier = timeline.actions[..step].iter();
        let turn =
            earlier.filter(|it| (&it.command, &it.label) == (&own.command, &own.label)).count();
        Self::new(&own.command, own.label.as_deref(), turn)
    }
}

fn digest(text: &str) -> String {
    Sha256::digest(text)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// That of one page of one test, in the order of its steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory {
    pub lessons: Vec<Arc<Lesson>>,
}

impl Memory {
    /// Whether any step is known to start from this screen.
    pub(crate) fn knows(&self, before: &Fingerprint) -> bool {
        self.lessons.iter().any(|lesson| lesson.starts_from(before))
    }

    /// Of the namesakes that start from this screen, the nearest in turn.
    pub(crate) fn recall(&self, name: &StepName, before: &Fingerprint) -> Option<&Arc<Lesson>> {
        let fitting = self
            .lessons
            .iter()
            .filter(|it| it.name.digest == name.digest && it.starts_from(before));
        fitting.min_by_key(|lesson| lesson.name.turn.abs_diff(name.turn))
    }

    /// Without this, a lesson that fails its test would never meet the passing run that mends it.
    pub fn forget(&mut self, names: &[StepName]) {
        self.lessons.retain(|lesson| !names.contains(&lesson.name));
    }

    /// Takes in a passing run: each of its steps, with what that taught. A step that it no longer
    /// has is forgotten.
    pub fn learn(&mut self, run: impl IntoIterator<Item = (StepName, Option<Lesson>)>) {
        let renewed = |(name, new): (StepName, Option<Lesson>)| {
            let Some(new) = new else {
                return self.lessons.iter().find(|it| it.name == name).cloned();
            };
            let old = self.recall(&name, &new.before());
            Some(Arc::new(old.map_or(new.clone(), |old| old.merged(&new))))
        };
        self.lessons = run.into_iter().filter_map(renewed).collect();
    }
}
