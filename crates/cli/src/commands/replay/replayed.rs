//! One step at one latency.

use stillframe_core::{
    diagnose::{StepReport, Verdict, Viewpoint, WaitReport},
    timeline::Timeline,
    tune::Fragility,
};

pub struct Replayed {
    pub report: StepReport,
    pub fragility: Option<Fragility>,
    pub viewpoint: Viewpoint,
}

impl Replayed {
    /// What the totals and the exit code go by.
    pub fn verdict(&self) -> Option<Verdict> {
        self.report.counted(self.viewpoint).map(|wait| wait.verdict)
    }

    /// The wait whose polls are shown. A step that had none is shown with the what-if's.
    pub fn with_polls(&self) -> &WaitReport {
        let wait = self.report.wait(self.viewpoint);
        if wait.plan.is_none() { &self.report.what_if } else { wait }
    }
}

/// The recording's own, and what replaying it found.
pub fn warnings(timeline: &Timeline, steps: &[Vec<Replayed>]) -> Vec<String> {
    let odd_frame = steps.iter().flatten().find_map(|replayed| replayed.report.odd_frame);
    let own = timeline.warnings.iter().map(|warning| warning.message.clone());
    own.chain(odd_frame.map(|frame| frame.to_string())).collect()
}
