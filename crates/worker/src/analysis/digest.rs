//! All that the views of many runs need of one, judged with its own settings.

use serde::{Deserialize, Serialize};
use stillframe_core::{
    diagnose::{StepReport, Viewpoint},
    frames::Paused,
    races::{Aftermath, Story},
    runs::StepVerdict,
    settings::Settings,
};

use super::pace;
use crate::library::OpenSession;

#[derive(Serialize, Deserialize)]
pub struct Digest {
    pub story: Story,
    pub verdicts: Vec<StepVerdict>,
}

/// The steps that are done.
#[derive(Default)]
pub struct Digesting {
    steps: Vec<(StepReport, Aftermath)>,
    verdicts: Vec<StepVerdict>,
}

impl Digesting {
    pub fn finish(&mut self, open: &mut OpenSession) -> Result<Digest, Paused> {
        let timeline = open.session.timeline();
        for step in self.steps.len()..timeline.actions.len() {
            let report = open.analyser.report(timeline, step, &Settings::default())?;
            let aftermath = open.analyser.aftermath(timeline, step)?;
            self.verdicts.push(StepVerdict::of(&report, Viewpoint::Recorded));
            self.steps.push((report.without_polls(), aftermath));
            // Last, so that a slice gets on however much of it was spent before.
            pace::checkpoint()?;
        }
        let Self { steps, verdicts } = std::mem::take(self);
        Ok(Digest { story: Story::new(timeline, steps.iter().map(|(a, b)| (a, b))), verdicts })
    }
}
